//! Near-identical calls get the same answer: only a flag, a number or an argument that does not matter has changed.
//!
//! An empty answer about a new subject is information, and does not count.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
};

const WINDOW: usize = 24;
const ENOUGH: u32 = 8;
/// An "ok" or an empty list is the right answer to many questions.
const ENOUGH_IF_SHORT: u32 = 12;

pub(super) const SIGNAL: Signal = Signal {
    kind: "same_answer",
    advice: "Small variations of one call keep returning the same answer. Take that answer as true, and work out what \
             follows from it, instead of asking again.",
    lesson: "When variations of a call return the same answer, take it as true instead of asking again.",
    free_repeats: 3,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let is_echo = |attempt: &&Attempt| {
        matches!(attempt.class(), Class::Run | Class::Look) && attempt.gain.is_futile() && attempt.failure().is_none()
    };
    let enough = if latest.answer.is_substantial { ENOUGH } else { ENOUGH_IF_SHORT };
    Repeats::of(
        history.since_edit(WINDOW).filter(is_echo).filter(|attempt| attempt.same_result(latest)),
        latest,
        enough,
    )
}
