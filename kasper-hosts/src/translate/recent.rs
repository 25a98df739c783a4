//! A memory small enough for a cursor.

use std::collections::VecDeque;

use kasper_core::Fingerprint;
use serde::{Deserialize, Serialize};

/// The last `N` things noted, each under the hash of its key.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recent<V, const N: usize>(VecDeque<(Fingerprint, V)>);

impl<V, const N: usize> Recent<V, N> {
    pub fn note(&mut self, key: &str, value: V) {
        if self.0.len() >= N {
            self.0.pop_front();
        }
        self.0.push_back((Fingerprint::of(key), value));
    }

    pub fn contains(&self, value: &V) -> bool
    where
        V: PartialEq,
    {
        self.0.iter().any(|(_, noted)| noted == value)
    }

    /// Removes and returns what was last noted under `key`.
    pub fn take(&mut self, key: &str) -> Option<V> {
        let key = Fingerprint::of(key);
        let index = self.0.iter().rposition(|(noted, _)| *noted == key)?;
        self.0.remove(index).map(|(_, value)| value)
    }
}

impl<V, const N: usize> Default for Recent<V, N> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}
