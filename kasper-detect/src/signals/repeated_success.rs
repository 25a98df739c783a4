//! A call that succeeds is made again and again, with the same result and nothing new in between.
//!
//! Running a check after each change is no repeat, however often it says "ok".

use super::{Repeats, Signal};
use crate::history::{Attempt, History};

const WINDOW: usize = 20;
const ENOUGH: u32 = 6;

pub(super) const SIGNAL: Signal = Signal {
    kind: "repeated_success",
    advice: "The same call keeps succeeding with the same result, so repeating it tells you nothing. If you expected a \
             change, find out why it has no effect. Otherwise move on to the next step.",
    lesson: "When a call succeeds without the effect that you expected, find out why instead of repeating it.",
    free_repeats: 1,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let unchanged = history.open(WINDOW).take_while(|attempt| attempt.same_exchange(latest) || !attempt.advances());
    let same = unchanged.filter(|attempt| attempt.same_exchange(latest));
    Repeats::of(same, latest, ENOUGH).filter(|_| latest.changes())
}
