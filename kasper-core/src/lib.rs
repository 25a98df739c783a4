//! The vocabulary that all of Kasper shares. It names no host and does no I/O.
//!
//! - [`session`]: what an agent and a person did, as a stream of events.
//! - [`engines`]: the traits that turn events into findings, scores and edits.
//! - [`ports`]: the traits through which anything touches the world.
//! - [`redact`]: removes secrets before a text is stored, shown or sent.

pub mod engines;
mod fingerprint;
pub mod ports;
pub mod redact;
#[cfg(feature = "script")]
pub mod script;
pub mod session;
#[cfg(feature = "shell")]
pub mod shell;
mod time;

pub use fingerprint::Fingerprint;
pub use time::{TimeError, Timestamp};
