//! Reads and searches no longer show a line that the agent has not seen.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
    progress::Gain,
};

const WINDOW: usize = 20;
/// Fruitless looks with no progress of any kind since the first.
const ENOUGH_IN_A_ROW: u32 = 4;

pub(super) const SIGNAL: Signal = Signal {
    kind: "read_churn",
    advice: "Your recent reads and searches showed nothing that you had not already seen. Act on what you know, or name \
             what is missing and look for it somewhere new.",
    lesson: "Before you read a file or search again, check whether you have seen the answer already.",
    free_repeats: 1,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let is_fruitless = |attempt: &&Attempt| {
        attempt.class() == Class::Look && attempt.gain == Gain::Stale && attempt.failure().is_none()
    };
    let in_a_row = history.open(WINDOW).take_while(|attempt| attempt.gain != Gain::Progress).filter(is_fruitless);
    Repeats::close_or_scattered(
        Repeats::of(in_a_row, latest, ENOUGH_IN_A_ROW),
        history.open(WINDOW).filter(is_fruitless),
        latest,
    )
}
