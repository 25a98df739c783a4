//! Text typed while the agent works.
//!
//! It is logged as an `enqueue` and a later `remove`, as a `queued_command` attachment, or as both. Text that is
//! dequeued instead becomes an ordinary `user` record.

use std::collections::VecDeque;

use kasper_core::{
    Fingerprint, Timestamp,
    session::{Channel, Step},
};
use serde::{Deserialize, Serialize};

use super::prompts::typed;
use crate::translate::{Events, Recent};

/// More waiting texts than this were never going to be delivered.
const LONGEST_QUEUE: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Queue {
    /// These hold text, so the reader is saved only while there are none.
    #[serde(skip)]
    waiting: VecDeque<Waiting>,
    /// Texts that were emitted at their `remove`, and whose attachment may follow.
    removed: Recent<(), 16>,
    /// The identity of the prompt that started this turn.
    pub turn: Option<Fingerprint>,
}

struct Waiting {
    words: String,
    step: Step,
    at: Option<Timestamp>,
    is_emitted: bool,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Takes a `queue-operation`. Notifications share the queue, but some never leave it, so they are left out.
    pub fn apply(&mut self, operation: &str, content: &str, events: &mut Events<'_>) {
        let Some(words) = typed(content) else { return };
        match operation {
            "enqueue" => {
                if self.waiting.len() >= LONGEST_QUEUE {
                    self.waiting.pop_front();
                }
                self.waiting.push_back(Waiting::now(&words, events));
            }
            "remove" => {
                if let Some(text) = self.take(&words).filter(|text| !text.is_emitted && !text.words.is_empty()) {
                    self.removed.note(&text.words, ());
                    text.emit(self.turn, events);
                }
            }
            "dequeue" => drop(self.take(&words)),
            // The person took the texts back to edit them.
            "popAll" => self.waiting.clear(),
            _ => {}
        }
    }

    /// Takes the prompt of a `queued_command` attachment.
    pub fn attached(&mut self, prompt: &str, events: &mut Events<'_>) {
        let Some(words) = typed(prompt) else { return events.notice(prompt.into()) };
        if self.removed.take(&words).is_some() {
            return;
        }
        match self.waiting.iter_mut().find(|text| !text.is_emitted && text.words == words) {
            Some(text) => {
                text.is_emitted = true;
                text.emit(self.turn, events);
            }
            None => Waiting::now(&words, events).emit(self.turn, events),
        }
    }

    /// Removes the waiting text with these `words`, or the oldest if none are given.
    fn take(&mut self, words: &str) -> Option<Waiting> {
        let index = self.waiting.iter().position(|text| words.is_empty() || text.words == words)?;
        self.waiting.remove(index)
    }
}

impl Waiting {
    fn now(words: &str, events: &Events<'_>) -> Self {
        Self { words: words.to_owned(), step: events.step, at: events.at, is_emitted: false }
    }

    /// A fork copies the attachment but not the queue, so the identity comes from what both forms share.
    fn emit(&self, turn: Option<Fingerprint>, events: &mut Events<'_>) {
        (events.step, events.at) = (self.step, self.at);
        events.record = turn.map(|turn| turn.and(&self.words)).or(events.record);
        events.person(&self.words, Channel::MidTurn);
    }
}
