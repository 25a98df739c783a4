//! Finds corrections in what a person typed, and turns those that recur into lessons. It needs no model, files or clock.

mod corrections;
mod recurrence;

use kasper_core::engines::{
    Correction, Learner, Observer, Relation, Rule, SavedState, Sighting, StateError, Suggestion,
};

/// Kasper's learner.
#[derive(Clone, Copy, Debug, Default)]
pub struct CorrectionLearner;

impl Learner for CorrectionLearner {
    fn version(&self) -> String {
        "learn 1".into()
    }

    fn watch(&self, _: &SavedState) -> Result<Box<dyn Observer<Correction>>, StateError> {
        Ok(Box::new(corrections::Corrections))
    }

    fn suggest(&self, sightings: &[Sighting<'_>], rules: &[Rule], min_sessions: usize) -> Vec<Suggestion> {
        recurrence::suggest(sightings, rules, min_sessions)
    }

    fn compare(&self, text: &str, rule: &Rule) -> Option<Relation> {
        recurrence::compare(text, rule)
    }
}
