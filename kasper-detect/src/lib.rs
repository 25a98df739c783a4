//! Finds loops: places where an agent repeats itself without making progress. It needs no model, files or clock.
//!
//! ```
//! use kasper_detect::{Key, Loop, Observer, Settings, Watcher, session::*};
//!
//! let mut watcher = Watcher::new(Settings { min_relevant_actions: 1, ..Settings::default() }, Key([42; 16]));
//! let mut found = Vec::new();
//! for step in 1..=3 {
//!     let action = Action::Shell { command: "make".into(), cwd: None };
//!     let call = ToolCall { id: "call".into(), name: "bash".into(), input: "make".into(), action };
//!     let result = ToolResult { call: "call".into(), status: Status::Failed, exit_code: None, output: "No".into() };
//!     watcher.observe(&Event::new(step, EventKind::Call(call)));
//!     found = watcher.observe(&Event::new(step, EventKind::Result(result)));
//! }
//! assert!(matches!(&found[..], [Loop::Began(_), Loop::Nudge(nudge)] if nudge.kind == "repeated_failure"));
//! ```
//!
//! A [`Watcher`] follows one session, and [`Sessions`] many. Each call and its result become an *attempt* that holds only
//! keyed fingerprints of redacted text. Each attempt is weighed for progress. After one that made none, the signals count
//! repeats, their points are added up, and the policy decides whether a nudge may go out.

mod episode;
mod history;
mod meter;
mod perceive;
mod policy;
mod progress;
mod sessions;
mod settings;
mod signals;
mod suspicion;
mod tracker;
mod watcher;

pub use kasper_core::{
    Timestamp,
    engines::{
        Confidence, Episode, Extent, Key, Loop, LoopDetector, Nudge, NudgeMode, Observer, SavedState, StateError,
    },
    session,
};

pub use crate::{sessions::Sessions, settings::Settings, suspicion::Sign, watcher::Watcher};

/// Goes up whenever the same events could give other findings, or the saved state has another form.
const VERSION: u32 = 2;

/// Kasper's loop detector, for a runtime that holds engines behind their traits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detector {
    /// Its options.
    pub settings: Settings,
}

impl LoopDetector for Detector {
    fn version(&self) -> String {
        format!("detect {VERSION} {:?}", self.settings.effective())
    }

    fn watch(&self, state: &SavedState, key: Key) -> Result<Box<dyn Observer<Loop>>, StateError> {
        Ok(Box::new(Watcher::resume(self.settings, state, key)?))
    }

    fn lesson(&self, kind: &str) -> Option<String> {
        signals::named(kind).map(|signal| signal.lesson.into())
    }
}
