//! SQLite, through rusqlite.

use std::{fs::File, path::Path, time::Duration};

use kasper_core::ports::{Access, Databases, Sql, SqlError, Value};
use rusqlite::{Connection, OpenFlags, params_from_iter, types::ValueRef};

use crate::Native;

const LOCK_WAIT: Duration = Duration::from_secs(15);

impl Databases for Native {
    fn open(&self, path: &Path, access: Access) -> Result<Box<dyn Sql>, SqlError> {
        let flags = match access {
            Access::ReadOnly => OpenFlags::SQLITE_OPEN_READ_ONLY,
            Access::ReadWrite => {
                create_private(path)?;
                OpenFlags::SQLITE_OPEN_READ_WRITE
            }
        };
        let connection =
            Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX).map_err(classify)?;
        connection.busy_timeout(LOCK_WAIT).map_err(classify)?;
        Ok(Box::new(Database(connection)))
    }
}

/// SQLite would create the file readable by all. Its side files copy the mode set here.
fn create_private(path: &Path) -> Result<(), SqlError> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(SqlError::Other(error.to_string())),
        _ => Ok(()),
    }
}

struct Database(Connection);

impl Sql for Database {
    fn query(&self, sql: &str, params: &[Value<'_>], row: &mut dyn FnMut(&[Value<'_>])) -> Result<(), SqlError> {
        let mut statement = self.0.prepare_cached(sql).map_err(classify)?;
        let columns = statement.column_count();
        let mut rows = statement.query(params_from_iter(params.iter().map(parameter))).map_err(classify)?;
        while let Some(found) = rows.next().map_err(classify)? {
            let values: Result<Vec<_>, _> = (0..columns).map(|index| found.get_ref(index).map(column)).collect();
            row(&values.map_err(classify)?);
        }
        Ok(())
    }
}

fn parameter<'a>(value: &'a Value<'_>) -> ValueRef<'a> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Real(number) => ValueRef::Real(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}

fn column(value: ValueRef<'_>) -> Value<'_> {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Value::Text(String::from_utf8_lossy(bytes)),
    }
}

fn classify(error: rusqlite::Error) -> SqlError {
    SqlError::from_code(error.sqlite_error().map_or(0, |cause| cause.extended_code.get()), error.to_string())
}
