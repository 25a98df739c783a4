//! Edits keep bringing a file back to what it held before. One revert, or one at each of many places, is ordinary work.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Class,
};

const WINDOW: usize = 32;
/// A change, its undoing, the change again, and so on.
const ENOUGH: u32 = 6;

pub(super) const SIGNAL: Signal = Signal {
    kind: "edit_revert",
    advice: "You keep changing the same text back and forth, so neither version is the fix. Work out what each one \
             breaks, and make one change that satisfies both, or ask the user which matters.",
    lesson: "Before you change text back to an earlier version, work out what each version breaks.",
    free_repeats: 2,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    let mut later = latest.question.change?;
    let edits = history.back().take(WINDOW).filter(|attempt| attempt.class() == Class::Edit && attempt.changes());
    let changes = edits.filter_map(|attempt| Some((attempt, attempt.question.change?)));
    // The versions of this one text, the latest first: each edit took up what the one before it had left.
    let mut versions = vec![(latest, later.to)];
    for (attempt, change) in changes.skip(1) {
        let is_previous = match later.from {
            Some(from) => change.to == from,
            None => change.file == later.file && change.from.is_none() && change.to != later.to,
        };
        if is_previous {
            versions.push((attempt, change.to));
            later = change;
        } else if attempt.advances() {
            // A switch that is set and reset around other work.
            break;
        }
    }
    let contents: Vec<_> = versions.iter().map(|(_, content)| *content).chain(later.from).collect();
    let recurs = |content| contents.iter().filter(|&&other| other == content).count() > 1;
    let returns = versions.iter().filter(|(_, content)| recurs(*content)).map(|(attempt, _)| *attempt);
    Repeats::of(returns, latest, ENOUGH).filter(|_| latest.changes())
}
