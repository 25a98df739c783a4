//! Most recent steps brought nothing new, though no single thing was repeated often.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    progress::Gain,
};

const WINDOW: usize = 24;
const ENOUGH: u32 = 14;

pub(super) const SIGNAL: Signal = Signal {
    kind: "low_progress",
    advice: "Many of your recent steps brought nothing new. Take stock: say what you know and what has failed, then \
             test a different hypothesis. Keep working, and ask the user only if you are blocked.",
    lesson: "When several steps in a row bring nothing new, say what you know and test a different hypothesis.",
    free_repeats: 1,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    Repeats::of(history.open(WINDOW).filter(|attempt| attempt.gain == Gain::Stale), latest, ENOUGH)
}
