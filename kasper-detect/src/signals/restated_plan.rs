//! The agent says what it has said before, or writes the same to-do list again, and nothing comes of it.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
    progress::Gain,
};

const WINDOW: usize = 32;
/// Fewer words are a figure of speech, such as "Let me check."
const PHRASE_WORDS: u8 = 4;
/// Good work repeats fewer words too, such as "Let me run the tests again." They count only where no call follows.
const PLAN_WORDS: u8 = 12;
const ENOUGH_IN_A_ROW: u32 = 4;

pub(super) const SIGNAL: Signal = Signal {
    kind: "restated_plan",
    advice: "You have stated the same plan several times without getting further. Carry out its next concrete step \
             now, or say what is stopping you.",
    lesson: "State a plan once, then carry out its next step or say what is stopping you.",
    free_repeats: 0,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let restates = |attempt: &Attempt, words| match attempt.class() {
        Class::Plan => attempt.gain == Gain::Stale,
        _ => attempt.restated_words >= words && attempt.gain != Gain::Waiting && attempt.class() != Class::Wait,
    };
    let stalled = history.open(WINDOW).take_while(|attempt| attempt.gain != Gain::Progress);
    let idle = stalled.filter(|attempt| matches!(attempt.class(), Class::Remark | Class::Plan));
    let in_a_row = Repeats::of(idle.filter(|attempt| restates(attempt, PHRASE_WORDS)), latest, ENOUGH_IN_A_ROW);
    Repeats::close_or_scattered(in_a_row, history.open(WINDOW).filter(|attempt| restates(attempt, PLAN_WORDS)), latest)
}
