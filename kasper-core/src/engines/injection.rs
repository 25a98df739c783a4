//! Which rules files a host loads, and edits to them as values.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::Scope;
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
    /// How deep `@path` brings other files in. At 0 it is plain text.
    pub import_depth: u8,
    /// The number of bytes past which the model sees nothing.
    pub cap: Option<usize>,
    /// Whether files of the same names in sub-folders are loaded for work there.
    pub nested: bool,
    /// Whether a running session sees a change at once, rather than when it is resumed or compacted.
    pub rereads: bool,
    /// Folders whose Markdown files are all loaded, each for the `paths` in its front matter.
    pub rules_folders: &'static [&'static str],
    /// Folders that hold one Markdown prompt for each agent.
    pub agent_folders: &'static [&'static str],
    /// JSON settings that hold prompts as `agent.NAME.prompt`. A later one wins, and a Markdown prompt over all.
    pub agent_settings: &'static [&'static str],
    /// The user's own rules, for every project. The first that exists is loaded.
    pub user_files: &'static [UserFile],
}

impl RulesFiles {
    /// A host that loads `AGENTS.md` in the project's root and nothing else. Others state how they differ.
    pub const fn plain(host: &'static str) -> Self {
        Self {
            host,
            precedence: &[&["AGENTS.md"]],
            create: "AGENTS.md",
            import_depth: 0,
            cap: None,
            nested: false,
            rereads: false,
            rules_folders: &[],
            agent_folders: &[],
            agent_settings: &[],
            user_files: &[],
        }
    }

    /// Every name in [`Self::precedence`].
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.precedence.iter().copied().flatten().copied()
    }
}

/// A rules file among the user's own settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UserFile {
    /// The variable that names its folder.
    pub variable: &'static str,
    /// That folder otherwise, from the home folder.
    pub folder: &'static str,
    /// Its path from there.
    pub name: &'static str,
}

/// A project's files at one time: on disk, or in a commit. Paths start at its root, with `/` between their parts.
pub trait Tree {
    /// The sub-folders that may hold a rules file.
    fn folders(&self) -> Vec<String>;

    /// The files in `folder`, at any depth, in order.
    fn files_under(&self, folder: &str) -> Vec<String>;

    /// Where `path` leads once links are followed, and the text there. A file that cannot be used has an empty text.
    fn read(&self, path: &str) -> Option<(String, String)>;
}

/// Where `target` leads when the file at `path` names it, without asking the file system.
///
/// ```
/// # use kasper_core::engines::path_from;
/// assert_eq!(path_from("web/CLAUDE.md", "../docs/./style.md"), "docs/style.md");
/// assert_eq!(path_from("CLAUDE.md", "../notes.md"), "../notes.md");
/// ```
pub fn path_from(path: &str, target: &str) -> String {
    let is_absolute = target.starts_with('/') || target.starts_with("~/");
    let folder = path.rsplit_once('/').filter(|_| !is_absolute).map(|(folder, _)| folder);
    let mut parts = Vec::new();
    for part in folder.into_iter().chain([target]).flat_map(|path| path.split('/')) {
        match (part, parts.last()) {
            (".", _) | ("", Some(_)) => {}
            ("..", Some(&last)) if !matches!(last, "" | ".." | "~") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A text that a host gives its agent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    /// The file that holds it.
    pub path: String,
    /// What the model sees of it. Front matter is left as blank lines.
    pub text: String,
    /// The line at which it stands, if it is a string in a JSON file.
    pub line: Option<u32>,
    /// The part of the project for which it is loaded.
    pub scope: Scope,
    /// The only agent that is given it, if it is a prompt.
    pub agent: Option<String>,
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// All that `host` loads from a project.
    fn loaded(&self, tree: &dyn Tree, host: &RulesFiles) -> Vec<Loaded>;

    /// The file at `path` and what it imports, as `host` loads them.
    fn loaded_from(&self, tree: &dyn Tree, host: &RulesFiles, path: &str) -> Vec<Loaded>;

    /// The fewest files that reach `hosts`, creating none that would hide a file from any of `known`.
    fn targets(&self, files: &dyn Files, root: &Path, hosts: &[RulesFiles], known: &[RulesFiles]) -> Targets;

    /// Kasper's entries in `markdown`, each with the line of its text.
    fn entries(&self, markdown: &str) -> Vec<(Entry, u32)>;

    /// The edit that adds `entry`, or `None` if its text is there already.
    fn add(&self, markdown: &str, entry: &Entry) -> Result<Option<Edit>, InjectError>;

    /// The edit that puts `entry` in the place of the one written at `stamp`, or `None` if that is gone.
    fn replace(&self, markdown: &str, stamp: Timestamp, entry: &Entry) -> Result<Option<Edit>, InjectError>;

    /// The edit that removes the entry written at `stamp`, or `None` if it is gone.
    fn remove(&self, markdown: &str, stamp: Timestamp) -> Result<Option<Edit>, InjectError>;
}
