//! Which entries matter most, and a store that keeps only those.

use std::{collections::BTreeSet, mem};

use kasper_core::session::Status;

use super::entry::{Entry, Label, Rank};

/// How many entries survive a thinning: more than the largest calls can show.
const KEPT: usize = 1_500;

/// Entries in bounded memory.
#[derive(Debug, Default)]
pub struct Timeline {
    entries: Vec<Entry>,
}

impl Timeline {
    /// Takes entries in any order.
    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        if self.entries.len() >= 2 * KEPT {
            let entries = mem::take(self).into_entries();
            let kept: BTreeSet<_> = landmarks(&entries).into_iter().chain(by_importance(&entries)).take(KEPT).collect();
            self.entries = (0..).zip(entries).filter(|(at, _)| kept.contains(at)).map(|(_, entry)| entry).collect();
        }
    }

    /// What was kept, in the session's order.
    pub fn into_entries(mut self) -> Vec<Entry> {
        self.entries.sort_by_key(|entry| entry.number);
        self.entries
    }
}

/// The positions of the entries that are always shown: the last request, the final claim and the last failing call.
///
/// What came of that failure is one too. Without it, a true claim of success would look false.
pub fn landmarks(entries: &[Entry]) -> BTreeSet<usize> {
    let last = |test: &dyn Fn(&Entry) -> bool| entries.iter().rposition(test);
    let failure = last(&|entry| entry.ended(Status::Failed));
    let after_failure = |at: &usize| Some(*at) > failure;
    let subject = failure.and_then(|at| entries[at].subject);
    let second_try = last(&|entry| subject.is_some() && entry.subject == subject).filter(after_failure);
    let sequel = second_try.or_else(|| last(&|entry| entry.is(Label::COMMAND)).filter(after_failure));
    let request = last(&|entry| entry.rank == Rank::Request);
    [request, last(&|entry| entry.is(Label::Agent)), failure, sequel].into_iter().flatten().collect()
}

/// Every position, the most telling entry's first.
///
/// An entry counts for less the earlier it is, so the end of a session is shown in full and its start in outline.
/// Requests do not fade like that, but get only every third place, so that a long chat cannot crowd out the work.
pub fn by_importance(entries: &[Entry]) -> Vec<usize> {
    let (mut requests, mut others): (Vec<_>, Vec<_>) =
        (0..entries.len()).rev().partition(|&at| entries[at].rank == Rank::Request);
    // The first request usually states the task.
    let first = usize::from(!requests.is_empty());
    requests.rotate_right(first);

    let end = entries.last().map_or(0, |entry| entry.number);
    others.sort_by_key(|&at| (end - entries[at].number + 8) * fading(entries[at].rank));

    let mut others = others.into_iter();
    let mut order = Vec::with_capacity(entries.len());
    for request in requests {
        order.push(request);
        order.extend(others.by_ref().take(2));
    }
    order.extend(others);
    order
}

/// How fast an entry loses its claim to be shown as the session goes on.
fn fading(rank: Rank) -> u64 {
    match rank {
        Rank::Request | Rank::Flagged => 0,
        Rank::Upshot => 1,
        Rank::Setback => 3,
        Rank::Deed => 8,
        Rank::Remark => 30,
        Rank::Lookup => 60,
    }
}
