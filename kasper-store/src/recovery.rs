//! Moves a damaged store out of the way, whole.

use std::{
    io,
    path::{Path, PathBuf},
};

use kasper_core::{
    Timestamp,
    ports::{Access, Databases, Files, SqlError},
};

use crate::{DATABASE, Fault, StoreError};

/// Exists once the database has its tables. SQLite alone would take a file cut to nothing for a new one.
const IN_USE: &str = "in-use";

/// Renames the store in `folder` if it is damaged, and returns its new path. The next `open` starts an empty one.
///
/// Close it first. It is checked again here, because another process may have replaced it meanwhile.
pub fn set_aside(
    files: &dyn Files,
    databases: &dyn Databases,
    folder: &Path,
    now: Timestamp,
) -> Result<Option<PathBuf>, StoreError> {
    let path = folder.join(DATABASE);
    let aside = format!("damaged-{}.db", now.millis());
    let mover = || -> Result<_, Fault> {
        match refuse_emptied(files, folder).and_then(|()| Ok(check(databases, &path)?)) {
            Err(Fault::Sql(SqlError::Damaged(_))) => {}
            sound => return sound.map(|()| None),
        }
        for side in ["-wal", "-shm", ""] {
            if_present(
                files.rename(&folder.join(format!("{DATABASE}{side}")), &folder.join(format!("{aside}{side}"))),
            )?;
        }
        if_present(files.remove(&folder.join(IN_USE)))?;
        Ok(Some(folder.join(&aside)))
    };
    mover().map_err(|fault| StoreError { path: path.clone(), fault })
}

pub(crate) fn refuse_emptied(files: &dyn Files, folder: &Path) -> Result<(), Fault> {
    let in_use = files.metadata(&folder.join(IN_USE))?.is_some();
    match files.metadata(&folder.join(DATABASE))? {
        // No SQLite file is shorter than one page.
        Some(database) if database.len < 512 && (in_use || database.len > 0) => {
            Err(SqlError::Damaged("the file has been cut short".into()).into())
        }
        _ => Ok(()),
    }
}

pub(crate) fn mark_in_use(files: &dyn Files, folder: &Path) -> io::Result<()> {
    let marker = folder.join(IN_USE);
    if files.metadata(&marker)?.is_none() { files.replace(&marker, b"") } else { Ok(()) }
}

fn check(databases: &dyn Databases, path: &Path) -> Result<(), SqlError> {
    let mut sound = false;
    let sql = databases.open(path, Access::ReadOnly)?;
    sql.query("PRAGMA integrity_check(1)", &[], &mut |row| sound = row == ["ok".into()])?;
    if sound { Ok(()) } else { Err(SqlError::Damaged("it fails SQLite's integrity check".into())) }
}

fn if_present(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
