//! The same check on a job gives the same answer.
//!
//! Checks with a wait between them get a much larger allowance. Waiting on a process of the agent's own never counts.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
    progress::Gain,
};

const ENOUGH: u32 = 5;
pub(super) const ENOUGH_WITH_WAITS: u32 = 20;

pub(super) const SIGNAL: Signal = Signal {
    kind: "polling",
    advice: "You have checked the same status many times, and it has not changed. Keep the same check, but wait once, \
             for about as long as the job should still need, before you look again. If it is overdue, tell the user.",
    lesson: "When you wait for a job, wait once for about as long as it needs, instead of checking its status \
             again and again.",
    free_repeats: ENOUGH_WITH_WAITS,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let unchanged = history.back().take_while(|attempt| !attempt.same_call(latest) || attempt.same_result(latest));
    let checks = unchanged.clone().filter(|attempt| attempt.same_call(latest));
    let has_waited = |attempt: &Attempt| attempt.after_wait || attempt.class() == Class::Wait;
    let hasty = unchanged.take_while(|attempt| !has_waited(attempt)).filter(|attempt| attempt.same_call(latest));
    let enough = if hasty.count() >= ENOUGH as usize { ENOUGH } else { ENOUGH_WITH_WAITS };
    Repeats::of(checks, latest, enough).filter(|_| latest.gain == Gain::Waiting)
}
