//! The groups that a model found, among those that were found without one.

use std::collections::{HashMap, HashSet};

use kasper_core::engines::{Paraphrase, Source};

use super::{Group, Said, Sighting, sessions};
use crate::orders::clauses;

/// A model's group takes in the requests that it overlaps, and yields to a check, which can be verified.
pub(super) fn merge<'a>(groups: &mut Vec<Group<'a>>, paraphrases: &[Paraphrase], said: &[Said<'a>], least: usize) {
    if paraphrases.is_empty() {
        return;
    }
    let by_place: HashMap<_, _> = said.iter().map(|said| (said.sighting().place(), said)).collect();
    for Paraphrase { text, remarks } in paraphrases {
        let cited: Vec<_> = remarks.iter().filter_map(|(session, step)| by_place.get(&(&**session, *step))).collect();
        let mut own = Group::new(text.clone(), Source::Paraphrase, cited.iter().map(|said| said.sighting()).collect());
        let places: HashSet<_> = own.sightings.iter().map(Sighting::place).collect();
        let overlaps = |other: &Group<'_>| {
            let shared = other.sightings.iter().filter(|sighting| places.contains(&sighting.place())).count();
            2 * shared >= places.len().min(other.sightings.len()).max(1)
        };
        if sessions(&own.sightings) < least
            || groups.iter().any(|other| other.source != Source::Request && overlaps(other))
        {
            continue;
        }
        // A request that nobody called a rule is the person's to adopt.
        own.is_trusted = cited.iter().flat_map(|said| said.clauses()).any(|part| part.is_rule());
        for clause in clauses(text) {
            let pairs = clause.keys().into_iter().filter(|key| !key.is_single());
            let is_said = |key: &_| {
                let mut parts = cited.iter().flat_map(|said| said.clauses());
                parts.any(|part| part.clause.stance == clause.stance && part.clause.keys().contains(key))
            };
            own.signs.extend(pairs.filter(is_said).filter_map(|key| Some(key.sign(clause.stance?))));
        }
        for taken in groups.extract_if(.., |other| overlaps(other)) {
            own.signs.extend(taken.signs);
            own.sightings.extend(taken.sightings);
        }
        groups.push(own);
    }
}
