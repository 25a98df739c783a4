//! The same question goes to a reviewer or an adviser again, with nothing changed since it was answered.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
};

const WINDOW: usize = 16;
const ENOUGH: u32 = 4;

pub(super) const SIGNAL: Signal = Signal {
    kind: "consultation_churn",
    advice: "You keep asking for the same review or opinion without changing anything. Act on an answer that you \
             already have, or gather new evidence before you ask again.",
    lesson: "Act on a review or an opinion before you ask for it again.",
    free_repeats: 2,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let asked =
        history.since_edit(WINDOW).filter(|attempt| attempt.class() == Class::Consult && attempt.same_call(latest));
    Repeats::of(asked, latest, ENOUGH)
}
