//! Other programs: git, and judges.

use std::{io, path::PathBuf, time::Duration};

/// A program to run to its end, with no shell in between.
#[derive(Clone, Debug, Default)]
pub struct Command {
    /// A name on the `PATH`, or a path.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables to set, beside the inherited ones.
    pub env: Vec<(String, String)>,
    /// The folder to run in.
    pub cwd: PathBuf,
    /// All that it reads on standard input.
    pub stdin: String,
    /// When to kill it and its children.
    pub timeout: Duration,
}

/// What a program left behind.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// Its exit code, or `None` if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// Runs programs.
pub trait Process: Send + Sync {
    /// Whether `program` could be started.
    fn exists(&self, program: &str) -> bool;

    /// Runs `command`. The error is [`io::ErrorKind::TimedOut`] if it had to be killed.
    fn run(&self, command: &Command) -> io::Result<Output>;
}
