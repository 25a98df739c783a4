//! What a signal has counted.

use crate::{history::Attempt, meter::Meter, perceive::Print};

/// The attempts that a signal has picked.
#[derive(Clone, Copy)]
pub(crate) struct Repeats {
    pub count: u32,
    /// The count as a share of what would be enough with no other signal.
    pub share: f32,
    /// Where the earliest began.
    pub start: Meter,
    /// What the latest has in common with a later loop that is the same one again.
    pub subject: Print,
    /// Whether the latest attempt is among them.
    pub is_current: bool,
}

impl Repeats {
    /// Of `picked`, which come latest first. `enough` of them make a loop by themselves.
    pub fn of<'h>(mut picked: impl Iterator<Item = &'h Attempt>, latest: &Attempt, enough: u32) -> Option<Self> {
        let last = picked.next()?;
        let (count, first) = picked.fold((1, last), |(count, _), attempt| (count + 1, attempt));
        Some(Self {
            count,
            share: count as f32 / enough as f32,
            start: first.start,
            subject: last.error().unwrap_or(last.question.print),
            is_current: std::ptr::eq(last, latest),
        })
    }

    /// The `close` repeats if they are enough, and otherwise the `scattered` ones, which never are.
    pub fn close_or_scattered<'h>(
        close: Option<Self>,
        scattered: impl Iterator<Item = &'h Attempt>,
        latest: &Attempt,
    ) -> Option<Self> {
        close.filter(Self::is_enough).or_else(|| Self::of(scattered, latest, u32::MAX))
    }

    /// The strongest of several groups.
    pub fn most(groups: impl Iterator<Item = Self>) -> Option<Self> {
        groups.max_by_key(|group| (group.is_enough(), group.count, group.is_current))
    }

    pub fn is_enough(&self) -> bool {
        self.is_current && self.share >= 1.0
    }
}
