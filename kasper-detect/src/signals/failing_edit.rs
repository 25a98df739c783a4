//! The edit tool keeps refusing the agent's edits.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
};

const WINDOW: usize = 32;
/// Refusals for one file, with no edit made since the first.
const ENOUGH_IN_A_ROW: u32 = 6;

pub(super) const SIGNAL: Signal = Signal {
    kind: "failing_edit",
    advice: "Your edits keep failing, so the file is probably not as you remember it. Read that part again, copy its \
             current text and indentation exactly, and make one small change, or rewrite the whole block.",
    lesson: "When an edit fails, read that part of the file again and copy its current text exactly before you retry.",
    free_repeats: 1,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let file = |attempt: &Attempt| attempt.question.change.map(|change| change.file);
    let has_failed = |attempt: &&Attempt| attempt.failure().is_some();
    let edits = history.open(WINDOW).filter(|attempt| attempt.class() == Class::Edit);
    let in_a_row = edits.clone().take_while(has_failed).filter(|attempt| file(attempt) == file(latest));
    Repeats::close_or_scattered(Repeats::of(in_a_row, latest, ENOUGH_IN_A_ROW), edits.filter(has_failed), latest)
}
