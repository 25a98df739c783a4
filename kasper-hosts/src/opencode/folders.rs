//! The storage of opencode up to 1.1: one JSON file for each session, message and part.
//!
//! They lie at `session/<project>/<id>.json`, `message/<session>/<id>.json` and `part/<message>/<id>.json`.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use kasper_core::ports::{FileKind, Files};

use super::{NAME, session::Session, v1};
use crate::{
    Log, ReadError,
    json::Object,
    list::{Family, Project, file_name, folder_name},
    read::read_text,
    translate::Events,
};

/// Whether `path` is a folder beside `session/`. What matters in those is read with its session.
pub(super) fn is_companion(files: &dyn Files, path: &Path) -> bool {
    matches!(file_name(path), "message" | "part" | "project" | "session_diff" | "session_share" | "todo")
        && ["session", "message"].iter().all(|name| files.is(&path.with_file_name(name), FileKind::Folder))
}

/// The session that `file` describes, if it is one of these.
pub(super) fn session(files: &dyn Files, file: &Log) -> Option<Log> {
    let (storage, id) = place(&file.path)?;
    let messages = json_files(files, &storage.join("message").join(id)).unwrap_or_default();
    // A message is written again when it is complete, so only the latest can have parts that are newer than it.
    let latest = messages.iter().map(|message| message.modified).max();
    let open = messages.iter().filter(|message| Some(message.modified) == latest);
    let parts: Vec<_> = open.flat_map(|message| parts_of(files, storage, message).unwrap_or_default()).collect();

    let mut log = file.clone().stored_by(NAME, id);
    for other in messages.iter().chain(&parts) {
        log.stamp = log.stamp.and(other.stamp.0.to_le_bytes());
        log.modified = log.modified.max(other.modified);
        log.bytes += other.bytes;
    }
    Some(log)
}

/// Where the session in `file` started, and whose sub-agent it is.
pub(super) fn family(files: &dyn Files, file: &Log, project: &Project<'_>) -> Result<Family<Log>, ReadError> {
    let text = read_text(files, file)?;
    let info = Object::parse(&text).ok_or(ReadError::UnknownFormat)?;
    Ok(Family {
        session: file.clone(),
        id: info["id"].string().into_owned(),
        parent: info["parentID"].owned(),
        started_in_project: project.contains(&*info["directory"].string()),
    })
}

pub(super) fn read(files: &dyn Files, log: &Log, events: &mut Events<'_>) -> Result<(), ReadError> {
    let (storage, id) = place(&log.path).ok_or(ReadError::UnknownFormat)?;
    let info = read_text(files, log)?;
    let mut session = Session::from_info(&Object::parse(&info).ok_or(ReadError::UnknownFormat)?, events);

    let mut messages = Vec::new();
    for file in json_files(files, &storage.join("message").join(id))? {
        messages.push((read_text(files, &file)?, file));
    }
    // Ids wrap around every 795 days, so time comes first.
    messages.sort_by_cached_key(|(json, _)| Object::parse(json).and_then(|info| info["time"].get("created").time()));
    for (json, file) in messages {
        let parts = parts_of(files, storage, &file)?;
        let parts = parts.iter().map(|part| read_text(files, part)).collect::<Result<Vec<_>, _>>()?;
        events.begin_next();
        v1::stored_message(&mut session, &json, &parts, events);
    }
    Ok(())
}

/// The storage folder and the session's id, if `path` lies where a session file does.
fn place(path: &Path) -> Option<(&Path, &str)> {
    let id = file_name(path).strip_suffix(".json").filter(|id| id.starts_with("ses_"))?;
    (folder_name(path, 2) == "session").then_some((path.ancestors().nth(3)?, id))
}

fn parts_of(files: &dyn Files, storage: &Path, message: &Log) -> Result<Vec<Log>, ReadError> {
    json_files(files, &storage.join("part").join(message.path.file_stem().unwrap_or_default()))
}

/// The regular JSON files in `folder`, by name. A folder that is not there has none.
fn json_files(files: &dyn Files, folder: &Path) -> Result<Vec<Log>, ReadError> {
    let mut paths: Vec<PathBuf> = match files.list(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        listed => listed?,
    };
    paths.sort();
    let mut found = Vec::new();
    for path in paths.into_iter().filter(|path| file_name(path).ends_with(".json")) {
        let file = files.metadata(&path)?.filter(|file| file.kind == FileKind::File);
        found.extend(file.map(|file| Log::of_file(path, file)));
    }
    Ok(found)
}
