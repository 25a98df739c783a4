//! Whether an attempt brought new information: unseen lines, a different result, fewer failures or a new target.

use serde::{Deserialize, Serialize};

use crate::{
    history::{Attempt, History},
    perceive::{Class, Family},
};

/// What an attempt gained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Gain {
    /// Something new.
    #[default]
    Progress,
    /// Nothing new, but with good reason: it confirmed a change, or waited on a running process.
    Fair,
    /// A check on a job that has not moved on.
    Waiting,
    /// A failure that had not been seen.
    Setback,
    /// A known answer to a question that was put a little differently.
    Echo,
    /// Nothing at all.
    Stale,
    /// It was no progress, but the agent has since got past it.
    Settled,
}

impl Gain {
    /// Whether the attempt was work that got nowhere.
    pub fn is_futile(self) -> bool {
        matches!(self, Self::Setback | Self::Echo | Self::Stale)
    }
}

/// Sets the gain of `attempt`, and settles what it makes good in `history`.
pub(crate) fn weigh(attempt: &mut Attempt, history: &mut History) {
    let previous = history.back().find(|earlier| earlier.same_call(attempt)).copied();
    attempt.gain = gain(attempt, previous.as_ref(), history);
    attempt.is_retry = attempt.failure().is_some()
        && history.back().take_while(|earlier| !earlier.changes()).any(|earlier| earlier.same_exchange(attempt));

    let Some(previous) = previous else { return };
    let has_moved_on = match attempt.failure() {
        None => previous.failure().is_some() || attempt.gain == Gain::Progress,
        Some(_) => attempt.gain == Gain::Progress && has_fewer_failures(attempt, &previous),
    };
    if has_moved_on {
        let had_its_error = |earlier: &Attempt| previous.failure().is_some() && earlier.same_result(&previous);
        history.settle(|earlier| earlier.same_call(attempt) || had_its_error(earlier));
    }
}

/// `previous` is the latest attempt at the same call.
fn gain(attempt: &Attempt, previous: Option<&Attempt>, history: &History) -> Gain {
    let is_known = history.back().any(|earlier| earlier.same_exchange(attempt));
    let has_failed = attempt.failure().is_some();
    match attempt.class() {
        // Two remarks in a row are ordinary, as at the end of one reply and the start of the next.
        Class::Remark if history.back().next().is_none_or(|last| last.class() != Class::Remark) => Gain::Fair,
        Class::Unparsed | Class::Remark => Gain::Stale,
        // Only a process that is gone is not worth waiting for.
        Class::Wait if attempt.family() != Some(Family::NotFound) => Gain::Fair,
        Class::Edit if !has_failed => of_edit(attempt, history),
        Class::Plan if !has_failed => {
            let is_idle = is_known && between(attempt, history).all(|earlier| earlier.gain != Gain::Progress);
            if is_idle { Gain::Stale } else { Gain::Fair }
        }
        _ if attempt.answer.is_opaque => Gain::Progress,
        _ if is_known && is_polling(attempt, history) => Gain::Waiting,
        _ if has_failed => of_failure(attempt, previous, history),
        // Another model words the same view anew each time.
        Class::Consult if previous.is_some() && !has_changed(attempt, history) => Gain::Stale,
        _ if is_known => of_repeat(attempt, history),
        _ if previous.is_some() || attempt.answer.has_news => Gain::Progress,
        _ => of_known_lines(attempt, history),
    }
}

fn has_fewer_failures(attempt: &Attempt, previous: &Attempt) -> bool {
    let count = |attempt: &Attempt| attempt.failure()?.count;
    count(attempt).zip(count(previous)).is_some_and(|(now, before)| now < before)
}

/// The attempts since the same call was last made.
fn between<'h>(attempt: &'h Attempt, history: &'h History) -> impl Iterator<Item = &'h Attempt> {
    history.back().take_while(|earlier| !earlier.same_call(attempt))
}

/// Whether the agent did something new that may bear on `attempt`, since it last made that call.
fn has_changed(attempt: &Attempt, history: &History) -> bool {
    between(attempt, history).any(Attempt::advances)
}

fn is_polling(attempt: &Attempt, history: &History) -> bool {
    let has_waited = attempt.after_wait || between(attempt, history).any(|earlier| earlier.class() == Class::Wait);
    let has_edited = between(attempt, history).chain([attempt]).any(|earlier| earlier.class() == Class::Edit);
    // No wait mends a mistake in the code.
    let may_pass = !matches!(attempt.family(), Some(Family::Syntax | Family::Type));
    !has_edited && may_pass && (attempt.answer.is_unfinished || (has_waited && !has_changed(attempt, history)))
}

fn of_edit(attempt: &Attempt, history: &History) -> Gain {
    let mut made = history.back().filter(|earlier| earlier.changes());
    let replaced = |earlier: &Attempt| earlier.question.change?.from;
    if made.clone().any(|earlier| earlier.same_call(attempt)) {
        Gain::Stale
    } else if attempt.question.change.is_some_and(|change| made.any(|earlier| replaced(earlier) == Some(change.to))) {
        Gain::Echo
    } else {
        Gain::Progress
    }
}

fn of_failure(attempt: &Attempt, previous: Option<&Attempt>, history: &History) -> Gain {
    let is_lookup = attempt.class() == Class::Look && attempt.family() == Some(Family::NotFound);
    if is_lookup && attempt.question.subject.is_new {
        Gain::Progress
    } else if is_lookup && previous.is_none() {
        Gain::Setback
    } else if history.back().any(|earlier| earlier.same_result(attempt)) {
        Gain::Stale
    } else if previous.is_some_and(|previous| has_fewer_failures(attempt, previous)) {
        Gain::Progress
    } else if history.back().any(|earlier| earlier.message() == attempt.message()) {
        Gain::Echo
    } else if previous.is_some() && attempt.class() != Class::Edit {
        Gain::Progress
    } else {
        Gain::Setback
    }
}

/// The same call has succeeded with the same result before.
fn of_repeat(attempt: &Attempt, history: &History) -> Gain {
    match (attempt.class(), has_changed(attempt, history)) {
        (Class::Look, true) => Gain::Echo,
        (_, true) => Gain::Fair,
        (_, false) => Gain::Stale,
    }
}

/// A new call has succeeded, with no line that is new.
fn of_known_lines(attempt: &Attempt, history: &History) -> Gain {
    let Attempt { question, answer, .. } = attempt;
    let is_same = |earlier: &Attempt| earlier.same_result(attempt);
    let is_echo = history.back().take_while(|earlier| earlier.class() != Class::Edit).any(is_same);
    // Another file may hold just what one before it did.
    let is_twin = question.subject.is_new && history.back().any(is_same);
    match attempt.class() {
        _ if question.subject.is_new && (question.fetches || !answer.is_substantial) => Gain::Progress,
        Class::Look if answer.is_substantial && !is_twin => Gain::Stale,
        // A command that prints nothing is run for its effect.
        Class::Run if answer.is_empty => Gain::Progress,
        _ if is_echo => Gain::Echo,
        _ => Gain::Progress,
    }
}
