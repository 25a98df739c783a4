//! The count of background calls to models, which all of a user's projects share.

use std::path::Path;

use kasper_core::ports::{Databases, Files};

use crate::{Store, StoreError};

/// Today's calls. It is a store of its own, so it has the same lock and survives restarts.
pub struct Allowance {
    store: Store,
    day: String,
    cap: u32,
}

impl Allowance {
    /// The allowance of `cap` calls on `day`, kept in `folder`.
    pub fn open(
        files: &dyn Files,
        databases: &dyn Databases,
        folder: &Path,
        day: String,
        cap: u32,
    ) -> Result<Self, StoreError> {
        Ok(Self { store: Store::open(files, databases, folder)?, day, cap })
    }

    /// How many calls have been made or set aside.
    pub fn spent(&self) -> Result<u32, StoreError> {
        let count: Option<(String, u32)> = self.store.setting("calls")?;
        // A pass that began yesterday counts towards today.
        Ok(count.filter(|(day, _)| *day >= self.day).map_or(0, |(_, calls)| calls))
    }

    /// Sets aside up to `most` calls before they are made, or none if fewer than `least` are left.
    pub fn reserve(&self, least: u32, most: u32) -> Result<u32, StoreError> {
        self.store.locked(|| {
            let spent = self.spent()?;
            let granted = Some(self.cap.saturating_sub(spent).min(most)).filter(|&left| left >= least).unwrap_or(0);
            self.record(spent + granted).map(|()| granted)
        })
    }

    /// Gives back calls that were set aside and not made.
    pub fn refund(&self, calls: u32) -> Result<(), StoreError> {
        self.store.locked(|| self.record(self.spent()?.saturating_sub(calls)))
    }

    fn record(&self, calls: u32) -> Result<(), StoreError> {
        let known = self.store.setting::<(String, u32)>("calls")?.map(|(day, _)| day).unwrap_or_default();
        self.store.set("calls", &(known.max(self.day.clone()), calls))
    }
}
