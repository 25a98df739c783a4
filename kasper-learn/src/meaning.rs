//! What a rule demands, as far as it takes to tell whether another says the same or the reverse.

use kasper_core::{
    Fingerprint,
    engines::{Relation, Rule, Validator},
};
use kasper_validate::{
    ProseValidator,
    grammar::{CommandPattern, Substitution, Verifier},
};

use crate::{
    orders::{Clause, clauses},
    words::wording,
};

pub(crate) struct Meaning {
    wording: Fingerprint,
    /// Its check, as a sentence.
    check: Option<String>,
    /// What to use, and what not to.
    swaps: Vec<(CommandPattern, CommandPattern)>,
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
        Self {
            wording: wording(text),
            swaps: demands.clone().filter(|demand| demand.starts_with("Use ")).chain([text]).flat_map(swaps).collect(),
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
        } else if self.swaps.iter().any(|(wanted, avoided)| rule.swaps.contains(&(avoided.clone(), wanted.clone()))) {
            Some(Relation::Opposite)
        } else if !self.swaps.is_empty() {
            self.swaps.iter().all(|swap| rule.swaps.contains(swap)).then_some(Relation::Same)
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

/// What `text` says to use, each time with one thing that it says not to.
pub(crate) fn swaps(text: &str) -> Vec<(CommandPattern, CommandPattern)> {
    let Some(Substitution { wanted, avoided }) = Substitution::parse(text).map(|said| said.substitution) else {
        return Vec::new();
    };
    avoided.into_iter().map(|avoided| (wanted.clone(), avoided)).collect()
}
