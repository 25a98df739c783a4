//! Decides which sessions are one project's.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use kasper_core::ports::Files;

use super::recorded_folder;
use crate::{Log, list::Finder};

/// A project's root and worktrees.
pub(crate) struct Project<'a> {
    files: &'a dyn Files,
    pub roots: &'a [PathBuf],
    /// Thousands of logs share a few folders.
    answers: RefCell<HashMap<PathBuf, bool>>,
}

impl<'a> Project<'a> {
    pub(super) fn new(files: &'a dyn Files, roots: &'a [PathBuf]) -> Self {
        Self { files, roots, answers: RefCell::default() }
    }

    /// Whether a session that started in `folder`, which may be gone by now, is this project's.
    pub fn contains(&self, folder: impl AsRef<Path>) -> bool {
        let folder = folder.as_ref();
        *self.answers.borrow_mut().entry(folder.to_owned()).or_insert_with(|| {
            let Some(real) = self.resolve(folder) else { return false };
            let Some(levels) = real.ancestors().position(|above| self.roots.iter().any(|root| root == above)) else {
                return false;
            };
            !real.ancestors().take(levels).any(|below| matches!(self.files.metadata(&below.join(".git")), Ok(Some(_))))
        })
    }

    /// Adds those of `logs` whose own `cwd` is in the project.
    pub fn add_by_recorded_folder(&self, finder: &mut Finder<'_>, logs: Vec<Log>) {
        for log in logs {
            match recorded_folder(self.files, &log) {
                Ok(Some(folder)) if self.contains(&folder) => finder.add([log]),
                Ok(_) => {}
                Err(error) => finder.skip(&log.path, error),
            }
        }
    }

    /// `folder` with the links resolved in as much of it as still exists.
    fn resolve(&self, folder: &Path) -> Option<PathBuf> {
        // Under WebAssembly a path that starts with a Windows drive has no root.
        if !folder.has_root() && folder.as_os_str().as_encoded_bytes().get(1) != Some(&b':') {
            return None;
        }
        let resolved = |above: &Path| Some(self.files.real_path(above).ok()?.join(folder.strip_prefix(above).ok()?));
        folder.ancestors().take_while(|above| !above.as_os_str().is_empty()).find_map(resolved)
    }
}

/// A session with its place among its relatives.
pub(crate) struct Family<T> {
    pub session: T,
    pub id: String,
    pub parent: Option<String>,
    pub started_in_project: bool,
}

impl<T> Family<T> {
    /// The sessions that started in the project, and their sub-agents wherever those ran.
    pub fn in_project(sessions: Vec<Self>) -> Vec<T> {
        let (mut inside, mut outside): (Vec<_>, Vec<_>) = sessions.into_iter().partition(|one| one.started_in_project);
        let mut kept = Vec::new();
        while !inside.is_empty() {
            let parents: HashSet<_> = inside.iter().map(|one| one.id.clone()).collect();
            kept.extend(inside.into_iter().map(|one| one.session));
            let is_child = |one: &Self| one.parent.as_ref().is_some_and(|parent| parents.contains(parent));
            (inside, outside) = outside.into_iter().partition(is_child);
        }
        kept
    }
}

/// `path` with a `-` for each UTF-16 unit that is no ASCII letter or digit, as hosts name a project's folder.
pub(crate) fn slug(path: &Path) -> String {
    let keep = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.to_string_lossy().encode_utf16().map(keep).collect()
}
