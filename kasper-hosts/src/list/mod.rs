//! Finds logs without reading them.

mod finder;
mod peek;
mod project;

use std::path::{Path, PathBuf};

use kasper_core::ports::Environment;
use serde::Serialize;

pub(crate) use finder::{Finder, is_database, is_json_lines};
pub(crate) use peek::{peek, recorded_folder, string_member};
pub(crate) use project::{Family, Project, slug};

use crate::{Log, Sources, host::HOSTS};

/// The sessions that a search found. Both lists are sorted by path, without duplicates.
#[derive(Debug, Default)]
pub struct Listing {
    /// What may be a session. [`Log::open`] finds out.
    pub logs: Vec<Log>,
    /// What could not even be listed.
    pub skipped: Vec<Skipped>,
}

/// A path that was passed over.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    /// The file or folder.
    pub path: PathBuf,
    /// The cause and the next step, without the path.
    pub reason: String,
}

/// Lists the sessions in `paths`, in any format and from any project.
///
/// A file may have any name. A folder is searched, except for `.git` and `node_modules`, for files named like JSON,
/// JSONL, zstd or SQLite.
pub fn list_paths(sources: Sources<'_>, paths: &[PathBuf]) -> Listing {
    let mut finder = Finder::new(sources);
    for path in paths {
        finder.add_named(path);
    }
    finder.finish()
}

/// Lists one project's sessions and their sub-agents from every host's usual place.
///
/// `roots` are the real paths of the project's root and its worktrees. A session belongs to the project if it started
/// in or below one of them, but not in another repository nested there.
pub fn list_project(sources: Sources<'_>, env: &Environment, roots: &[PathBuf]) -> Listing {
    let project = Project::new(sources.files, roots);
    let mut finder = Finder::new(sources);
    for host in HOSTS {
        host.find(&mut finder, env, &project);
    }
    finder.finish()
}

/// The last part of `path`. It is empty if that is no Unicode, which no host's own names are.
pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The name of the folder `levels` above `path`.
pub(crate) fn folder_name(path: &Path, levels: usize) -> &str {
    path.ancestors().nth(levels).map(file_name).unwrap_or_default()
}
