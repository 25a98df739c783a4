//! Tool calls and their results, in terms that hold for every host.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Agent, Text, Tool};

/// A call that the model made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall<'a> {
    /// Pairs the call with its result. Readers make one up where the log has none.
    pub id: Cow<'a, str>,
    /// The host's name for the tool.
    pub name: Cow<'a, str>,
    /// The arguments as logged, usually JSON.
    pub input: Text<'a, Agent>,
    /// What the call does.
    pub action: Action<'a>,
}

impl ToolCall<'_> {
    /// What the call is about, in at most about `bytes` bytes: its command, path or pattern, else its arguments.
    pub fn subject(&self, bytes: usize) -> Cow<'_, str> {
        match &self.action {
            Action::Shell { command, .. } => command.head(bytes),
            Action::Read { path, .. } => Cow::Borrowed(path),
            Action::Edit { changes } if !changes.is_empty() => {
                Cow::Owned(changes.iter().map(|change| &*change.path).collect::<Vec<_>>().join(", "))
            }
            Action::Search { pattern, .. } if !pattern.is_empty() => pattern.head(bytes),
            _ => self.input.head(bytes),
        }
    }
}

/// The class of a tool, with the arguments that engines care about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action<'a> {
    /// Runs a command line.
    Shell {
        /// The command line.
        command: Text<'a, Agent>,
        /// The folder to run it in, if the call names one.
        cwd: Option<Cow<'a, str>>,
    },
    /// Waits for, or writes to, something that is already running.
    Poll,
    /// Reads a file.
    Read {
        /// The file.
        path: Cow<'a, str>,
        /// The first line asked for.
        offset: Option<u64>,
        /// The number of lines asked for.
        limit: Option<u64>,
    },
    /// Creates, changes or deletes files.
    Edit {
        /// One entry for each place that changes.
        changes: Vec<FileChange<'a>>,
    },
    /// Searches or lists files.
    Search {
        /// What is looked for. Empty for a plain listing.
        pattern: Text<'a, Agent>,
        /// Where, if the call says.
        path: Option<Cow<'a, str>>,
    },
    /// Fetches a page or searches the web.
    Web,
    /// Hands work to a sub-agent.
    Delegate {
        /// The sub-agent's name, if the call says.
        agent: Option<Cow<'a, str>>,
    },
    /// Keeps a plan or a to-do list.
    Plan,
    /// Asks the person something.
    Ask,
    /// Any other tool.
    Other,
}

/// One change to one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange<'a> {
    /// The file.
    pub path: Cow<'a, str>,
    /// The text that goes. Empty when the whole file is written.
    pub old: Text<'a, Agent>,
    /// The text that comes.
    pub new: Text<'a, Agent>,
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult<'a> {
    /// The [`ToolCall::id`] that this answers.
    pub call: Cow<'a, str>,
    /// Whether it worked.
    pub status: Status,
    /// The exit code, where the log has a real one.
    pub exit_code: Option<i32>,
    /// What the tool returned, without the host's own header or trailer.
    pub output: Text<'a, Tool>,
}

/// Whether a call worked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It did.
    Succeeded,
    /// It ended in an error or a non-zero exit.
    Failed,
    /// A person refused it or cut it short.
    Stopped,
    /// The log does not say, or the process is still running.
    Unknown,
}
