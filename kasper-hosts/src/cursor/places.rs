//! Finds a project's logs under `~/.cursor/projects`. Only a folder's name, which is lossy, tells whose they are.

use std::path::{Path, PathBuf};

use kasper_core::ports::{Environment, FileKind, Files};

use crate::{
    Log,
    list::{Finder, Project, file_name, slug},
};

pub(super) fn find(finder: &mut Finder<'_>, env: &Environment, project: &Project<'_>) {
    let Some(home) = env.home() else { return };
    for folder in finder.children(&home.join(".cursor/projects")) {
        let name = squeezed(Path::new(file_name(&folder)));
        let mut meanings = Vec::new();
        for root in project.roots {
            folders_named(finder.sources.files, root.parent().unwrap_or(root), &name, &mut meanings);
        }
        // `app-old` may be a sibling of `app` or its subfolder `old`. If both exist, neither is assumed.
        let Some(cwd) = meanings.first().filter(|_| meanings.iter().all(|path| project.contains(path))) else {
            continue;
        };

        let transcripts = folder.join("agent-transcripts");
        let mut logs = finder.candidates(&transcripts);
        // The plain-text form is not read, and is listed so as to be named as such.
        let texts = finder.children(&transcripts).into_iter().filter(|path| file_name(path).ends_with(".txt"));
        logs.extend(texts.filter_map(|path| finder.file(&path)));
        finder.add(logs.into_iter().map(|log| Log { cwd: Some(cwd.to_string_lossy().into_owned()), ..log }));
    }
}

/// Adds the existing folders at or below `folder` that Cursor would file under `name`.
fn folders_named(files: &dyn Files, folder: &Path, name: &str, found: &mut Vec<PathBuf>) {
    let own = squeezed(folder);
    let is_on_the_way = own.is_empty() || name.strip_prefix(&own).is_some_and(|rest| rest.starts_with('-'));
    if own == name && files.is(folder, FileKind::Folder) {
        found.push(folder.to_owned());
    } else if is_on_the_way {
        for child in files.list(folder).unwrap_or_default().iter().filter(|child| squeezed(child).len() > own.len()) {
            folders_named(files, child, name, found);
        }
    }
}

/// The runs of letters and digits in `path`, in lower case and joined by single dashes.
fn squeezed(path: &Path) -> String {
    slug(path).to_ascii_lowercase().split('-').filter(|run| !run.is_empty()).collect::<Vec<_>>().join("-")
}
