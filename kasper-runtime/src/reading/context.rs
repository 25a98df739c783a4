//! The three events on either side of each finding, which are kept because the log may not be.

use std::collections::{BTreeMap, VecDeque};

use kasper_core::{
    redact,
    session::{Event, EventKind, Status, Step},
};
use kasper_report::Excerpt;
use serde::{Deserialize, Serialize};

const AROUND: usize = 3;
/// How many events are remembered. A verdict on a call comes only with its result, some events later.
const REMEMBERED: usize = 16;
const MAX_EXCERPTS: usize = 300;
const EXCERPT_CHARS: usize = 160;
/// Twice what is kept, so that redaction sees a secret whole.
const HEAD_BYTES: usize = 2 * EXCERPT_CHARS;

/// Kept events, by their number in the log.
pub(crate) type Excerpts = BTreeMap<u64, Excerpt>;

/// The latest events. Few are ever kept, so they are redacted only then, or by [`Recent::redact`].
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Recent {
    lines: VecDeque<Line>,
    /// How many more events belong to the last finding.
    owed: usize,
}

#[derive(Default, Serialize, Deserialize)]
struct Line {
    number: u64,
    step: Step,
    is_call: bool,
    text: String,
}

impl Recent {
    pub fn push(&mut self, event: &Event<'_>, kept: &mut Excerpts) {
        let (who, text) = match &event.kind {
            EventKind::Person { text, .. } => ("person", text.head(HEAD_BYTES)),
            EventKind::Agent(text) => ("agent", text.head(HEAD_BYTES)),
            EventKind::Call(call) => (&*call.name, call.subject(HEAD_BYTES)),
            EventKind::Result(result) => (outcome(result.status), result.output.head(HEAD_BYTES)),
            EventKind::Interrupt => ("person", "(interrupts)".into()),
            _ => return,
        };
        let number = self.lines.back().map_or(0, |last| last.number + 1);
        // The oldest line's buffer is used again.
        let mut line = if self.lines.len() < REMEMBERED { None } else { self.lines.pop_front() }.unwrap_or_default();
        line.text.clear();
        line.text.extend([who, ": ", &text]);
        let line = Line { number, step: event.step, is_call: matches!(event.kind, EventKind::Call(_)), ..line };
        if self.owed > 0 {
            self.owed -= 1;
            line.keep(kept);
        }
        self.lines.push_back(line);
    }

    /// Keeps what surrounds `step`.
    pub fn keep_around(&mut self, step: Step, kept: &mut Excerpts) {
        let Some(at) = self.lines.iter().rposition(|line| line.step == step) else { return };
        self.lines.iter().take(at + AROUND + 1).skip(at.saturating_sub(AROUND)).for_each(|line| line.keep(kept));
        self.owed = self.owed.max((at + AROUND + 1).saturating_sub(self.lines.len()));
    }

    /// The call at `step`, if it is recent and the only one there.
    pub fn call_at(&self, step: Step) -> Option<String> {
        let mut calls = self.lines.iter().filter(|line| line.is_call && line.step == step);
        calls.next().filter(|first| calls.all(|other| other.text == first.text)).map(Line::excerpt)
    }

    /// Makes it fit to be stored.
    pub fn redact(&mut self) {
        self.lines.iter_mut().for_each(|line| line.text = line.excerpt());
    }
}

impl Line {
    fn excerpt(&self) -> String {
        redact::quote(&self.text, EXCERPT_CHARS)
    }

    fn keep(&self, kept: &mut Excerpts) {
        if kept.len() < MAX_EXCERPTS {
            kept.entry(self.number).or_insert_with(|| Excerpt { step: self.step, text: self.excerpt() });
        }
    }
}

fn outcome(status: Status) -> &'static str {
    match status {
        Status::Succeeded | Status::Unknown => "result",
        Status::Failed => "failed",
        Status::Stopped => "stopped",
    }
}
