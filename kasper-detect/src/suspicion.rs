//! Adds the signals' counts up to a score, and names the loop.

use crate::{
    history::History,
    signals::{self, Repeats, Signal},
};

/// The points of a signal that has just become enough by itself: the default threshold.
const ENOUGH: f32 = 8.0;
/// Scattered repeats stay below that, so it takes a second signal to make them a loop.
const MOST_UNLESS_ENOUGH: f32 = 7.0;
/// A signal names a loop only from this many repeats.
const NAMING_REPEATS: u32 = 3;

/// What one signal makes of a session's latest step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sign {
    /// The signal's name.
    pub kind: &'static str,
    /// What it adds to the score.
    pub points: f32,
    /// How many more repeats it counted than ordinary work has.
    excess: u32,
    /// The points that it has whatever its weight, where it would be a loop with no other signal.
    floor: f32,
}

impl Sign {
    /// The points that it would have with another weight.
    pub fn points_at(&self, weight: f32) -> f32 {
        (weight * self.excess as f32).min(MOST_UNLESS_ENOUGH).max(self.floor)
    }
}

/// All signs of a loop at one step.
#[derive(Default)]
pub(crate) struct Suspicion(Vec<(&'static Signal, Repeats, Sign)>);

impl Suspicion {
    /// The signs at the end of `history`. There are none unless the latest attempt lacked progress.
    pub fn of(history: &History) -> Self {
        let Some(latest) = history.back().next() else { return Self::default() };
        let sign = |(signal, weight): (&'static Signal, f32)| {
            let repeats = (signal.count)(latest, history)?;
            let floor = if repeats.is_enough() { ENOUGH * repeats.share } else { 0.0 };
            let sign = Sign {
                kind: signal.kind,
                points: 0.0,
                excess: repeats.count.saturating_sub(signal.free_repeats),
                floor,
            };
            Some((signal, repeats, Sign { points: sign.points_at(weight), ..sign }))
        };
        Self(signals::relevant(latest, history).filter_map(sign).collect())
    }

    pub fn signs(&self) -> impl Iterator<Item = Sign> {
        self.0.iter().map(|(_, _, sign)| *sign)
    }

    pub fn score(&self) -> u32 {
        self.signs().map(|sign| sign.points).sum::<f32>() as u32
    }

    /// The signal that describes the loop: one that is enough, else one that covers half of what the most general counts.
    pub fn lead(&self) -> Option<(&'static Signal, Repeats)> {
        let general = self.0.last()?;
        let least = NAMING_REPEATS.max(general.1.count.div_ceil(2));
        let enough = self.0.iter().find(|(_, repeats, _)| repeats.is_enough());
        let covering = || self.0.iter().find(|(_, repeats, _)| repeats.is_current && repeats.count >= least);
        let (signal, repeats, _) = enough.or_else(covering).unwrap_or(general);
        Some((signal, *repeats))
    }
}
