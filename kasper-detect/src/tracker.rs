//! Pairs calls with their results, and keeps the history of attempts that they make.

use std::collections::VecDeque;

use kasper_core::{
    engines::Key,
    session::{Agent, Harness, Status, Text, ToolCall, ToolResult},
};
use serde::{Deserialize, Serialize};

use crate::{
    history::{Attempt, History},
    meter::Meter,
    perceive::{self, Answer, Class, Family, Memory, Print, Question},
    progress,
};

/// The most calls that may await their results.
const MAX_PENDING: usize = 64;
/// With how many earlier answers a new one is compared by its size.
const RECENT: usize = 8;
/// A silence this long before a call is a wait, though the log shows none.
const WAIT_MILLIS: u64 = 120_000;
/// A check that takes this long to say "not yet" has done the waiting itself.
const BLOCKING_MILLIS: u64 = 20_000;

/// What is known of the work on the current request.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tracker {
    pub history: History,
    memory: Memory,
    pending: VecDeque<Pending>,
    /// How many words the agent's last remark restated. `None` once it has acted on it.
    restated: Option<u8>,
    /// When the last result came.
    last_result: Option<Meter>,
    /// Counts results, and so numbers the batches of calls.
    results: u32,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    id: Print,
    attempt: Attempt,
}

impl Tracker {
    pub fn new(key: Key) -> Self {
        Self {
            history: History::default(),
            memory: Memory::new(key),
            pending: VecDeque::new(),
            restated: None,
            last_result: None,
            results: 0,
        }
    }

    pub fn called(&mut self, call: &ToolCall<'_>, start: Meter) {
        let id = self.memory.print([&*call.id]);
        let question = Question::of(call, &mut self.memory);
        let silence = self.last_result.and_then(|ended| start.millis_since(&ended));
        let after_wait = question.waits || silence.is_some_and(|millis| millis >= WAIT_MILLIS);
        let restated_words = self.restated.take().unwrap_or_default();
        if self.pending.len() >= MAX_PENDING {
            self.pending.pop_front();
        }
        let attempt =
            Attempt { question, restated_words, after_wait, batch: self.results, start, ..Attempt::default() };
        self.pending.push_back(Pending { id, attempt });
    }

    /// The attempt that `result` completes, unless it says nothing about how the agent is getting on.
    pub fn ended(&mut self, result: &ToolResult<'_>, now: Meter) -> Option<Attempt> {
        let id = self.memory.print([&*result.call]);
        let Pending { mut attempt, .. } =
            self.pending.remove(self.pending.iter().rposition(|pending| pending.id == id)?)?;
        self.results = self.results.wrapping_add(1);
        self.last_result = Some(now);
        if result.status == Status::Stopped {
            return None;
        }
        let recent = self.history.back().take(RECENT).map(|earlier| &earlier.answer);
        attempt.answer = Answer::of(result, &attempt.question, recent, &mut self.memory);
        attempt.after_wait |= attempt.answer.is_unfinished && now.millis_since(&attempt.start) >= Some(BLOCKING_MILLIS);
        // Calls that were sent together fail together, and the agent has seen none of it yet.
        let mut batch = self.history.back().take_while(|earlier| earlier.batch == attempt.batch);
        let fails_alike = attempt.failure().is_some()
            && batch.any(|earlier| earlier.family() == attempt.family() && !earlier.same_call(&attempt));
        (!fails_alike && attempt.family() != Some(Family::Cancelled)).then_some(attempt)
    }

    /// A restatement that follows other words, with no call between, is an attempt of its own.
    pub fn said(&mut self, text: &Text<'_, Agent>, start: Meter) -> Option<Attempt> {
        let words = perceive::restated_words(text, &mut self.memory);
        let is_idle = self.restated.replace(words).is_some();
        (words > 0 && is_idle).then(|| without_call(Class::Remark, words, start))
    }

    /// Takes the host's answer to a reply that had no call.
    pub fn rejected(&mut self, text: &Text<'_, Harness>, start: Meter) -> Option<Attempt> {
        let words = self.restated.take().unwrap_or_default();
        perceive::is_rejection(text).then(|| without_call(Class::Unparsed, words, start))
    }

    /// Weighs `attempt`, and adds it to a history of at most `limit`.
    pub fn record(&mut self, mut attempt: Attempt, limit: usize) {
        progress::weigh(&mut attempt, &mut self.history);
        self.history.push(attempt, limit);
    }

    pub fn start_afresh(&mut self) {
        self.history.clear();
        self.memory.forget();
        self.restated = None;
    }

    /// The agent no longer has what it read, so reading it again is no churn. Its failures still count.
    pub fn compacted(&mut self) {
        self.memory.forget();
        self.history.forget(|attempt| attempt.class() == Class::Look && attempt.failure().is_none());
    }
}

fn without_call(class: Class, restated_words: u8, start: Meter) -> Attempt {
    Attempt { question: Question { class, ..Question::default() }, restated_words, start, ..Attempt::default() }
}
