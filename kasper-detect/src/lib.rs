//! Finds loops: places where an agent repeats itself without making progress. It needs no model, files or clock.

mod repeated_failure;

use kasper_core::engines::{Loop, LoopDetector, Observer, SavedState, StateError};

use crate::repeated_failure::RepeatedFailure;

/// Kasper's loop detector.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detector;

impl LoopDetector for Detector {
    fn version(&self) -> String {
        "detect 1".into()
    }

    fn watch(&self, state: &SavedState) -> Result<Box<dyn Observer<Loop>>, StateError> {
        Ok(Box::new(state.restore::<RepeatedFailure>()?))
    }
}
