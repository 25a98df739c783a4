//! Finds corrections and requests in what a person typed, turns those that recur into lessons, and measures what a
//! lesson did. It needs no model, files or clock.
//!
//! ```
//! use kasper_core::engines::{Criteria, Learner, Notes, Record};
//! use kasper_learn::RecurrenceLearner as Kasper;
//!
//! let mut notes = Notes::default();
//! let noted = kasper_core::script::replay("person: No, we use pnpm here, never npm", |state| Kasper.watch(state))?;
//! noted.into_iter().for_each(|note| notes.add(note));
//!
//! let record = |id| Record { session: id, origin: id, agent: None, is_vouched: true, notes: &notes, faults: vec![] };
//! let criteria = Criteria { min_sessions: 2, decay: None, rules: &[], paraphrases: &[] };
//! assert_eq!(Kasper.suggest(&[record("a"), record("b")], &criteria)[0].text, "Use `pnpm`, not `npm`.");
//! # Ok::<(), kasper_core::engines::StateError>(())
//! ```

mod choice;
mod consulting;
mod effect;
mod grouping;
mod meaning;
pub mod noting;
mod orders;
mod vetting;
mod words;

use std::collections::BTreeSet;

use kasper_core::{
    Fingerprint,
    engines::{
        Consultation, Criteria, Effect, Learner, Note, Observer, Paraphrase, Rate, Record, Relation, Rule, SavedState,
        StateError, Suggestion, Unfit,
    },
};

use crate::meaning::Meaning;

/// Kasper's learner.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecurrenceLearner;

impl Learner for RecurrenceLearner {
    fn version(&self) -> String {
        "learn 2".into()
    }

    fn watch(&self, state: &SavedState) -> Result<Box<dyn Observer<Note>>, StateError> {
        Ok(Box::new(noting::Listener::resume(state)?))
    }

    fn suggest(&self, records: &[Record<'_>], criteria: &Criteria<'_>) -> Vec<Suggestion> {
        grouping::suggest(records, criteria)
    }

    fn signs(&self, record: &Record<'_>) -> BTreeSet<Fingerprint> {
        grouping::signs(record)
    }

    fn consultation(&self, records: &[Record<'_>], criteria: &Criteria<'_>, cap: usize) -> Option<Consultation> {
        consulting::question(records, criteria, cap)
    }

    fn paraphrases(&self, asked: &Consultation, reply: &str) -> Option<Vec<Paraphrase>> {
        consulting::paraphrases(asked, reply)
    }

    fn compare<'a>(&self, text: &str, rules: &'a [Rule]) -> Vec<(&'a Rule, Relation)> {
        let lesson = Meaning::of_lesson(text);
        rules.iter().filter_map(|rule| Some((rule, lesson.relation(&Meaning::of_rule(rule))?))).collect()
    }

    fn vet(&self, text: &str, strict: bool) -> Result<(), Unfit> {
        vetting::vet(text, strict)
    }

    fn effect(&self, before: Rate, triggers: Rate, after: Rate) -> Effect {
        effect::effect(before, triggers, after)
    }
}
