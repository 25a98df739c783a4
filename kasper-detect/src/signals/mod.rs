//! The kinds of repetition, one file each. A signal counts; the table here weighs its count.

mod consultation_churn;
mod cycle;
mod edit_revert;
mod error_family;
mod failing_edit;
mod low_progress;
mod outage;
mod polling;
mod read_churn;
mod repeated_failure;
mod repeated_success;
mod repeats;
mod restated_plan;
mod same_answer;
mod same_error;
mod unparsable_reply;

pub(crate) use self::repeats::Repeats;
use crate::{
    history::{Attempt, History},
    progress::Gain,
};

/// Every signal, with the points for each repeat beyond its free ones. `fit-loops` in `benches` fits those.
///
/// Where several describe a loop, the earliest here names it. The last is the most general.
const SIGNALS: [(&Signal, f32); 15] = [
    (&outage::SIGNAL, 0.5),
    (&polling::SIGNAL, 0.5),
    (&unparsable_reply::SIGNAL, 0.5),
    (&edit_revert::SIGNAL, 0.5),
    (&cycle::SIGNAL, 0.75),
    (&failing_edit::SIGNAL, 1.5),
    (&repeated_failure::SIGNAL, 0.25),
    (&same_error::SIGNAL, 0.5),
    (&consultation_churn::SIGNAL, 0.5),
    (&read_churn::SIGNAL, 1.0),
    (&repeated_success::SIGNAL, 0.75),
    (&same_answer::SIGNAL, 0.5),
    (&error_family::SIGNAL, 0.25),
    (&restated_plan::SIGNAL, 2.0),
    (&low_progress::SIGNAL, 0.5),
];

/// One kind of repetition.
pub(crate) struct Signal {
    pub kind: &'static str,
    /// What the agent is told.
    pub advice: &'static str,
    /// What a rules file should say if it recurs.
    pub lesson: &'static str,
    /// How many repeats are ordinary work, and give no points.
    pub free_repeats: u32,
    /// Counts, given the latest attempt and the history that ends in it.
    pub count: fn(&Attempt, &History) -> Option<Repeats>,
}

/// The signal of this `kind`.
pub(crate) fn named(kind: &str) -> Option<&'static Signal> {
    SIGNALS.into_iter().map(|(signal, _)| signal).find(|signal| signal.kind == kind)
}

/// The signals that may speak about `latest`. An agent that waits, or meets an outage, is not told that it is wrong.
pub(crate) fn relevant(latest: &Attempt, history: &History) -> impl Iterator<Item = (&'static Signal, f32)> {
    let is_blameless = latest.gain == Gain::Waiting || outage::explains(latest, history);
    let is_futile = latest.gain.is_futile();
    SIGNALS.into_iter().filter(move |(signal, _)| match is_blameless {
        true => [outage::SIGNAL.kind, polling::SIGNAL.kind].contains(&signal.kind),
        false => is_futile,
    })
}
