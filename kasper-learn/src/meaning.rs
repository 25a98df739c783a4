//! What a rule demands, as far as it takes to tell whether another says the same or the reverse.

use kasper_core::{
    Fingerprint,
    engines::{Relation, Rule, Validator},
};
use kasper_validate::{ProseValidator, grammar::Verifier};

use crate::{
    choice::Choice,
    orders::{Clause, clauses},
    words::wording,
};

pub(crate) struct Meaning {
    wording: Fingerprint,
    /// Its check, as a sentence.
    check: Option<String>,
    choice: Choice,
    /// What must run before some moment.
    runs: Vec<Verifier>,
    orders: Vec<Clause>,
}

impl Meaning {
    pub fn of_lesson(text: &str) -> Self {
        Self::new(text, ProseValidator::default().check(text).map(|check| check.sentence))
    }

    pub fn of_rule(rule: &Rule) -> Self {
        Self::new(&rule.text, rule.check.as_ref().map(|check| check.sentence.clone()))
    }

    fn new(text: &str, check: Option<String>) -> Self {
        let demands = check.iter().flat_map(|check| check.split_inclusive(". "));
        let needs = demands.clone().filter_map(|demand| Some(demand.strip_prefix("Run ")?.split_once(" before ")?.0));
        let mut choice = Choice::of([text]);
        // The check of a bare "Use X." bans all its rivals, which is more than was said.
        if choice.is_empty() || !choice.avoided.is_empty() {
            choice = Choice::of(demands.clone()).and(choice);
        }
        Self {
            wording: wording(text),
            choice,
            runs: needs.flat_map(Verifier::all_in).collect(),
            orders: clauses(text).into_iter().filter(|clause| clause.stance.is_some()).collect(),
            check,
        }
    }

    /// How `rule` bears on this lesson. In doubt it does not, since that would hide a rule that is missing.
    pub fn relation(&self, rule: &Self) -> Option<Relation> {
        let is_met = |need: &Verifier| {
            rule.runs.iter().any(|run| run == need || (run.job == need.job && need.command.is_none()))
        };
        if self.wording == rule.wording || (self.check.is_some() && self.check == rule.check) {
            Some(Relation::Same)
        } else if !self.choice.is_empty() {
            self.choice.relation(&rule.choice)
        } else if !self.runs.is_empty() {
            self.runs.iter().all(is_met).then_some(Relation::Same)
        } else {
            self.orders_relation(rule)
        }
    }

    /// A rule speaks of an order if it has all its terms, and few others.
    fn orders_relation(&self, rule: &Self) -> Option<Relation> {
        let [own] = &self.orders[..] else { return None };
        let says_it = |other: &&Clause| own.terms.len() > 1 && own.terms.iter().all(|term| other.has(term.stem));
        let other = rule.orders.iter().filter(says_it).min_by_key(|other| other.terms.len())?;
        match other.stance == own.stance {
            true => (other.terms.len() <= 2 * own.terms.len()).then_some(Relation::Same),
            false => (other.terms.len() == own.terms.len()).then_some(Relation::Opposite),
        }
    }
}
