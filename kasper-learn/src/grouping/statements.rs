//! Checks that people stated. The words are rendered from the check, so nothing else that was typed reaches a file.

use std::collections::BTreeMap;

use kasper_core::engines::{Relation, Source};

use super::{Group, Said};
use crate::{
    choice::{Choice, job},
    noting::allows,
};

pub(super) fn groups<'a>(said: &[Said<'a>]) -> Vec<Group<'a>> {
    let mut live: BTreeMap<&str, (Choice, Vec<Said<'a>>)> = BTreeMap::new();
    for said in said {
        // A later reversal wins.
        if said.remark.states.is_empty() {
            live.retain(|_, (old, _)| !old.avoided.iter().any(|command| allows(&said.remark.text, command)));
        }
        for sentence in &said.remark.states {
            let (choice, own) = live.entry(sentence).or_insert_with(|| (Choice::of([&**sentence]), Vec::new()));
            own.push(*said);
            let latest = choice.clone();
            live.retain(|other, (old, _)| other == sentence || latest.relation(old) != Some(Relation::Opposite));
        }
    }
    // "Never run `npm`" is said for "Use `pnpm`, not `npm`" too.
    for sentence in Vec::from_iter(live.keys().copied()) {
        let says_it = |(other, (wider, _)): &(&&str, &(Choice, _))| {
            **other != sentence && !wider.wanted.is_empty() && live[sentence].0.relation(wider) == Some(Relation::Same)
        };
        if let Some(wider) = live.iter().find(says_it).map(|(wider, _)| *wider) {
            let narrower = live.remove(sentence).map(|(_, said)| said).unwrap_or_default();
            live.entry(wider).and_modify(|(_, said)| said.extend(narrower));
        }
    }
    let group = |(sentence, (choice, said)): (&str, (Choice, Vec<Said<'a>>))| {
        let mut sightings: Vec<_> = said.iter().map(Said::sighting).collect();
        sightings.iter_mut().zip(&said).for_each(|(sighting, said)| sighting.is_vouched &= said.remark.is_plain);
        Group {
            is_trusted: is_harmless(sentence, &choice),
            ..Group::new(sentence.into(), Source::Statement, sightings)
        }
    };
    live.into_iter().map(group).collect()
}

/// Whether a check only holds the agent back, swaps like for like, or has it verify its work.
fn is_harmless(sentence: &str, choice: &Choice) -> bool {
    let mut commands = sentence.split('`').skip(1).step_by(2);
    match sentence.split(' ').next() {
        _ if !choice.is_empty() => choice.is_harmless(),
        Some("Run") => commands.all(|command| job(command).is_some()),
        Some("Never") => commands.all(|command| job(command).is_none()),
        Some("Commit") => true,
        _ => false,
    }
}
