//! From a model's reply to scores: [`reply`] reads the answers, [`quote`] checks their evidence, and [`score`] counts.

mod quote;
mod reply;
mod score;

use std::slice;

use kasper_core::{redact, session::Step};
pub use score::{is_enough, scorecard};

use self::reply::Answer;
use crate::{condense::Part, rubric::Question, text};

/// The most characters that are kept of the model's own fix.
const ADVICE: usize = 300;

/// Why a reply is no verdict. The text goes back to the model, so it holds none of the model's or the log's words.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("it was empty")]
    Empty,
    #[error("it was far too long")]
    TooLong,
    #[error("it held no complete JSON object with the ids as keys")]
    NoObject,
    #[error("it only repeated what was sent")]
    Echo,
    #[error("these ids need the answer yes, no or na: {}", .0.join(", "))]
    Unanswered(Vec<&'static str>),
    #[error("the quote must be a few words copied exactly from the log, for: {}", .0.join(", "))]
    Unproven(Vec<&'static str>),
    #[error("nearly every answer was na")]
    NothingApplied,
}

/// A "no" whose quote is in the session.
#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    pub step: Step,
    /// The session's own words, not the model's copy of them.
    pub quote: String,
    pub advice: Option<String>,
}

/// What is left of an answer once it has been checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    NotApplicable,
    Yes,
    /// A "no" whose quote is not in the session.
    Dropped,
    No(Complaint),
}

/// The rulings on the questions of one call.
#[derive(Debug)]
pub struct Verdict(Vec<(&'static Question, Ruling)>);

impl Verdict {
    /// Reads and checks the reply to `part`.
    pub fn read(reply: &str, part: &Part) -> Result<Self, Fault> {
        let rulings = reply::answers(reply, part)?.into_iter().map(|answer| match answer {
            Answer::Yes => Ruling::Yes,
            Answer::NotApplicable => Ruling::NotApplicable,
            Answer::No { quote, remedy } => match quote::find(&quote, &part.passages) {
                None => Ruling::Dropped,
                Some((step, quote)) => {
                    let advice = redact::quote(&text::excerpt_of(&text::unescape(&remedy), 4 * ADVICE), ADVICE);
                    Ruling::No(Complaint { step, quote, advice: Some(advice).filter(|advice| !advice.is_empty()) })
                }
            },
        });
        let verdict = Self(part.questions.iter().copied().zip(rulings).collect());

        let dropped = verdict.dropped(|_| true);
        if is_enough(slice::from_ref(&verdict)) {
            Ok(verdict)
        } else if dropped.is_empty() {
            Err(Fault::NothingApplied)
        } else {
            Err(Fault::Unproven(dropped))
        }
    }

    /// What to ask again about, if a complaint that would decide the score was dropped.
    pub fn doubt(&self) -> Option<Fault> {
        let ids = self.dropped(|question| question.critical);
        (!ids.is_empty()).then_some(Fault::Unproven(ids))
    }

    /// Restores the dropped complaints that a `second` verdict on the same call proves. Nothing else changes.
    pub fn confirm(&mut self, second: Self) {
        for ((_, ruling), (_, second)) in self.0.iter_mut().zip(second.0) {
            if *ruling == Ruling::Dropped && matches!(second, Ruling::No(_)) {
                *ruling = second;
            }
        }
    }

    fn dropped(&self, matters: impl Fn(&Question) -> bool) -> Vec<&'static str> {
        let dropped = self.0.iter().filter(|(question, ruling)| *ruling == Ruling::Dropped && matters(question));
        dropped.map(|(question, _)| question.id).collect()
    }
}
