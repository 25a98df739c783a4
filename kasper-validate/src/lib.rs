//! Turns the prose of a rules file into checks, and holds sessions to them. It needs no model, files or clock.

mod checks;
pub mod grammar;
mod instructions;

use kasper_core::{
    Fingerprint,
    engines::{Check, Observer, Rule, SavedState, StateError, Validator, Verdict},
    redact,
};

use crate::{checks::SubstitutionCheck, grammar::Substitution};

/// The most characters of an instruction that a report repeats.
const MAX_TEXT: usize = 600;

/// Kasper's validator.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProseValidator;

impl Validator for ProseValidator {
    fn version(&self) -> String {
        "validate 1".into()
    }

    fn rules(&self, file: &str, markdown: &str) -> Vec<Rule> {
        let rule = |block: instructions::Block| {
            let check =
                Substitution::parse(&block.text).filter(|said| said.unconditional && !block.limited).and_then(|said| {
                    let spec = serde_json::to_value(&said.substitution).ok()?;
                    Some(Check { sentence: said.substitution.to_string(), spec })
                });
            (check.is_some() || instructions::is_directive(&block.text)).then(|| {
                let text = redact::quote(&block.text, MAX_TEXT);
                Rule { id: Fingerprint::of(&text), file: file.to_owned(), lines: block.lines, text, check }
            })
        };
        instructions::blocks(markdown).into_iter().filter_map(rule).collect()
    }

    fn watch(&self, rules: &[Rule], state: &SavedState) -> Result<Box<dyn Observer<Verdict>>, StateError> {
        Ok(Box::new(SubstitutionCheck::new(rules, state)?))
    }
}
