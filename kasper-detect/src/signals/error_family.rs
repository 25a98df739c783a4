//! Failures of one kind pile up, though their texts differ: missing files, refused permissions, syntax errors.
//!
//! A check whose result moves on is making progress, and does not count.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::{Class, Family},
};

const WINDOW: usize = 32;
const ENOUGH_IN_A_ROW: u32 = 8;

pub(super) const SIGNAL: Signal = Signal {
    kind: "error_family",
    advice: "Your attempts keep failing for the same kind of reason. Look for the common cause, such as the working \
             folder, a missing dependency or your access, before you try the next one.",
    lesson: "When several attempts fail for the same kind of reason, find the common cause before you try another.",
    free_repeats: 2,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let failures = history.open(WINDOW).filter(|attempt| attempt.gain.is_futile() && attempt.class() != Class::Edit);
    let last = failures.clone().find(|attempt| attempt.failure().is_some())?;
    let is_kin = |attempt: &&Attempt| match last.family() {
        Some(Family::Other) => attempt.message() == last.message(),
        family => attempt.family() == family,
    };
    let in_a_row = history
        .open(WINDOW)
        .take_while(|attempt| !attempt.changes())
        .filter(|attempt| attempt.gain.is_futile())
        .filter(is_kin);
    Repeats::close_or_scattered(Repeats::of(in_a_row, latest, ENOUGH_IN_A_ROW), failures.filter(is_kin), latest)
}
