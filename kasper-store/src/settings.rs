//! Choices that a person made with a command.

use crate::{Store, StoreError, from_json};

impl Store {
    /// Whether the person turned automatic edits on or off here, if they did either.
    pub fn auto(&self) -> Result<Option<bool>, StoreError> {
        Ok(self.rows("SELECT value FROM settings WHERE name = 'auto'", &[], |row| from_json(row.first()?))?.pop())
    }

    /// Records that choice.
    pub fn set_auto(&self, on: bool) -> Result<(), StoreError> {
        self.execute("INSERT OR REPLACE INTO settings (name, value) VALUES ('auto', ?)", &[self.json(&on)?])
    }
}
