//! Short, stable identities for content.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A 64-bit hash that is the same on every platform and in every release. It is not cryptographic.
///
/// It is written as 16 hexadecimal digits, which JavaScript reads without rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    /// The fingerprint of `content`.
    pub fn of(content: impl AsRef<[u8]>) -> Self {
        Self::default().and(content)
    }

    /// The fingerprint of what came before, followed by `content`.
    #[must_use]
    pub fn and(self, content: impl AsRef<[u8]>) -> Self {
        Self(xxh3_64_with_seed(content.as_ref(), self.0))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::from_str_radix(&String::deserialize(deserializer)?, 16).map(Self).map_err(serde::de::Error::custom)
    }
}
