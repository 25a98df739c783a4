//! The shape that serves both live use and replay: one event in, findings out.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::session::Event;

/// Follows one session. The same events always give the same findings.
pub trait Observer<Finding>: Send {
    /// Takes the next event, and returns what it settles. The findings' texts are redacted.
    fn observe(&mut self, event: &Event<'_>) -> Vec<Finding>;

    /// All that is needed to go on later. It is bounded in size, and holds no secret.
    fn save(&self) -> SavedState;
}

/// An observer's state between two runs. The default is that of a session that has not begun.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedState(serde_json::Value);

/// A saved state that its engine cannot use. Read the session again from its start.
#[derive(Debug, thiserror::Error)]
#[error("unusable saved state: {0}")]
pub struct StateError(#[from] serde_json::Error);

impl SavedState {
    /// Saves `state`.
    pub fn of(state: &impl Serialize) -> Self {
        // What JSON cannot hold is saved as its error, which `restore` then refuses.
        Self(serde_json::to_value(state).unwrap_or_else(|error| error.to_string().into()))
    }

    /// The state that was saved, or a fresh one.
    pub fn restore<T: DeserializeOwned + Default>(&self) -> Result<T, StateError> {
        Ok(Option::<T>::deserialize(&self.0)?.unwrap_or_default())
    }
}
