//! What the store keeps of one log. Every text in it is redacted.

use std::{collections::BTreeMap, time::Duration};

use kasper_core::{
    Fingerprint, Timestamp,
    engines::{Notes, Nudge, SavedState},
    session::{Channel, Counts, Event, EventKind, SessionInfo, Step, Tokens},
};
use kasper_hosts::{Cursor, Damage, Log};
use kasper_report::EpisodeReport;
use serde::{Deserialize, Serialize};

use super::{
    context::{Excerpts, Recent},
    in_force::{HeldTo, Saved},
    tallies::Tally,
};

/// A turn that has been quiet for this long is abandoned.
const ABANDONED: Duration = Duration::from_secs(15 * 60);

/// All that a report needs of a log.
#[derive(Serialize, Deserialize)]
pub(crate) struct Digest {
    pub log: Log,
    /// Of the readers, engines and rules files that made it.
    pub version: Fingerprint,
    /// Of the sub-agents' logs that it was read with.
    pub delegates: Fingerprint,
    pub held_to: HeldTo,
    pub info: SessionInfo,
    pub damage: Damage,
    pub inheritance: Inheritance,
    pub found: Found,
}

/// What the events of a log add up to.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Found {
    pub title: String,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub last_step: Step,
    pub counts: Counts,
    pub tokens: Tokens,
    pub nudges: Vec<Nudge>,
    pub episodes: Vec<EpisodeReport>,
    pub notes: Notes,
    pub turn: Turn,
    pub tallies: BTreeMap<Fingerprint, Tally>,
    pub context: Excerpts,
    /// The keys of the sub-agents' logs whose calls are in the tallies.
    pub delegates: Vec<String>,
    /// The records at which a fork could begin its copy: the first, and each compaction.
    pub anchors: Vec<Fingerprint>,
    /// The records at which a fork could end its copy: the last of each turn. They outlive the log.
    pub turn_ends: Vec<Fingerprint>,
}

/// Where the latest turn stands.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Turn {
    is_open: bool,
    /// Whether this log marks the ends of turns. If not, a reply is taken for one.
    is_marked: bool,
}

/// How much of a log is a copy of others.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inheritance {
    /// The last step that an elder log has too, or 0.
    pub until: Step,
    /// Identifies the logs that this was worked out from.
    pub basis: Fingerprint,
    /// When its file was created and when it ended, as of its first reading. The earliest of a family is its elder.
    pub seniority: Option<[Timestamp; 2]>,
}

/// What only reading on needs.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Detail {
    pub cursor: Option<Cursor>,
    pub loops: SavedState,
    pub rules: Saved,
    pub notes: SavedState,
    pub recent: Recent,
}

impl Turn {
    pub fn follow(&mut self, event: &Event<'_>) {
        match event.kind {
            EventKind::Person { channel: Channel::Command, .. } => {}
            EventKind::Person { .. } | EventKind::Call(_) | EventKind::Result(_) => self.is_open = true,
            EventKind::Agent(_) => self.is_open &= self.is_marked,
            EventKind::Interrupt => self.is_open = false,
            EventKind::TurnEnd => *self = Self { is_open: false, is_marked: true },
            _ => {}
        }
    }
}

impl Inheritance {
    /// Whether `step` is in the copied part.
    pub fn covers(&self, step: Step) -> bool {
        self.until > 0 && step <= self.until
    }
}

impl Digest {
    pub fn identity(&self) -> (&str, &str) {
        (&self.info.host, &self.info.id)
    }

    /// The agent's name, or its host's where it has none.
    pub fn agent(&self) -> &str {
        self.info.agent.as_deref().unwrap_or(&self.info.host)
    }

    pub fn started(&self) -> Timestamp {
        self.found.started.unwrap_or(self.log.modified)
    }

    /// When anything last happened in it. A host may touch a file without adding to it.
    pub fn last_active(&self) -> Timestamp {
        self.log.modified.min(self.ended())
    }

    /// If its agent is in the middle of a turn at `now`, when that will count as abandoned.
    pub fn busy_until(&self, now: Timestamp) -> Option<Timestamp> {
        Some(self.last_active().after(ABANDONED)).filter(|until| self.found.turn.is_open && now < *until)
    }

    pub fn ended(&self) -> Timestamp {
        self.found.ended.unwrap_or(self.log.modified)
    }
}
