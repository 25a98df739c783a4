//! Where the latest episode begins and ends. Episodes never overlap, so no cost is counted twice.

use kasper_core::engines::Extent;
use serde::{Deserialize, Serialize};

use crate::{meter::Meter, perceive::Print, signals::Repeats};

/// The latest episode of the current request.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Span {
    /// The error or call that it began with, by which the policy knows a loop that returns.
    pub subject: Print,
    start: Meter,
    end: Meter,
}

impl Span {
    pub fn new(repeats: &Repeats, now: Meter) -> Self {
        Self { subject: repeats.subject, start: repeats.start, end: now }
    }

    /// This episode up to `now`, if `repeats` reach back into it.
    pub fn continued(self, repeats: &Repeats, now: Meter) -> Option<Self> {
        (repeats.start.events <= self.end.events).then_some(Self { end: now, ..self })
    }

    /// Takes in tokens that are logged for its last step, as most logs do only after the step's result.
    pub fn charge(&mut self, now: Meter) -> Option<Extent> {
        (now.step == self.end.step).then(|| {
            self.end = now;
            self.extent()
        })
    }

    pub fn extent(&self) -> Extent {
        self.end.since(&self.start)
    }
}
