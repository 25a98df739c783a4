//! What the store keeps of one log. Every text in it is redacted.

use std::collections::BTreeMap;

use kasper_core::{
    Fingerprint, Timestamp,
    engines::{Correction, Nudge, SavedState},
    session::{Counts, SessionInfo, Step, Tokens},
};
use kasper_hosts::{Cursor, Damage, Log};
use kasper_report::EpisodeReport;
use serde::{Deserialize, Serialize};

use super::{
    context::{Excerpts, Recent},
    in_force::{HeldTo, Saved},
    tallies::Tally,
};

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
    pub corrections: Vec<Correction>,
    pub tallies: BTreeMap<Fingerprint, Tally>,
    pub context: Excerpts,
    /// The keys of the sub-agents' logs whose calls are in the tallies.
    pub delegates: Vec<String>,
    /// The records at which a fork could begin its copy: the first, and each compaction.
    pub anchors: Vec<Fingerprint>,
    /// The records at which a fork could end its copy: the last of each turn. They outlive the log.
    pub turn_ends: Vec<Fingerprint>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Quote {
    pub step: Step,
    pub at: Option<Timestamp>,
    pub text: String,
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

/// What only reading on needs, and what must outlive the log.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Detail {
    pub cursor: Option<Cursor>,
    pub loops: SavedState,
    pub rules: Saved,
    pub corrections: SavedState,
    pub recent: Recent,
    /// What the person typed.
    pub turns: Vec<Quote>,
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

    pub fn ended(&self) -> Timestamp {
        self.found.ended.unwrap_or(self.log.modified)
    }
}
