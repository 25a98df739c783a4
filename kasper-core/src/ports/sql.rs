//! SQLite, whichever build of it runs the statements.

use std::{borrow::Cow, path::Path};

use serde::{Deserialize, Serialize};

/// A parameter or a column. Blobs are read as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// `NULL`.
    Null,
    /// A whole number. It must fit 53 bits, for JavaScript's sake.
    Integer(i64),
    /// Any other number.
    Real(f64),
    /// Text.
    Text(Cow<'a, str>),
}

impl Value<'_> {
    /// The text, if it is one.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The whole number, if it is one.
    pub fn integer(&self) -> Option<i64> {
        match self {
            Self::Integer(number) => Some(*number),
            _ => None,
        }
    }
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Why a statement failed.
#[derive(Debug, thiserror::Error)]
pub enum SqlError {
    /// Another writer held the lock for the whole wait.
    #[error("another process holds its lock; try again when that has finished")]
    Busy,
    /// The file is no database, or a corrupt one.
    #[error("{0}")]
    Damaged(String),
    /// Anything else.
    #[error("{0}")]
    Other(String),
}

impl SqlError {
    /// Classifies one of SQLite's own result codes.
    pub fn from_code(code: i32, message: String) -> Self {
        const BUSY: i32 = 5;
        const CORRUPT: i32 = 11;
        const NOT_A_DATABASE: i32 = 26;
        match code & 0xff {
            BUSY => Self::Busy,
            CORRUPT | NOT_A_DATABASE => Self::Damaged(message),
            _ => Self::Other(message),
        }
    }
}

/// One open database.
pub trait Sql {
    /// Runs one statement, and hands each row to `row` without collecting them. `row` may run other statements.
    fn query(&self, sql: &str, params: &[Value<'_>], row: &mut dyn FnMut(&[Value<'_>])) -> Result<(), SqlError>;

    /// Runs one statement whose rows do not matter.
    fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<(), SqlError> {
        self.query(sql, params, &mut |_| {})
    }
}

/// How a database is opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Someone else's, which may be in use. Its recent writes are seen.
    ReadOnly,
    /// Our own. If it is missing it is created, open to the user alone.
    ReadWrite,
}

/// Opens databases.
pub trait Databases: Send + Sync {
    /// Opens the SQLite file at `path`.
    fn open(&self, path: &Path, access: Access) -> Result<Box<dyn Sql>, SqlError>;
}
