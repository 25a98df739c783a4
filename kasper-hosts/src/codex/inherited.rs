//! The part of a fork or sub-agent that replays its parent.
//!
//! The replay is stamped anew, so its times say nothing. Newer rollouts state where it ends. In older ones, a turn is
//! inherited if it began before the thread did, which their ids tell. What is not shown to be inherited is kept.

use serde::{Deserialize, Serialize};

use crate::json::{Json, Object};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Inherited {
    first_own_ordinal: Option<u64>,
    /// When this thread began, in milliseconds. It is dropped at the thread's first own turn.
    born: Option<i64>,
    is_in_earlier_turn: bool,
}

impl Inherited {
    /// From the thread's own `session_meta`.
    pub fn of(meta: &Object<'_>) -> Self {
        Self {
            first_own_ordinal: meta["subagent_history_start_ordinal"].unsigned(),
            born: minted_at(meta["id"]).or_else(|| Some(meta["timestamp"].time()?.millis())),
            is_in_earlier_turn: false,
        }
    }

    /// Takes a record that starts a turn in a thread that was forked from another.
    pub fn turn_starts(&mut self, turn: &Object<'_>) {
        // `started_at` is in whole seconds, so take the end of that second.
        let started = || Some(turn["started_at"].integer()?.saturating_mul(1000).saturating_add(999));
        if let (Some(born), Some(started)) = (self.born, minted_at(turn["turn_id"]).or_else(started)) {
            self.is_in_earlier_turn = started < born;
            self.born = self.born.filter(|_| self.is_in_earlier_turn);
        }
    }

    /// Whether the current record, with this `ordinal`, is the parent's.
    pub fn covers(&self, ordinal: Json<'_>) -> bool {
        self.first_own_ordinal.zip(ordinal.unsigned()).map_or(self.is_in_earlier_turn, |(first, this)| this < first)
    }
}

/// The time in a version 7 UUID.
fn minted_at(uuid: Json<'_>) -> Option<i64> {
    let mut groups = uuid.tag().split('-');
    let (high, low, version) = (groups.next()?, groups.next()?, groups.next()?);
    version.starts_with('7').then(|| i64::from_str_radix(&[high, low].concat(), 16).ok())?
}
