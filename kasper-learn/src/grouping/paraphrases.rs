//! The groups that a model found, among those that were found without one.

use std::collections::{HashMap, HashSet};

use kasper_core::engines::{Paraphrase, Source};

use super::{Group, Said, Sighting, said::Part, sessions};
use crate::orders::{Stance, clauses, stems};

/// A model's group takes in the requests that it overlaps. It yields to a check, which can be verified, and to a reversal.
pub(super) fn merge<'a>(
    groups: &mut Vec<Group<'a>>,
    paraphrases: &[Paraphrase],
    said: &[Said<'a>],
    parts: &[Part<'a>],
    least: usize,
) {
    if paraphrases.is_empty() {
        return;
    }
    let by_place: HashMap<_, _> = said.iter().map(|said| (said.sighting().place(), said)).collect();
    let mut by_sign: HashMap<_, Vec<_>> = HashMap::new();
    for part in parts {
        part.clause.signs().for_each(|sign| by_sign.entry(sign).or_default().push(part));
    }
    for Paraphrase { text, remarks } in paraphrases {
        let cited: Vec<_> = remarks.iter().filter_map(|(session, step)| by_place.get(&(&**session, *step))).collect();
        let mut own = Group::new(text.clone(), Source::Paraphrase, cited.iter().map(|said| said.sighting()).collect());
        let places: HashSet<_> = own.sightings.iter().map(Sighting::place).collect();
        let is_cited = |part: &&Part<'_>| places.contains(&part.said.sighting().place());
        let overlaps = |other: &Group<'_>| {
            let shared = other.sightings.iter().filter(|sighting| places.contains(&sighting.place())).count();
            2 * shared >= places.len().min(other.sightings.len()).max(1)
        };

        let (latest, mut is_contradicted) = (own.sightings.iter().map(|sighting| sighting.at).max().flatten(), false);
        for clause in clauses(text) {
            let Some(stance) = clause.stance else { continue };
            let reverse = if stance == Stance::For { Stance::Against } else { Stance::For };
            for key in clause.keys().into_iter().filter(|key| !key.is_single()) {
                let taking = |stance| by_sign.get(&key.sign(stance)).into_iter().flatten();
                let is_theme = groups.iter().any(|other| other.signs.contains(&key.sign(reverse)));
                let reverses = |part: &&Part<'_>| part.said.remark.at > latest && (is_theme || part.is_rule());
                is_contradicted |= taking(reverse).any(|part| is_cited(part) || reverses(part));
                own.signs.extend(taking(stance).any(is_cited).then(|| key.sign(stance)));
            }
        }
        let is_checked = groups.iter().any(|other| other.source != Source::Request && overlaps(other));
        if sessions(&own.sightings) < least || is_contradicted || is_checked {
            continue;
        }
        // Unasked, only what someone called a rule, and what enough sessions plainly speak of.
        own.is_trusted = cited.iter().flat_map(|said| said.clauses()).any(|part| part.is_rule());
        for taken in groups.extract_if(.., |other| overlaps(other)) {
            own.signs.extend(taken.signs);
            own.sightings.extend(taken.sightings);
        }
        let terms = stems(text);
        own.sightings
            .iter_mut()
            .for_each(|it| it.is_vouched &= stems(&it.quote).iter().any(|stem| terms.contains(stem)));
        groups.push(own);
    }
}
