//! Why a log could not be read.

use std::io;

use kasper_core::{ports::SqlError, session::Step};

use crate::limits::{MAX_FOLDER_DEPTH, MAX_RECORD_BYTES, MAX_SUBAGENT_DEPTH};

/// Why a log could not be read. The message gives the cause and the next step, and quotes neither path nor content.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// No reader knows this format.
    #[error("it is not a session log in a format that Kasper reads; name a log as the agent wrote or exported it")]
    UnknownFormat,
    /// It is empty, or holds only bookkeeping.
    #[error("it holds no conversation; if the session is still starting, try again later")]
    NoEvents,
    /// A JSON document stops before its end.
    #[error("its JSON stops before the end; export it again, straight to a file and not through a pipe")]
    CutOff,
    /// A JSON document has a syntax error at this line.
    #[error("its JSON is invalid at line {0}; correct that line, or export it again")]
    InvalidJson(usize),
    /// Nothing is at the path, or the session has left its file.
    #[error("it does not exist; check the path")]
    Missing,
    /// A pipe, a device or a link that leads nowhere.
    #[error("it is not a regular file; save the log to a file and name that")]
    NotAFile,
    /// One line, or a whole JSON document, is over the limit.
    #[error("the record at line {0} is larger than {limit} MiB; remove or split it", limit = MAX_RECORD_BYTES >> 20)]
    TooLarge(Step),
    /// A compressed file expands further than any real log.
    #[error("it expands to more than {0} MiB; if it is a real log, unpack it with `zstd -d` first")]
    ExpandsTooFar(u64),
    /// A compressed file cannot be unpacked.
    #[error("its zstd data is damaged; check it with `zstd -t`")]
    BadCompression,
    /// A folder lies deeper than the search goes.
    #[error("it lies more than {MAX_FOLDER_DEPTH} folders deep; name it directly")]
    FolderTooDeep,
    /// A document embeds sub-agents too deeply.
    #[error("it nests sub-agents more than {MAX_SUBAGENT_DEPTH} deep; save them as files of their own")]
    SubagentsTooDeep,
    /// The file system refused.
    #[error("it cannot be read: {0}; check its permissions and try again")]
    Io(io::Error),
    /// SQLite refused.
    #[error("its database cannot be read: {0}; if that lasts, export the sessions and name those files")]
    Database(#[from] SqlError),
}

impl ReadError {
    /// Whether the content is of no known format or yields no events, as against an I/O error or a limit.
    pub fn is_not_a_log(&self) -> bool {
        matches!(self, Self::UnknownFormat | Self::NoEvents | Self::CutOff | Self::InvalidJson(_))
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        // The decompressor can only report through `io::Read`.
        match error.downcast::<Self>() {
            Ok(error) => error,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::Missing,
            Err(error) => Self::Io(error),
        }
    }
}
