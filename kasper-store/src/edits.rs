//! The entries that this store wrote into rules files.
//!
//! A rollback does not undo a file's rename, so an edit is recorded before it is made and marked done afterwards.

use kasper_core::{Timestamp, engines::Entry};

use crate::{Store, StoreError, from_json};

/// One entry in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EditRecord {
    /// The stamp in the entry's marker.
    pub stamp: Timestamp,
    /// The file, relative to the project's root.
    pub file: String,
    /// The number of the lesson.
    pub lesson: i64,
    /// Whether Kasper created the file.
    pub created: bool,
    /// Whether the file is known to have been written.
    pub done: bool,
    /// The entry whose place it took.
    pub replaced: Option<Entry>,
}

impl Store {
    /// Every edit, the latest first.
    pub fn edits(&self) -> Result<Vec<EditRecord>, StoreError> {
        self.rows(
            "SELECT stamp, file, lesson, created, done, replaced FROM edits ORDER BY stamp DESC, file",
            &[],
            |row| {
                let [stamp, file, lesson, created, done, replaced] = row else { return None };
                Some(EditRecord {
                    stamp: Timestamp::from_millis(stamp.integer()?),
                    file: file.text()?.to_owned(),
                    lesson: lesson.integer()?,
                    created: created.integer()? != 0,
                    done: done.integer()? != 0,
                    replaced: from_json(replaced)?,
                })
            },
        )
    }

    /// Records an edit, or its new state.
    pub fn put_edit(&self, edit: &EditRecord) -> Result<(), StoreError> {
        let (created, done) = (i64::from(edit.created).into(), i64::from(edit.done).into());
        let row = [
            edit.stamp.millis().into(),
            edit.file.as_str().into(),
            edit.lesson.into(),
            created,
            done,
            self.json(&edit.replaced)?,
        ];
        self.execute(
            "INSERT OR REPLACE INTO edits (stamp, file, lesson, created, done, replaced) VALUES (?, ?, ?, ?, ?, ?)",
            &row,
        )
    }

    /// Forgets an edit that has been undone.
    pub fn remove_edit(&self, edit: &EditRecord) -> Result<(), StoreError> {
        self.execute(
            "DELETE FROM edits WHERE stamp = ? AND file = ?",
            &[edit.stamp.millis().into(), edit.file.as_str().into()],
        )
    }
}
