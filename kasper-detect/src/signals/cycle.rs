//! Two to five calls come round in the same order, with the same results.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
};

const LONGEST: usize = 5;
const ENOUGH_LAPS: u32 = 3;

pub(super) const SIGNAL: Signal = Signal {
    kind: "cycle",
    advice: "You have gone through the same few steps several times, with the same results. Another lap will end the \
             same way. Say what those results rule out, and take a step that you have not tried.",
    lesson: "When the same few steps give the same results twice, say what that rules out and take a step that \
             you have not tried.",
    free_repeats: 1,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let calls =
        history.back().filter(|attempt| !matches!(attempt.class(), Class::Plan | Class::Remark | Class::Unparsed));
    let laps = |length: usize| {
        let repeated = calls.clone().zip(calls.clone().skip(length)).take_while(|(now, then)| now.same_exchange(then));
        1 + repeated.count() / length
    };
    let is_varied = |length: &usize| calls.clone().take(*length).any(|attempt| !attempt.same_call(latest));
    let (length, laps) =
        (2..=LONGEST).rev().filter(is_varied).map(|length| (length, laps(length))).max_by_key(|found| found.1)?;
    let cycle = Repeats::of(calls.take(length * laps), latest, ENOUGH_LAPS * length as u32)?;
    (laps > 1).then_some(Repeats { count: laps as u32, ..cycle })
}
