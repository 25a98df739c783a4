//! The same call fails in the same way, with nothing changed in between. Looking around is no change.

use super::{Repeats, Signal};
use crate::history::{Attempt, History};

const WINDOW: usize = 32;
const ENOUGH: u32 = 3;

pub(super) const SIGNAL: Signal = Signal {
    kind: "repeated_failure",
    advice: "The same call keeps failing in the same way, and nothing has changed between the tries. Do not send it \
             again as it is. Read the error, and fix its cause or take another route.",
    lesson: "When a call fails, read the error and change something before you send it again.",
    free_repeats: 0,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let unchanged = history.open(WINDOW).take_while(|attempt| !attempt.changes());
    let streak = unchanged.filter(|attempt| attempt.same_exchange(latest));
    let retries = history.open(WINDOW).filter(|attempt| attempt.is_retry);
    Repeats::close_or_scattered(Repeats::of(streak, latest, ENOUGH).filter(|_| latest.is_retry), retries, latest)
}
