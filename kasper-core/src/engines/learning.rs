//! Corrections, and the lessons that recur among them.

use serde::{Deserialize, Serialize};

use super::{Observer, Rule, SavedState, StateError};
use crate::{Timestamp, session::Step};

/// Something a person typed to set the agent right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    /// Where.
    pub step: Step,
    /// When.
    pub at: Option<Timestamp>,
    /// Their words, redacted and capped.
    pub text: String,
    /// Whether it would hold in the next session too.
    pub lasting: bool,
}

/// A correction, and the session that it was made in.
#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a> {
    /// The session's id.
    pub session: &'a str,
    /// The id that the session shares with its forks, resumes and sub-agents.
    pub origin: &'a str,
    /// What was said.
    pub correction: &'a Correction,
}

/// A quote, and where to find it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The session's id.
    pub session: String,
    /// The place in its log.
    pub step: Step,
    /// The record's own time.
    pub at: Option<Timestamp>,
    /// The words, redacted.
    pub quote: String,
}

/// A rule that is missing from the rules files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    /// Stays the same however the lesson was worded, so that a rejection holds.
    pub id: String,
    /// One line that stands alone.
    pub text: String,
    /// The number of distinct origins behind it.
    pub sessions: usize,
    /// What people said, oldest first.
    pub evidence: Vec<Evidence>,
}

/// How a written rule bears on a lesson.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// It says so already.
    Same,
    /// It says the reverse.
    Opposite,
}

/// Finds corrections, and groups those that recur.
pub trait Learner: Send + Sync {
    /// Changes whenever the same events could give other corrections, so that caches are rebuilt.
    fn version(&self) -> String;

    /// Follows one session from `state`.
    fn watch(&self, state: &SavedState) -> Result<Box<dyn Observer<Correction>>, StateError>;

    /// What was said in at least `min_sessions` distinct sessions and is not yet among `rules`, best first.
    fn suggest(&self, sightings: &[Sighting<'_>], rules: &[Rule], min_sessions: usize) -> Vec<Suggestion>;

    /// How `rule` bears on the lesson `text`, if at all.
    fn compare(&self, text: &str, rule: &Rule) -> Option<Relation>;
}
