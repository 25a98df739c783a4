//! Files, through the standard library.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use kasper_core::ports::{FileKind, Files, Metadata};

use crate::{Native, timestamp};

impl Files for Native {
    fn metadata(&self, path: &Path) -> io::Result<Option<Metadata>> {
        // A link that leads nowhere is still something.
        let found = match fs::metadata(path).or_else(|_| fs::symlink_metadata(path)) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            found => found?,
        };
        let kind = match found.file_type() {
            kind if kind.is_file() => FileKind::File,
            kind if kind.is_dir() => FileKind::Folder,
            _ => FileKind::Other,
        };
        let (modified, read_only) = (timestamp(found.modified()?), found.permissions().readonly());
        Ok(Some(Metadata { kind, len: found.len(), modified, created: found.created().ok().map(timestamp), read_only }))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
    }

    fn open(&self, path: &Path, offset: u64) -> io::Result<Box<dyn Read + '_>> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Box::new(file))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let existing = fs::metadata(path).ok();
        let path = if existing.is_some() { self.real_path(path)? } else { path.to_owned() };
        let create = |draft: &Path| File::create_new(draft);
        let mut draft = tempfile::Builder::new().prefix(".kasper-").make_in(path.parent().unwrap_or(&path), create)?;
        if let Some(existing) = existing {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and for anyone else there is nothing to restore.
                fchown(draft.as_file(), Some(existing.uid()), Some(existing.gid())).ok();
            }
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(content)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn create_private_folder(&self, folder: &Path) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)
    }
}
