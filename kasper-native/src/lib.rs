//! The ports of [`kasper_core::ports`] on a real operating system. Under WebAssembly the host supplies its own.

#![cfg(not(target_family = "wasm"))]

mod files;
mod lock;
mod process;
mod sql;

use std::{
    hash::{BuildHasher, RandomState},
    time::{SystemTime, UNIX_EPOCH},
};

use kasper_core::{Timestamp, engines::Key, ports::Environment};

pub use crate::lock::FileLock;

/// This machine, as `Files`, `Databases` and `Process`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Native;

impl Native {
    /// The present moment.
    pub fn now() -> Timestamp {
        timestamp(SystemTime::now())
    }

    /// A new random key.
    pub fn key() -> Key {
        // The standard library keys this hash from the operating system's randomness.
        let random = RandomState::new();
        Key((u128::from(random.hash_one(0)) << 64 | u128::from(random.hash_one(1))).to_le_bytes())
    }

    /// The variables of this process that are valid Unicode.
    pub fn environment() -> Environment {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
    }
}

fn timestamp(time: SystemTime) -> Timestamp {
    let millis = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    Timestamp::from_millis(i64::try_from(millis).unwrap_or(i64::MAX))
}
