//! Replays the JSONL form, in which a message is written again each time that it changes.
//!
//! Any later line may change any earlier message, so events wait for the end and the log is never resumed.
//!
//! Removals (`$rewindTo`, `$patch`, and what a `$set.messages` leaves out) are not applied. They say what the model
//! will see next, and Gemini also writes them when it merely tidies its history. The work was done and paid for, and
//! a correction stays a correction after its turn is undone.

use std::collections::HashMap;

use kasper_core::{engines::SavedState, session::Step};

use super::{header, messages};
use crate::{json::Object, read::LineReader, translate::Events};

#[derive(Default)]
pub(super) struct Journal {
    /// In the order in which they first appeared.
    messages: Vec<Version>,
    index_of_id: HashMap<String, usize>,
}

/// The latest version of a message.
struct Version {
    json: String,
    step: Step,
    has_calls: bool,
}

impl LineReader for Journal {
    fn line(&mut self, line: &str, events: &mut Events<'_>) -> Option<()> {
        let record = Object::parse(line)?;
        if record["id"].exists() {
            self.keep(line, &record, events.step, false);
        } else if record["$set"].exists() {
            self.set(&record["$set"].object(), events);
        } else if record["sessionId"].exists() {
            self.set(&record, events);
        } else if !record.first(&["$patch", "$rewindTo"]).exists() {
            events.unknown();
        }
        Some(())
    }

    fn end(&mut self, events: &mut Events<'_>) {
        for version in self.messages.drain(..) {
            events.begin(version.step);
            messages::read(&Object::parse(&version.json).unwrap_or_default(), events);
        }
    }

    fn save(&self) -> Option<SavedState> {
        None
    }
}

impl Journal {
    fn set(&mut self, fields: &Object<'_>, events: &mut Events<'_>) {
        header(fields, events.info());
        for message in fields["messages"].items() {
            self.keep(message.raw(), &message.object(), events.step, true);
        }
    }

    fn keep(&mut self, json: &str, message: &Object<'_>, step: Step, is_snapshot: bool) {
        let version = Version { json: json.to_owned(), step, has_calls: message["toolCalls"].exists() };
        let next = self.messages.len();
        let index = message["id"].owned().map_or(next, |id| *self.index_of_id.entry(id).or_insert(next));
        match self.messages.get_mut(index) {
            None => self.messages.push(version),
            // A snapshot may hold the model's view of a message, which lacks the calls' outcomes.
            Some(known) if is_snapshot && known.has_calls && !version.has_calls => {}
            Some(known) if is_snapshot => *known = Version { step: known.step, ..version },
            Some(known) => *known = version,
        }
    }
}
