//! Loops: repetition without progress.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Observer, SavedState, StateError};
use crate::{
    Timestamp,
    session::{Step, Tokens},
};

/// What a [`LoopDetector`] has to say.
#[derive(Clone, Debug, PartialEq)]
pub enum Loop {
    /// A loop has become plain.
    Began(Episode),
    /// The episode with the same first step goes on, and has now cost this much.
    Grew(Extent),
    /// It is time to speak up. Cooldowns and caps allow fewer nudges than there are episodes.
    Nudge(Nudge),
}

/// A stretch of a session that was spent going round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    /// The signal that found it, such as `repeated_failure`.
    pub kind: String,
    /// Where it became plain.
    pub step: Step,
    /// When.
    pub at: Option<Timestamp>,
    /// Where the call was made that ended there.
    pub call_step: Step,
    /// What the agent got there, or said.
    pub quote: String,
    /// Its steps and its cost.
    #[serde(flatten)]
    pub extent: Extent,
}

/// The steps of an episode, from the first call that was later repeated to the last repeat, and all that they cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    /// Where it begins.
    pub first_step: Step,
    /// Where it ends.
    pub last_step: Step,
    /// The tool calls in it.
    pub calls: u32,
    /// The milliseconds that it took, if the log has times.
    pub duration_ms: Option<u64>,
    /// The tokens logged in it, if the log has any.
    pub tokens: Option<Tokens>,
}

/// A word to the agent, or about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nudge {
    /// The event that drew it.
    pub step: Step,
    /// When.
    pub at: Option<Timestamp>,
    /// The signal that it is worded for.
    pub kind: String,
    /// The advice: fixed words that begin with `[Kasper]`, and never any from the session.
    pub message: String,
    /// Who is to get it.
    pub mode: NudgeMode,
    /// The points of all signals together.
    pub score: u32,
    /// How far that is above the threshold.
    pub confidence: Confidence,
    /// The signals that gave points, the strongest first.
    pub signals: Vec<String>,
}

/// Who gets a nudge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum NudgeMode {
    /// The model.
    #[default]
    Inject,
    /// The person and the log.
    Notify,
    /// Only the log.
    Shadow,
}

/// How sure a nudge is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// It reached the threshold.
    Eligible,
    /// It is well above it.
    High,
}

/// Random bytes that key a session's fingerprints, so that they cannot be matched with any taken under another key.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(pub [u8; 16]);

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

/// Finds loops.
pub trait LoopDetector: Send + Sync {
    /// Changes whenever the same events could give other findings, so that caches are rebuilt.
    fn version(&self) -> String;

    /// Follows one session from `state`. One that has not begun takes `key`, and keeps it in its state.
    fn watch(&self, state: &SavedState, key: Key) -> Result<Box<dyn Observer<Loop>>, StateError>;

    /// A standing instruction against loops of this `kind`, in fixed words.
    fn lesson(&self, kind: &str) -> Option<String>;
}
