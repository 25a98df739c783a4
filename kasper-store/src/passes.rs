//! What background passes tell each other, and anyone who asks.

use std::{collections::BTreeMap, time::Duration};

use kasper_core::{Fingerprint, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Store, StoreError};

/// The right to run a pass. It expires, since its holder may die and not every holder can see a file lock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lease {
    /// Who runs the pass.
    pub holder: String,
    /// Since when.
    pub since: Timestamp,
    /// When it lapses, unless it is renewed.
    pub until: Timestamp,
    /// How many sessions wait for the judge, or `None` while it is not scoring.
    pub queue: Option<usize>,
    /// Whether a model is grouping remarks.
    pub grouping: bool,
}

/// What the passes so far have left for the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PassLog {
    /// Identifies the logs and settings that the last one saw.
    pub seen: Fingerprint,
    /// When another is due although nothing has changed.
    pub due: Timestamp,
    /// When one last had a model group remarks.
    pub consulted: Timestamp,
    /// Why it left work undone.
    pub paused: Vec<String>,
    /// When each automatic change of the last day was made.
    pub changes: Vec<Timestamp>,
    /// For each log that got no new score, the state in which it was tried.
    pub tried: BTreeMap<String, Fingerprint>,
}

impl PassLog {
    /// When each automatic change of the 24 hours up to `now` was made.
    pub fn recent_changes(&self, now: Timestamp) -> Vec<Timestamp> {
        self.changes
            .iter()
            .copied()
            .filter(|&at| now.saturating_since(at) < Duration::from_secs(24 * 60 * 60))
            .collect()
    }
}

impl Store {
    /// The lease, if one is held at `now`.
    pub fn lease(&self, now: Timestamp) -> Result<Option<Lease>, StoreError> {
        Ok(self.setting::<Option<Lease>>("lease")?.flatten().filter(|lease| now < lease.until))
    }

    /// Takes or renews `lease`, unless someone else holds one at `now`.
    pub fn take_lease(&self, lease: &Lease, now: Timestamp) -> Result<bool, StoreError> {
        self.locked(|| match self.lease(now)? {
            Some(held) if held.holder != lease.holder => Ok(false),
            _ => self.set("lease", lease).map(|()| true),
        })
    }

    /// Ends the lease of `holder`, if it has one at `now`.
    pub fn end_lease(&self, holder: &str, now: Timestamp) -> Result<(), StoreError> {
        let is_held = || self.lease(now).map(|lease| lease.is_some_and(|lease| lease.holder == holder));
        if !is_held()? {
            return Ok(());
        }
        self.locked(|| if is_held()? { self.set("lease", &None::<Lease>) } else { Ok(()) })
    }

    /// What the last pass left.
    pub fn pass_log(&self) -> Result<PassLog, StoreError> {
        Ok(self.setting("passes")?.unwrap_or_default())
    }

    /// Replaces it.
    pub fn set_pass_log(&self, log: &PassLog) -> Result<(), StoreError> {
        self.set("passes", log)
    }

    /// When the person first let Kasper work in the background here.
    pub fn installed(&self) -> Result<Option<Timestamp>, StoreError> {
        self.setting("installed")
    }

    /// Records `now` as that moment, unless there is an earlier one, and returns the one that holds.
    pub fn install(&self, now: Timestamp) -> Result<Timestamp, StoreError> {
        self.installed()?.map_or_else(|| self.set("installed", &now).map(|()| now), Ok)
    }
}
