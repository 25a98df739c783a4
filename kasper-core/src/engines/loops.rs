//! Loops: repetition without progress.

use serde::{Deserialize, Serialize};

use super::{Observer, SavedState, StateError};
use crate::{Timestamp, session::Step};

/// A point at which the agent should have been nudged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    /// Where the loop became plain.
    pub step: Step,
    /// When.
    pub at: Option<Timestamp>,
    /// The signal that found it, such as `repeated_failure`.
    pub kind: String,
    /// Where it began.
    pub first_step: Step,
    /// Where the latest call of it was made.
    pub call_step: Step,
    /// How often the agent had gone round by then.
    pub repeats: u32,
    /// What it kept getting.
    pub quote: String,
}

/// Finds loops.
pub trait LoopDetector: Send + Sync {
    /// Changes whenever the same events could give other findings, so that caches are rebuilt.
    fn version(&self) -> String;

    /// Follows one session from `state`.
    fn watch(&self, state: &SavedState) -> Result<Box<dyn Observer<Loop>>, StateError>;
}
