//! Totals over a session's events.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Channel, Event, EventKind, Sink, Status};

/// How often each kind of thing happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Messages that a person sent.
    pub prompts: u64,
    /// Calls that the model made, with or without a result.
    pub tool_calls: u64,
    /// Calls that ended in an error or a non-zero exit.
    pub failed: u64,
    /// Calls that a person refused or cut short.
    pub stopped: u64,
    /// Turns that a person broke off.
    pub interrupts: u64,
    /// Times that the history was summarised.
    pub compactions: u64,
}

impl Sink for Counts {
    fn event(&mut self, event: &Event<'_>) {
        match &event.kind {
            EventKind::Person { channel, .. } if *channel != Channel::Refusal => self.prompts += 1,
            EventKind::Call(_) => self.tool_calls += 1,
            EventKind::Result(result) if result.status == Status::Failed => self.failed += 1,
            EventKind::Result(result) if result.status == Status::Stopped => self.stopped += 1,
            EventKind::Interrupt => self.interrupts += 1,
            EventKind::Compaction => self.compactions += 1,
            _ => {}
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.tool_calls += other.tool_calls;
        self.failed += other.failed;
        self.stopped += other.stopped;
        self.interrupts += other.interrupts;
        self.compactions += other.compactions;
    }
}

/// Tokens, in four amounts that do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Input that no cache held.
    pub input: u64,
    /// Input read from the provider's cache.
    pub cache_read: u64,
    /// Input written to the provider's cache.
    pub cache_write: u64,
    /// Output, reasoning included.
    pub output: u64,
}

impl Tokens {
    /// All four amounts together.
    pub fn total(self) -> u64 {
        [self.cache_read, self.cache_write, self.output].into_iter().fold(self.input, u64::saturating_add)
    }

    /// What a running total has gained since it stood at `earlier`.
    #[must_use]
    pub fn saturating_since(self, earlier: Self) -> Self {
        Self {
            input: self.input.saturating_sub(earlier.input),
            cache_read: self.cache_read.saturating_sub(earlier.cache_read),
            cache_write: self.cache_write.saturating_sub(earlier.cache_write),
            output: self.output.saturating_sub(earlier.output),
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.output = self.output.saturating_add(other.output);
    }
}
