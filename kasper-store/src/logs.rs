//! What was found in each log. The caller chooses the shapes; a row that no longer fits them counts as absent.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Store, StoreError, from_json};

/// The findings of one log.
#[derive(Clone, Debug)]
pub struct CachedLog<Digest> {
    /// Identifies the log.
    pub key: String,
    /// Whether it is part of this project's history, rather than a one-off reading. The two never share a key.
    pub own: bool,
    /// What a report needs.
    pub digest: Digest,
}

impl Store {
    /// This project's own logs, or else all the others.
    pub fn logs<Digest: DeserializeOwned>(&self, own: bool) -> Result<Vec<CachedLog<Digest>>, StoreError> {
        let rows = self.rows("SELECT key, digest FROM logs WHERE own = ?", &[i64::from(own).into()], |row| {
            let [key, digest] = row else { return None };
            let key = key.text()?.to_owned();
            Some(from_json(digest).map(|digest| CachedLog { key, own, digest }))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// A log's digest with the larger part that only reading on needs, as they were written together.
    pub fn log_with_detail<Digest: DeserializeOwned, Detail: DeserializeOwned>(
        &self,
        key: &str,
    ) -> Result<Option<(Digest, Detail)>, StoreError> {
        let both = self.rows("SELECT digest, detail FROM logs WHERE key = ?", &[key.into()], |row| {
            Some(from_json(row.first()?).zip(from_json(row.get(1)?)))
        });
        Ok(both?.pop().flatten())
    }

    /// Keeps a log's findings, in place of earlier ones.
    pub fn put_log(&self, log: &CachedLog<impl Serialize>, detail: &impl Serialize) -> Result<(), StoreError> {
        let row = [log.key.as_str().into(), i64::from(log.own).into(), self.json(&log.digest)?, self.json(detail)?];
        self.execute("INSERT OR REPLACE INTO logs (key, own, digest, detail) VALUES (?, ?, ?, ?)", &row)
    }

    /// Forgets a log.
    pub fn remove_log(&self, key: &str) -> Result<(), StoreError> {
        self.execute("DELETE FROM trials WHERE log = ?", &[key.into()])?;
        self.execute("DELETE FROM logs WHERE key = ?", &[key.into()])
    }

    /// How many of this project's own logs have been read.
    pub fn own_logs(&self) -> Result<usize, StoreError> {
        Ok(usize::try_from(self.number("SELECT count(*) FROM logs WHERE own")?).unwrap_or_default())
    }
}
