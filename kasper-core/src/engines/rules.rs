//! Written rules, and whether a session kept them.

use serde::{Deserialize, Serialize};

use super::{Observer, SavedState, StateError};
use crate::{Fingerprint, Timestamp, session::Step};

/// One instruction in a rules file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// Follows the wording, so it survives a move within the file.
    pub id: Fingerprint,
    /// The file that holds it.
    pub file: String,
    /// Its first and last line, from 1.
    pub lines: [u32; 2],
    /// Its words, redacted.
    pub text: String,
    /// How it is checked, or `None` if it cannot be.
    pub check: Option<Check>,
}

/// A check as data, which only the validator that made it interprets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The check in plain words.
    pub sentence: String,
    /// Its kind and parameters.
    pub spec: serde_json::Value,
}

/// What a check says of one chance to keep its rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The rule was kept.
    Followed,
    /// The rule was broken.
    Violated {
        /// What broke it.
        quote: String,
    },
    /// The log does not tell.
    Unknown,
}

/// One outcome, at its place in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The [`Rule::id`].
    pub rule: Fingerprint,
    /// Where the chance arose.
    pub step: Step,
    /// When.
    pub at: Option<Timestamp>,
    /// What came of it.
    pub outcome: Outcome,
}

/// Turns prose into checks, and holds sessions to them.
pub trait Validator: Send + Sync {
    /// Changes whenever the same rules and events could give other verdicts, so that caches are rebuilt.
    fn version(&self) -> String;

    /// Every instruction in `markdown`, checkable or not.
    fn rules(&self, file: &str, markdown: &str) -> Vec<Rule>;

    /// Follows one session from `state`.
    fn watch(&self, rules: &[Rule], state: &SavedState) -> Result<Box<dyn Observer<Verdict>>, StateError>;
}
