//! How a log fares under a check that it did not run under. The caller chooses the shape.

use kasper_core::Fingerprint;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Store, StoreError, from_json};

impl Store {
    /// The trials of `check`, by the key of each log. A row that no longer fits counts as absent.
    pub fn trials<Trial: DeserializeOwned>(&self, check: Fingerprint) -> Result<Vec<(String, Trial)>, StoreError> {
        let rows = self.rows("SELECT log, trial FROM trials WHERE id = ?", &[self.json(&check)?], |row| {
            let log = row.first()?.text()?.to_owned();
            Some(from_json(row.get(1)?).map(|trial| (log, trial)))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// Keeps one, in place of an earlier one.
    pub fn put_trial(&self, check: Fingerprint, log: &str, trial: &impl Serialize) -> Result<(), StoreError> {
        let row = [self.json(&check)?, log.into(), self.json(trial)?];
        self.execute("INSERT OR REPLACE INTO trials (id, log, trial) VALUES (?, ?, ?)", &row)
    }
}
