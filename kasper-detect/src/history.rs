//! What the agent has tried since the last request.

use std::collections::VecDeque;

use kasper_core::session::Step;
use serde::{Deserialize, Serialize};

use crate::{
    meter::Meter,
    perceive::{Answer, Class, Failure, Family, Print, Question},
    progress::Gain,
};

/// One call with its result, or one reply that stood in the place of a call.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub question: Question,
    pub answer: Answer,
    pub gain: Gain,
    /// How many words introduced it, if they had all been said before. Otherwise 0.
    pub restated_words: u8,
    /// Whether the same call had failed in the same way, and nothing had changed since.
    pub is_retry: bool,
    /// Whether the agent waited before it.
    pub after_wait: bool,
    /// Calls that were made with no result between them have the same number.
    pub batch: u32,
    /// The session as it stood just before.
    pub start: Meter,
}

impl Attempt {
    pub fn class(&self) -> Class {
        self.question.class
    }

    pub fn failure(&self) -> Option<Failure> {
        self.answer.failure
    }

    pub fn error(&self) -> Option<Print> {
        self.failure().map(|failure| failure.error)
    }

    pub fn message(&self) -> Option<Print> {
        self.failure().map(|failure| failure.message)
    }

    pub fn family(&self) -> Option<Family> {
        self.failure().map(|failure| failure.family)
    }

    pub fn step(&self) -> Step {
        self.start.step
    }

    /// Whether it may have changed what another call would find.
    pub fn changes(&self) -> bool {
        self.failure().is_none() && matches!(self.class(), Class::Edit | Class::Run)
    }

    /// Whether it did something new that may bear on other calls, even if it then failed.
    pub fn advances(&self) -> bool {
        self.gain == Gain::Progress && matches!(self.class(), Class::Edit | Class::Run)
    }

    pub fn same_call(&self, other: &Self) -> bool {
        self.question.print == other.question.print
    }

    /// Whether both failed with one error, or else brought the same lines.
    pub fn same_result(&self, other: &Self) -> bool {
        match (self.failure(), other.failure()) {
            (Some(own), Some(others)) if self.same_call(other) => own.error == others.error,
            // Another script has other frames.
            (Some(own), Some(others)) => own.message == others.message,
            (None, None) => self.answer.says(&other.answer),
            _ => false,
        }
    }

    pub fn same_exchange(&self, other: &Self) -> bool {
        self.same_call(other) && self.same_result(other)
    }
}

/// The latest attempts.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct History(VecDeque<Attempt>);

impl History {
    /// All attempts, the latest first.
    pub fn back(&self) -> impl Iterator<Item = &Attempt> + Clone {
        self.0.iter().rev()
    }

    /// Those of the latest `window` attempts that later progress has not made good, the latest first.
    pub fn open(&self, window: usize) -> impl Iterator<Item = &Attempt> + Clone {
        self.back().take(window).filter(|attempt| attempt.gain != Gain::Settled)
    }

    /// Those of [`Self::open`] that came after the last edit.
    pub fn since_edit(&self, window: usize) -> impl Iterator<Item = &Attempt> {
        self.open(window).take_while(|attempt| attempt.class() != Class::Edit)
    }

    /// Lets bygones be: the attempts that `is_past` picks count no longer.
    pub fn settle(&mut self, is_past: impl Fn(&Attempt) -> bool) {
        let counting = self.0.iter_mut().filter(|attempt| attempt.gain != Gain::Progress);
        counting.filter(|attempt| is_past(attempt)).for_each(|attempt| attempt.gain = Gain::Settled);
    }

    pub fn push(&mut self, attempt: Attempt, limit: usize) {
        self.0.drain(..(self.0.len() + 1).saturating_sub(limit));
        self.0.push_back(attempt);
    }

    pub fn forget(&mut self, is_gone: impl Fn(&Attempt) -> bool) {
        self.0.retain(|attempt| !is_gone(attempt));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
