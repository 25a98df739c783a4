//! What all readers share in turning records into events.

mod actions;
mod events;
pub(crate) mod markup;
pub(crate) mod patch;
mod recent;

use kasper_core::{
    Fingerprint,
    session::{Status, Tokens},
};

pub(crate) use actions::{action, command_line};
pub(crate) use events::{Events, Progress};
pub(crate) use recent::Recent;

use crate::json::Json;

/// The identity of a record with this id and time. Only a UUID is unique without the time.
pub(crate) fn identity(id: Json<'_>, time: Json<'_>) -> Option<Fingerprint> {
    const UUID_LENGTH: usize = 36;
    match id.tag() {
        "" => None,
        uuid if uuid.len() == UUID_LENGTH => Some(Fingerprint::of(uuid)),
        id => time.exists().then(|| Fingerprint::of(id).and(time.raw())),
    }
}

/// An exit code as a host prints it. Windows' unsigned codes wrap to their signed form.
pub(crate) fn exit_code(digits: &str) -> Option<i32> {
    digits.trim().parse::<i64>().ok().map(|code| code as i32)
}

/// What an exit code says, or `otherwise` if there is none.
pub(crate) fn status_of(exit_code: Option<i32>, otherwise: Status) -> Status {
    exit_code.map_or(otherwise, |code| if code == 0 { Status::Succeeded } else { Status::Failed })
}

/// Tokens from a host whose `input` includes what the cache read and wrote.
pub(crate) fn tokens_including_cache(input: u64, cache_read: u64, cache_write: u64, output: u64) -> Tokens {
    Tokens { input: input.saturating_sub(cache_read).saturating_sub(cache_write), cache_read, cache_write, output }
}
