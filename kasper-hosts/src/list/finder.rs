//! Walks folders and collects a listing.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use kasper_core::ports::{FileKind, Metadata};

use super::{Listing, Skipped, file_name};
use crate::{Log, ReadError, Sources, host::HOSTS, limits::MAX_FOLDER_DEPTH, read::head};

const LOG_EXTENSIONS: &[&str] = &["jsonl", "json", "ndjson", "zst"];
const DATABASE_EXTENSIONS: &[&str] = &["db", "sqlite", "sqlite3"];

/// A search under way.
pub(crate) struct Finder<'a> {
    pub sources: Sources<'a>,
    listing: Listing,
    /// The real paths of the folders walked.
    walked: HashSet<PathBuf>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(sources: Sources<'a>) -> Self {
        Self { sources, listing: Listing::default(), walked: HashSet::new() }
    }

    pub fn add(&mut self, logs: impl IntoIterator<Item = Log>) {
        self.listing.logs.extend(logs);
    }

    pub fn skip(&mut self, path: &Path, cause: impl Into<ReadError>) {
        self.listing.skipped.push(Skipped { path: path.to_owned(), reason: cause.into().to_string() });
    }

    /// The paths in `folder`, sorted. A folder that is not there has none.
    pub fn children(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut paths = self.sources.files.list(folder).unwrap_or_else(|error| {
            if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                self.skip(folder, error);
            }
            Vec::new()
        });
        paths.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        paths
    }

    /// The files at or below `path` that may be logs. They are not yet added.
    pub fn candidates(&mut self, path: &Path) -> Vec<Log> {
        let mut found = Vec::new();
        self.visit(path.to_owned(), 0, &mut found);
        found
    }

    /// The regular file at `path`, whatever its name. It is not yet added.
    pub fn file(&mut self, path: &Path) -> Option<Log> {
        let file = self.metadata(path).filter(|file| file.kind == FileKind::File)?;
        Some(Log::of_file(path.to_owned(), file))
    }

    /// Adds a file or folder that a person named.
    pub(super) fn add_named(&mut self, path: &Path) {
        match self.sources.files.metadata(path) {
            Ok(Some(file)) if file.kind == FileKind::File => self.add_sessions(Log::of_file(path.into(), file), true),
            Ok(Some(folder)) if folder.kind == FileKind::Folder => {
                let mut found = Vec::new();
                self.walk(path, 0, &mut found);
                for file in found {
                    self.add_sessions(file, false);
                }
            }
            Ok(Some(_)) => self.skip(path, ReadError::NotAFile),
            Ok(None) => self.skip(path, ReadError::Missing),
            Err(error) => self.skip(path, error),
        }
    }

    fn add_sessions(&mut self, file: Log, is_named: bool) {
        match HOSTS.iter().find_map(|host| host.sessions_in(self.sources, &file).transpose()) {
            Some(Ok(sessions)) if sessions.is_empty() => self.skip(&file.path, ReadError::NoEvents),
            Some(Ok(sessions)) => self.add(sessions),
            Some(Err(error)) => self.skip(&file.path, error),
            None if !has_extension(&file.path, DATABASE_EXTENSIONS) => self.add([file]),
            None if is_named => self.skip(&file.path, ReadError::UnknownFormat),
            // Hosts keep other databases beside their logs.
            None => {}
        }
    }

    fn metadata(&mut self, path: &Path) -> Option<Metadata> {
        self.sources.files.metadata(path).map_err(|error| self.skip(path, error)).ok().flatten()
    }

    fn visit(&mut self, path: PathBuf, depth: usize, found: &mut Vec<Log>) {
        let is_companion = HOSTS.iter().any(|host| host.is_companion(self.sources.files, &path));
        if is_companion || matches!(file_name(&path), ".git" | "node_modules") {
            return;
        }
        let Some(entry) = self.metadata(&path) else { return };
        match entry.kind {
            FileKind::Folder => self.walk(&path, depth + 1, found),
            _ if !has_extension(&path, LOG_EXTENSIONS) && !has_extension(&path, DATABASE_EXTENSIONS) => {}
            FileKind::File => found.push(Log::of_file(path, entry)),
            FileKind::Other => self.skip(&path, ReadError::NotAFile),
        }
    }

    fn walk(&mut self, folder: &Path, depth: usize, found: &mut Vec<Log>) {
        if depth > MAX_FOLDER_DEPTH {
            return self.skip(folder, ReadError::FolderTooDeep);
        }
        match self.sources.files.real_path(folder).map(|real| self.walked.insert(real)) {
            Ok(true) => {
                for path in self.children(folder) {
                    self.visit(path, depth, found);
                }
            }
            Ok(false) => {}
            Err(error) => self.skip(folder, error),
        }
    }

    pub(super) fn finish(self) -> Listing {
        let Listing { mut logs, mut skipped } = self.listing;

        // Of a session that was migrated, keep the row rather than the older files, and then the newer copy.
        logs.sort_by_key(|log| log.stored.as_ref().map(|_| (log.part.is_none(), Reverse(log.modified))));
        let mut sessions = HashSet::new();
        logs.retain(|log| log.stored.clone().is_none_or(|session| sessions.insert(session)));

        // Two paths to one file share a stamp, so only those need resolving.
        logs.sort_by(|left, right| (&left.path, &left.part).cmp(&(&right.path, &right.part)));
        let mut stamps = HashMap::new();
        for log in &logs {
            *stamps.entry(log.stamp).or_insert(0_usize) += 1;
        }
        let mut files = HashSet::new();
        logs.retain(|log| {
            let real = || self.sources.files.real_path(&log.path).unwrap_or_else(|_| log.path.clone());
            stamps[&log.stamp] == 1 || files.insert((real(), log.part.clone()))
        });

        skipped.sort();
        skipped.dedup();
        Listing { logs, skipped }
    }
}

/// Whether `file` is for SQLite to open.
///
/// One that is named like a database is not looked into: closing it would drop the locks of a host in this process.
pub(crate) fn is_database(sources: Sources<'_>, file: &Log) -> bool {
    const MAGIC: &[u8] = b"SQLite format 3\0";
    has_extension(&file.path, DATABASE_EXTENSIONS)
        || !has_extension(&file.path, LOG_EXTENSIONS)
            && head(sources.files, file, MAGIC.len()).is_ok_and(|head| head == MAGIC)
}

/// Whether `path` is named like JSONL, compressed or not.
pub(crate) fn is_json_lines(path: &Path) -> bool {
    has_extension(path, &["jsonl", "ndjson"]) || file_name(path).ends_with(".jsonl.zst")
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
