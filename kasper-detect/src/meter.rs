//! A session's running totals, of which an episode's cost is the difference.

use kasper_core::{
    engines::Extent,
    session::{Event, EventKind, Step, Tokens},
};
use serde::{Deserialize, Serialize};

/// The totals at one event.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Meter {
    pub step: Step,
    pub events: u64,
    /// The latest time that the log has shown, in milliseconds since the epoch.
    millis: Option<i64>,
    calls: u32,
    tokens: Tokens,
}

impl Meter {
    /// Moves on to `event`, and returns the totals without its own cost.
    pub fn advance(&mut self, event: &Event<'_>) -> Self {
        (self.step, self.events) = (event.step, self.events.wrapping_add(1));
        self.millis = self.millis.max(event.at.map(|at| at.millis()));
        let before = *self;
        match &event.kind {
            EventKind::Call(_) => self.calls = self.calls.wrapping_add(1),
            EventKind::Usage(tokens) => self.tokens += *tokens,
            _ => {}
        }
        before
    }

    pub fn millis_since(&self, earlier: &Self) -> Option<u64> {
        Some(self.millis?.abs_diff(earlier.millis?))
    }

    pub fn since(&self, start: &Self) -> Extent {
        Extent {
            first_step: start.step,
            last_step: self.step,
            calls: self.calls.wrapping_sub(start.calls),
            // Some logs give every record the same time.
            duration_ms: self.millis_since(start).filter(|&millis| millis > 0),
            tokens: Some(self.tokens.saturating_since(start.tokens)).filter(|tokens| tokens.total() > 0),
        }
    }
}
