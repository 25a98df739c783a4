//! Keyed fingerprints, and a bounded memory of those that were seen.

use std::{collections::HashSet, hash::Hasher};

use foldhash::fast::FixedState;
use kasper_core::engines::Key;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

/// The memory holds at least this many of the latest fingerprints, and at most twice as many.
const GENERATION: usize = 2048;

/// The keyed fingerprint of a redacted text. It is only ever compared for equality, so no finding depends on the key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Print(#[serde(with = "postcard::fixint::le")] u32);

/// What the agent has seen and said.
#[derive(Serialize, Deserialize)]
pub(crate) struct Memory {
    key: Key,
    young: HashSet<Print, FixedState>,
    old: HashSet<Print, FixedState>,
}

impl Memory {
    pub fn new(key: Key) -> Self {
        Self { key, young: HashSet::default(), old: HashSet::default() }
    }

    /// The fingerprint of `parts` in this order.
    pub fn print(&self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Print {
        let mut hasher = SipHasher13::new_with_key(&self.key.0);
        for part in parts {
            hasher.write(part.as_ref());
            hasher.write(b"\xff");
        }
        Print(hasher.finish() as u32)
    }

    /// Remembers `print`, and says whether it is news.
    pub fn learn(&mut self, print: Print) -> bool {
        let is_news = self.young.insert(print) && !self.old.contains(&print);
        if self.young.len() >= GENERATION {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        is_news
    }

    pub fn forget(&mut self) {
        self.young.clear();
        self.old.clear();
    }
}

impl Print {
    pub fn bytes(self) -> [u8; 4] {
        self.0.to_le_bytes()
    }
}
