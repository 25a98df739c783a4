//! Finds a project's logs under `~/.claude/projects`.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use kasper_core::ports::Environment;

use crate::list::{Finder, Project, file_name, recorded_folder, slug};

pub(super) fn find(finder: &mut Finder<'_>, env: &Environment, project: &Project<'_>) {
    let homes = [
        env.folder("CLAUDE_CONFIG_DIR", ".claude"),
        env.folder("XDG_CONFIG_HOME", ".config").map(|at| at.join("claude")),
    ];
    let slugs: Vec<_> = project.roots.iter().map(|root| slug(root)).collect();
    for home in homes.into_iter().flatten() {
        for folder in finder.children(&home.join("projects")) {
            let name = file_name(&folder);
            if slugs.iter().any(|slug| name.starts_with(slug)) || is_reached_by_link(finder, project, &folder) {
                add_folder(finder, project, &folder, slugs.iter().any(|slug| name == slug));
            }
        }
    }
}

/// Whether a folder with an unrelated name is the project's all the same. One log tells for all of them.
fn is_reached_by_link(finder: &mut Finder<'_>, project: &Project<'_>, folder: &Path) -> bool {
    let files = finder.sources.files;
    let mut logs = files.list(folder).unwrap_or_default().into_iter().filter(|path| is_log(path));
    logs.find_map(|path| recorded_folder(files, &finder.file(&path)?).ok()?).is_some_and(|cwd| project.contains(cwd))
}

/// Different paths share a folder's name, so each log's own `cwd` decides. Without one, `is_named_after_root` does.
fn add_folder(finder: &mut Finder<'_>, project: &Project<'_>, folder: &Path, is_named_after_root: bool) {
    let mut logs = finder.candidates(folder);
    logs.retain(|log| is_log(&log.path));
    logs.sort_by_cached_key(|log| log.path.components().count());
    let mut sessions = HashSet::<PathBuf>::new();
    for log in logs {
        // A sub-agent lies in the folder named after its session, wherever it ran.
        let belongs = log.path.ancestors().any(|above| sessions.contains(above))
            || match recorded_folder(finder.sources.files, &log) {
                Ok(Some(cwd)) => project.contains(cwd),
                Ok(None) | Err(_) => is_named_after_root,
            };
        if belongs {
            sessions.insert(log.path.with_extension(""));
            finder.add([log]);
        }
    }
}

fn is_log(path: &Path) -> bool {
    file_name(path).ends_with(".jsonl")
}
