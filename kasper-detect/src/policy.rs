//! Spaces out nudges, so that Kasper never becomes a loop of its own.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::{Settings, perceive::Print};

/// The nudges that a session has had.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Policy {
    /// Milliseconds into the session.
    now: u64,
    /// When the latest nudges went out.
    sent: VecDeque<u64>,
    loops: VecDeque<Nudged>,
}

/// The nudges about one loop.
#[derive(Serialize, Deserialize)]
struct Nudged {
    subject: Print,
    count: u32,
    last: u64,
}

impl Policy {
    pub fn pass(&mut self, millis: u64) {
        self.now = self.now.saturating_add(millis);
    }

    /// Whether a nudge about the loop round `subject` may go out now. If so, it is counted.
    pub fn admit(&mut self, subject: Print, settings: &Settings) -> bool {
        let now = self.now;
        self.sent.retain(|&sent| now.saturating_sub(sent) < settings.intervention_window_ms);
        let known = self.loops.iter().position(|nudged| nudged.subject == subject);
        let is_spent = |nudged: &Nudged| {
            nudged.count >= settings.max_interventions_per_episode
                || now.saturating_sub(nudged.last) < settings.cooldown_ms
        };
        if self.sent.len() >= settings.max_interventions_per_window || known.is_some_and(|at| is_spent(&self.loops[at]))
        {
            return false;
        }
        let earlier = known.and_then(|at| self.loops.remove(at)).map_or(0, |nudged| nudged.count);
        self.loops.drain(..(self.loops.len() + 1).saturating_sub(settings.max_episodes_per_session));
        self.loops.push_back(Nudged { subject, count: earlier + 1, last: now });
        self.sent.push_back(now);
        true
    }

    /// Forgets the loops of the last request. The session's rate limit stays.
    pub fn start_afresh(&mut self) {
        self.loops.clear();
    }
}
