//! Lessons, and what the person decided about each.

use kasper_core::{Timestamp, engines::Suggestion};
use serde::{Deserialize, Serialize};

use crate::{Store, StoreError, from_json};

/// A suggestion that has been shown to the person.
#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    /// What the person types to act on it. It never changes.
    pub number: i64,
    /// Its words and evidence, as last shown.
    pub suggestion: Suggestion,
    /// Where it stands.
    pub state: LessonState,
    /// When the person last decided about it.
    pub decided: Option<Timestamp>,
}

/// Where a lesson stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LessonState {
    /// In the list that the person saw last.
    Offered,
    /// In an earlier list, and not in the last.
    Shelved,
    /// Written to a rules file.
    Applied,
    /// Turned down for good.
    Rejected,
    /// Written, and taken out again.
    RolledBack,
}

impl Store {
    /// Every lesson, by number.
    pub fn lessons(&self) -> Result<Vec<Lesson>, StoreError> {
        self.rows("SELECT number, suggestion, state, decided FROM lessons ORDER BY number", &[], |row| {
            let [number, suggestion, state, decided] = row else { return None };
            let decided = decided.integer().map(Timestamp::from_millis);
            Some(Lesson {
                number: number.integer()?,
                suggestion: from_json(suggestion)?,
                state: from_json(state)?,
                decided,
            })
        })
    }

    /// Puts `suggestions` on offer, and with `alone` shelves the rest. New ones get the next numbers; decided ones stay as they are.
    pub fn offer(&self, suggestions: &[Suggestion], alone: bool) -> Result<(), StoreError> {
        let current: Vec<_> = self
            .lessons()?
            .into_iter()
            .filter(|lesson| lesson.state == LessonState::Offered)
            .map(|lesson| lesson.suggestion)
            .collect();
        // With nothing to change, there is no need to wait for the lock.
        if suggestions.iter().all(|new| current.contains(new)) && (!alone || current.len() == suggestions.len()) {
            return Ok(());
        }
        let (offered, shelved) = (self.json(&LessonState::Offered)?, self.json(&LessonState::Shelved)?);
        self.locked(|| {
            if alone {
                self.execute("UPDATE lessons SET state = ? WHERE state = ?", &[shelved, offered.clone()])?;
            }
            suggestions.iter().try_for_each(|suggestion| {
                self.execute(
                    "INSERT INTO lessons (id, suggestion, state) VALUES (?, ?, ?) ON CONFLICT (id)
                     DO UPDATE SET suggestion = excluded.suggestion, state = excluded.state WHERE decided IS NULL",
                    &[suggestion.id.as_str().into(), self.json(suggestion)?, offered.clone()],
                )
            })
        })
    }

    /// Records the person's decision.
    pub fn decide(&self, number: i64, state: LessonState, now: Timestamp) -> Result<(), StoreError> {
        let row = [self.json(&state)?, now.millis().into(), number.into()];
        self.execute("UPDATE lessons SET state = ?, decided = ? WHERE number = ?", &row)
    }
}
