//! Whether a lesson worked.

use serde::Serialize;

/// Events per chance. A session is one chance, since what happens within it is not independent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rate {
    /// The sessions in which the fault showed.
    pub events: u32,
    /// The sessions in which it could have.
    pub chances: u32,
}

impl Rate {
    /// Counts one more chance.
    pub fn add(&mut self, is_event: bool) {
        self.events += u32::from(is_event);
        self.chances += 1;
    }
}

/// How often a fault showed before a lesson and after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// Before, without the sessions that triggered the lesson.
    pub before: Rate,
    /// While it was in force.
    pub after: Rate,
    /// The least and the most by which the rate has changed, from -1 to 1, once there is a chance on either side.
    pub interval: Option<[f64; 2]>,
    /// What that shows.
    pub conclusion: Conclusion,
}

/// What an [`Effect`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// The interval holds no change.
    TooEarly,
    /// The fault has become rarer.
    Helps,
    /// It has become commoner.
    Worse,
}
