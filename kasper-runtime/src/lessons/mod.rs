//! The life of a lesson: found in the records, proposed, applied, measured and retired.

mod applying;
mod consulting;
mod effects;
mod expiry;
mod findings;
mod ignored;
mod planning;
mod proposals;
mod records;

use std::time::Duration;

use kasper_core::{
    Timestamp,
    engines::{Rule, Suggestion},
};
use kasper_report::Ignored;
use kasper_store::{Lesson, Remedy};

pub(crate) use self::{
    applying::{WRITTEN_ALREADY, change, rejected},
    proposals::Detail,
};
use crate::{Kasper, reading::Reading, rulebook::Rulebook};

/// The logs, and the rules that they were read under.
#[derive(Clone, Copy)]
pub(crate) struct Past<'a> {
    pub reading: &'a Reading,
    pub rulebook: &'a Rulebook,
}

/// A rule that is missing, or one that is ignored.
pub(crate) struct Finding {
    pub suggestion: Suggestion,
    pub remedy: Remedy,
    pub ignored: Option<Ignored>,
}

impl<'a> Past<'a> {
    /// The rule that stands in the entry of `lesson` today, in whatever words.
    fn entry_of(&self, lesson: &Lesson) -> Option<&'a Rule> {
        let (rulebook, stamp) = (self.rulebook, lesson.applied?);
        rulebook.rules.iter().find(|rule| rulebook.audience(rule).since == Some(stamp))
    }
}

pub(crate) fn days(count: u64) -> Duration {
    Duration::from_secs(count * 24 * 60 * 60)
}

impl Kasper {
    /// `weakness_decay_days`, unless decay is off.
    fn decay(&self) -> Option<Duration> {
        Some(days(self.config.weakness_decay_days)).filter(|span| !span.is_zero())
    }

    /// Whether something last seen `at` has decayed.
    pub(crate) fn has_faded(&self, at: Timestamp) -> bool {
        self.decay().is_some_and(|decay| self.now.saturating_since(at) > decay)
    }
}
