//! Changes the project's files: under the store's lock, backed up first, and in one step.

use std::path::{Path, PathBuf};

use kasper_core::{Timestamp, engines::Entry, redact::redact};
use kasper_report::FileDiff;
use kasper_store::{EditRecord, LessonState};
use similar::TextDiff;

use crate::{Error, Kasper, rulebook::MAX_RULES_BYTES};

/// How many backups a project keeps.
const MAX_BACKUPS: usize = 100;

/// One file before and after. `None` is a file that does not exist.
pub(crate) struct Rewrite {
    pub file: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Rewrite {
    pub fn diff(&self) -> FileDiff {
        let side = |text: &Option<String>, prefix| match text {
            Some(text) => (format!("{prefix}/{}", self.file), redact(text).into_owned()),
            None => ("/dev/null".into(), String::new()),
        };
        let ((old_name, old), (new_name, new)) = (side(&self.before, "a"), side(&self.after, "b"));
        let diff =
            TextDiff::from_lines(&old, &new).unified_diff().context_radius(2).header(&old_name, &new_name).to_string();
        FileDiff { file: self.file.clone(), diff }
    }
}

impl Kasper {
    /// Whether the entry of `edit` is in its file now.
    pub(crate) fn is_in_force(&self, edit: &EditRecord) -> bool {
        self.entry(edit).is_some()
    }

    /// The entry of `edit`, as its file has it now, redacted.
    pub(crate) fn entry(&self, edit: &EditRecord) -> Option<Entry> {
        let text = self.ports.files.read_text(&self.project.root.join(&edit.file), MAX_RULES_BYTES).ok().flatten();
        let (entry, _) =
            self.engines.injector.entries(&text?).into_iter().find(|(entry, _)| entry.stamp == edit.stamp)?;
        Some(Entry { text: redact(&entry.text).into_owned(), ..entry })
    }

    /// Makes `rewrite`. The caller holds the store's lock.
    pub(crate) fn write(&self, rewrite: &Rewrite) -> Result<(), Error> {
        let (files, path) = (&*self.ports.files, self.project.root.join(&rewrite.file));
        if let Some(before) = &rewrite.before {
            self.back_up(&path, before)?;
        }
        // Editors take no lock, so look once more.
        if self.read_for_edit(&path)?.1 != rewrite.before {
            return Err(refused(&rewrite.file, "another program is writing to it; try again"));
        }
        match &rewrite.after {
            Some(after) => files.replace(&path, after.as_bytes()),
            None => files.remove(&path),
        }
        .map_err(|cause| refused(&rewrite.file, cause))
    }

    /// Completes the record of edits whose process died between writing the file and committing.
    pub(crate) fn reconcile(&self) -> Result<(), Error> {
        let landed = || -> Result<Vec<_>, Error> {
            Ok(self.store.edits()?.into_iter().filter(|edit| !edit.done && self.is_in_force(edit)).collect())
        };
        if landed()?.is_empty() {
            return Ok(());
        }
        self.store.locked(|| {
            landed()?.into_iter().try_for_each(|edit| {
                let mut lesson = self.lesson(edit.lesson)?;
                lesson.suggestion.text = self.entry(&edit).map_or(lesson.suggestion.text, |entry| entry.text);
                self.store.set_applied(&lesson, edit.stamp)?;
                self.mark(edit.replaced.iter(), LessonState::Superseded)?;
                Ok(self.store.put_edit(&EditRecord { done: true, ..edit })?)
            })
        })
    }

    /// The present moment, or the first later one that no entry has.
    pub(crate) fn fresh_stamp(&self) -> Result<Timestamp, Error> {
        let latest = self.store.edits()?.first().map(|edit| Timestamp::from_millis(edit.stamp.millis() + 1));
        Ok(latest.map_or(self.now, |after_latest| after_latest.max(self.now)))
    }

    /// The name and content of a file that Kasper may edit.
    pub(crate) fn read_for_edit(&self, path: &Path) -> Result<(String, Option<String>), Error> {
        let files = &*self.ports.files;
        let real = files.real_path(path).unwrap_or_else(|_| path.to_owned());
        let file = self.project.relative(&real);
        if !self.project.holds(&real) {
            return Err(refused(
                &file,
                "a rules file links to it, and it is not among the project's files; add the rule by hand",
            ));
        }
        if files.metadata(&real).map_err(Error::io(&real))?.is_some_and(|found| found.read_only) {
            return Err(refused(&file, "it is read-only; make it writable first"));
        }
        let text = files.read_text(&real, MAX_RULES_BYTES).map_err(|cause| refused(&file, cause))?;
        Ok((file, text))
    }

    fn back_up(&self, path: &Path, content: &str) -> Result<(), Error> {
        let (files, folder) = (&*self.ports.files, self.state_folder.join("backups"));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (time, version) = (self.now.to_string().replace(':', "-"), kasper_core::Fingerprint::of(content));
        let save = || {
            files.create_private_folder(&folder)?;
            files.replace(&folder.join(format!("{time}--{version}--{name}")), content.as_bytes())?;
            let mut all: Vec<PathBuf> = files.list(&folder)?;
            all.sort();
            all.iter().rev().skip(MAX_BACKUPS).try_for_each(|old| files.remove(old))
        };
        save().map_err(|cause| {
            refused(&self.project.relative(path), format!("its backup in {} failed: {cause}", folder.display()))
        })
    }
}

pub(crate) fn refused(file: &str, cause: impl ToString) -> Error {
    Error::Refused { file: file.to_owned(), cause: cause.to_string() }
}
