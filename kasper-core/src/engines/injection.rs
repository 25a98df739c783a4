//! Edits to rules files, as values.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use crate::{Timestamp, ports::Files};

/// Where one host looks for a project's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RulesFiles {
    /// The host.
    pub host: &'static str,
    /// Groups of names, by precedence. The host loads the first group of which a file exists, and no other.
    pub precedence: &'static [&'static [&'static str]],
    /// The file to create when there is none.
    pub create: &'static str,
    /// Whether a line `@path` brings another file in.
    pub imports: bool,
    /// The number of bytes past which the model sees nothing.
    pub cap: Option<usize>,
}

/// Where a new rule must go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Targets {
    /// Each file, with the number of bytes of it that its readers see.
    pub files: Vec<(PathBuf, Option<usize>)>,
    /// Hosts that no file reaches, because creating theirs would hide another.
    pub unreached: Vec<&'static str>,
}

/// One rule that Kasper wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// When it was written. No two in a file share one, so this identifies it even after a person rewords it.
    pub stamp: Timestamp,
    /// Its one line of text.
    pub text: String,
}

/// Replaces one stretch of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The bytes that go.
    pub range: Range<usize>,
    /// What comes in their place.
    pub insert: String,
}

impl Edit {
    /// The edited text, or `None` if the edit does not fit `before`.
    pub fn apply(&self, before: &str) -> Option<String> {
        Some([before.get(..self.range.start)?, &self.insert, before.get(self.range.end..)?].concat())
    }
}

/// Why a rules file cannot take an edit.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InjectError {
    /// A code fence or comment is never closed, and would swallow the entry.
    #[error("it ends inside an open code fence or comment; close that first")]
    Unclosed,
    /// The file holds the markers of an unfinished merge.
    #[error("it has an unresolved merge conflict at line {0}; resolve that first")]
    Conflict(usize),
    /// The text is not a single line of prose.
    #[error("a rule must be one line of plain text")]
    NotOneLine,
}

/// Knows which file an agent really reads, and how to change it.
pub trait Injector: Send + Sync {
    /// The existing rules files under `root` that any of `hosts` loads.
    fn loaded(&self, files: &dyn Files, root: &Path, hosts: &[RulesFiles]) -> Vec<PathBuf>;

    /// The fewest files that reach `hosts`, creating none that would hide a file from any of `known`.
    fn targets(&self, files: &dyn Files, root: &Path, hosts: &[RulesFiles], known: &[RulesFiles]) -> Targets;

    /// Kasper's entries in `markdown`, each with the line of its text.
    fn entries(&self, markdown: &str) -> Vec<(Entry, u32)>;

    /// The edit that adds `entry`, or `None` if its text is there already.
    fn add(&self, markdown: &str, entry: &Entry) -> Result<Option<Edit>, InjectError>;

    /// The edit that removes the entry written at `stamp`, or `None` if it is gone.
    fn remove(&self, markdown: &str, stamp: Timestamp) -> Result<Option<Edit>, InjectError>;
}
