//! A service keeps saying that it is down or overloaded, whatever status the tool gave that.
//!
//! After an edit the service may be the agent's own, and the error its own work. Then the count starts again.

use super::{Repeats, Signal};
use crate::{
    history::{Attempt, History},
    perceive::Family,
    progress::Gain,
};

const WINDOW: usize = 8;
const ENOUGH: u32 = 3;

pub(super) const SIGNAL: Signal = Signal {
    kind: "outage",
    advice: "The service that you are calling is down or is limiting requests. Your request is probably fine, so do not \
             rework it. Wait before one more try, do other work meanwhile, and tell the user if it stays down.",
    lesson: "When a service is down or limits requests, wait before one more try, and tell the user if it stays down.",
    free_repeats: ENOUGH,
    count,
};

fn count(latest: &Attempt, history: &History) -> Option<Repeats> {
    // One that waits between its tries is already following the advice.
    let (window, enough) =
        if latest.gain == Gain::Waiting { (usize::MAX, super::polling::ENOUGH_WITH_WAITS) } else { (WINDOW, ENOUGH) };
    Repeats::of(refusals(history, window), latest, enough).filter(|repeats| repeats.is_current)
}

/// Whether the latest attempt is no first refusal since an edit.
pub(super) fn explains(latest: &Attempt, history: &History) -> bool {
    latest.gain.is_futile() && latest.family() == Some(Family::Outage) && refusals(history, WINDOW).nth(1).is_some()
}

fn refusals(history: &History, window: usize) -> impl Iterator<Item = &Attempt> {
    history.since_edit(window).filter(|attempt| attempt.family() == Some(Family::Outage))
}
