//! The host keeps rejecting the agent's replies or calls for their form.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::{Class, Family},
};

const WINDOW: usize = 32;
const ENOUGH_IN_A_ROW: u32 = 5;

pub(super) const SIGNAL: Signal = Signal {
    kind: "unparsable_reply",
    advice: "Several of your replies were rejected for their form, so nothing in them ran. Read the rejection, then send \
             one short, simple call in exactly the required format.",
    lesson: "When a reply is rejected for its form, read the rejection and send one simple call in the required \
             format.",
    free_repeats: 1,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let is_rejected =
        |attempt: &&Attempt| attempt.class() == Class::Unparsed || attempt.family() == Some(Family::Malformed);
    let in_a_row = Repeats::of(history.back().take_while(is_rejected), latest, ENOUGH_IN_A_ROW);
    Repeats::close_or_scattered(in_a_row, history.open(WINDOW).filter(is_rejected), latest)
}
