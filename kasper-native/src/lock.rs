//! A lock between native processes. SQLite's own locks, and so the plugin, do not see it.

use std::{fs::File, io, path::Path};

use fs2::FileExt;

/// Held until it is dropped or its process ends.
#[derive(Debug)]
pub struct FileLock {
    _file: File,
}

impl FileLock {
    /// Locks the file at `path`, creating it if need be. If another process holds it, calls `waiting` and blocks.
    pub fn acquire(path: &Path, waiting: impl FnOnce()) -> io::Result<Self> {
        let file = open(path)?;
        if file.try_lock_exclusive().is_err() {
            waiting();
            file.lock_exclusive()?;
        }
        Ok(Self { _file: file })
    }

    /// The same, but returns `None` in place of waiting.
    pub fn try_acquire(path: &Path) -> io::Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock_exclusive() {
            Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => Ok(None),
            locked => locked.map(|()| Some(Self { _file: file })),
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).read(true).open(path)
}
