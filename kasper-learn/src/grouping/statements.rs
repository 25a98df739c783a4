//! Checks that people stated. The words are rendered from the check, so nothing else that was typed reaches a file.

use std::collections::BTreeMap;

use kasper_core::engines::Source;
use kasper_validate::grammar::Substitution;

use super::{Group, Said};
use crate::meaning::swaps;

pub(super) fn groups<'a>(said: &[Said<'a>]) -> Vec<Group<'a>> {
    // Each sentence with the one that would reverse it.
    let mut by_sentence: BTreeMap<&str, (Option<String>, Vec<_>)> = BTreeMap::new();
    for said in said {
        for sentence in &said.remark.states {
            let (reverse, sightings) = by_sentence.entry(sentence).or_insert_with(|| (reverse(sentence), Vec::new()));
            sightings.push(said.sighting());
            if let Some((_, outdated)) = reverse.clone().and_then(|reverse| by_sentence.get_mut(&*reverse)) {
                outdated.clear();
            }
        }
    }
    let group = |(sentence, (_, sightings)): (&str, _)| Group {
        is_trusted: true,
        ..Group::new(sentence.into(), Source::Statement, sightings)
    };
    by_sentence.into_iter().map(group).collect()
}

fn reverse(sentence: &str) -> Option<String> {
    let (wanted, avoided) = swaps(sentence).pop()?;
    Some(Substitution { wanted: avoided, avoided: vec![wanted] }.to_string())
}
