//! One error comes back under new arguments, or after each new edit. What succeeds in between does not clear it.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
    progress::Gain,
};

const WINDOW: usize = 32;
const ENOUGH: u32 = 6;

pub(super) const SIGNAL: Signal = Signal {
    kind: "same_error",
    advice: "Different attempts keep ending in the same error, so its cause is something that they share. Stop varying \
             the attempt. Name the assumption behind all of them, and check that directly.",
    lesson: "When different attempts end in the same error, check the assumption that they share before you try \
             another.",
    free_repeats: 1,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let failures = history.open(WINDOW).filter(|attempt| attempt.failure().is_some() && attempt.class() != Class::Edit);
    let alike = |last: &Attempt| {
        // The first time may have been progress, as a new result of the same check.
        let counts = |attempt: &&Attempt| {
            attempt.gain.is_futile() || (attempt.gain == Gain::Progress && attempt.same_call(last))
        };
        Repeats::of(failures.clone().filter(|attempt| attempt.same_result(last)).filter(counts), latest, ENOUGH)
    };
    Repeats::most(failures.clone().filter(|attempt| attempt.gain == Gain::Stale).filter_map(alike))
}
