//! Fits entries into a number of characters: first by shortening their texts, then by leaving some out.

use std::collections::{BTreeMap, BTreeSet};

use kasper_core::session::Step;

use super::{
    entry::{Entry, Label, Line, Rank},
    timeline::{by_importance, landmarks},
};
use crate::text;

/// The shares of their limits, in percent, to which texts are shortened in turn.
const SCALES: [usize; 5] = [100, 70, 50, 35, SMALLEST_SCALE];
const SMALLEST_SCALE: usize = 25;

/// No text is scaled to fewer characters than this.
const LEGIBLE: usize = 60;

/// What the landmarks may take however much else there is.
const LANDMARK_ROOM: usize = 1_200;

/// The room that is set aside for each line that marks a gap.
const GAP: usize = "(4294967295 left out)\n".len();

/// Logged text as the model sees it, which is all that it may quote.
#[derive(Clone, Debug)]
pub struct Passage {
    pub step: Step,
    pub text: String,
    /// Whether the agent wrote it, as words or in a call.
    pub by_agent: bool,
}

/// Entries as they are sent.
#[derive(Debug, Default)]
pub struct Shown {
    pub text: String,
    pub passages: Vec<Passage>,
}

impl Shown {
    /// `entry`, with each line's text in at most `limit` of that line.
    fn of(entry: &Entry, limit: impl Fn(&Line) -> usize) -> Self {
        let mut shown = Self::default();
        for line in &entry.lines {
            let Line { step, label, .. } = *line;
            let excerpt = text::cut(&line.text, limit(line));
            if excerpt.is_empty() {
                if !matches!(label, Label::Change(_)) {
                    shown.text += &format!("[{step}] {label}\n");
                }
                continue;
            }
            shown.text += &format!("[{step}] {label}: {}\n", text::escape(&excerpt));
            let by_agent = matches!(label, Label::Agent | Label::Call(_) | Label::Change(_));
            shown.passages.push(Passage { step, text: excerpt.into_owned(), by_agent });
        }
        shown
    }

    fn scaled(entry: &Entry, percent: usize) -> Self {
        Self::of(entry, |line| (line.limit * percent / 100).max(LEGIBLE))
    }

    fn width(&self) -> usize {
        text::width(&self.text)
    }
}

/// The characters that `entries` take when nothing more is cut.
pub fn full_width(entries: &[Entry]) -> usize {
    width(&Vec::from_iter(entries), 100)
}

/// The characters that `entry` takes at its shortest.
pub fn least_width(entry: &Entry) -> usize {
    Shown::scaled(entry, SMALLEST_SCALE).width()
}

/// As much of `entries` as `room` characters hold, with the landmarks always among it.
pub fn fit(entries: &[Entry], room: usize) -> Shown {
    let landmarks = landmarks(entries);
    let others = || (0..entries.len()).filter(|at| !landmarks.contains(at));
    let (requests, work): (Vec<_>, Vec<_>) =
        others().map(|at| &entries[at]).partition(|entry| entry.rank == Rank::Request);

    let spare = room.saturating_sub(width(&requests, 100) + width(&work, 100));
    let landmark_room = spare.max(room / 2).max(room.min(LANDMARK_ROOM));
    let mut selection = text::narrowing(landmark_room)
        .find_map(|chars| Selection::of_landmarks(entries, &landmarks, chars, landmark_room))
        .unwrap_or_else(|| Selection::new(entries));

    // An instruction that is cut out cannot be judged, so requests stay whole while they take only a third.
    let left = room.saturating_sub(selection.width);
    let request_room = left.saturating_sub(width(&work, 100)).max(left / 3);
    let request_scale = largest_scale(&requests, request_room).unwrap_or(SMALLEST_SCALE);
    let work_scale = left.checked_sub(width(&requests, request_scale)).and_then(|room| largest_scale(&work, room));

    // When all fit, going in order opens no gaps that would need room of their own.
    let order = if work_scale.is_some() { others().collect() } else { by_importance(entries) };
    for at in order.into_iter().filter(|at| !landmarks.contains(at)) {
        let entry = &entries[at];
        let scale = if entry.rank == Rank::Request { request_scale } else { work_scale.unwrap_or(SMALLEST_SCALE) };
        selection.add(at, Shown::scaled(entry, scale), room);
    }
    selection.join()
}

fn width(entries: &[&Entry], percent: usize) -> usize {
    entries.iter().map(|entry| Shown::scaled(entry, percent).width()).sum()
}

fn largest_scale(entries: &[&Entry], room: usize) -> Option<usize> {
    SCALES.into_iter().find(|&percent| width(entries, percent) <= room)
}

/// The entries that have been chosen so far.
struct Selection<'a> {
    entries: &'a [Entry],
    /// By [`Entry::number`].
    chosen: BTreeMap<u64, Shown>,
    /// The numbers just before the first entry and just after the last.
    bounds: [u64; 2],
    /// What they take, with the lines that mark the gaps between them.
    width: usize,
}

impl<'a> Selection<'a> {
    fn new(entries: &'a [Entry]) -> Self {
        let number = |entry: Option<&Entry>| entry.map_or(1, |entry| entry.number);
        let bounds = [number(entries.first()) - 1, number(entries.last()) + 1];
        Self { entries, chosen: BTreeMap::new(), bounds, width: GAP }
    }

    /// The landmarks with each text in at most `chars` characters, if all of them then fit into `room`.
    fn of_landmarks(entries: &'a [Entry], landmarks: &BTreeSet<usize>, chars: usize, room: usize) -> Option<Self> {
        // The text of an edit gives way to its path and outcome.
        let limit = |line: &Line| if matches!(line.label, Label::Change(_)) && chars < 2 * LEGIBLE { 0 } else { chars };
        let mut selection = Self::new(entries);
        landmarks.iter().all(|&at| selection.add(at, Shown::of(&entries[at], limit), room)).then_some(selection)
    }

    /// Chooses the entry at `at` if the whole then stays within `room`.
    fn add(&mut self, at: usize, shown: Shown, room: usize) -> bool {
        let number = self.entries[at].number;
        let is_gap = |neighbour: &u64| !self.chosen.contains_key(neighbour) && !self.bounds.contains(neighbour);
        let gaps_beside = [number - 1, number + 1].into_iter().filter(is_gap).count();
        // The gap that held it is replaced by those that remain on either side.
        let width = self.width - GAP + gaps_beside * GAP + shown.width();
        if width <= room {
            self.width = width;
            self.chosen.insert(number, shown);
        }
        width <= room
    }

    fn join(self) -> Shown {
        let mut whole = Shown::default();
        if self.chosen.is_empty() {
            return whole;
        }
        let [mut previous, end] = self.bounds;
        for (number, shown) in self.chosen.into_iter().chain([(end, Shown::default())]) {
            if number > previous + 1 {
                whole.text += &format!("({} left out)\n", number - previous - 1);
            }
            whole.text += &shown.text;
            whole.passages.extend(shown.passages);
            previous = number;
        }
        whole
    }
}
