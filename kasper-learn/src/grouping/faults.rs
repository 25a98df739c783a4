//! What other engines found, and commands that failed before the same fix. Their words are fixed templates.

use std::collections::BTreeMap;

use kasper_core::{
    Fingerprint,
    engines::{Evidence, Record, Recovery, Source},
};

use super::{Group, Sighting};
use crate::vetting::loosens;

pub(super) fn groups<'a>(records: &'a [Record<'a>]) -> Vec<Group<'a>> {
    let mut groups: BTreeMap<Fingerprint, Group<'a>> = BTreeMap::new();
    for record in records {
        for fault in &record.faults {
            let agent = record.agent.filter(|_| fault.is_agents_own);
            let sign = agent.iter().fold(Fingerprint::of(&fault.fix), Fingerprint::and);
            let new = || Group {
                agent,
                is_trusted: true,
                signs: [sign].into(),
                ..Group::new(fault.fix.clone(), fault.source, Vec::new())
            };
            let Evidence { step, at, quote, .. } = &fault.evidence;
            groups.entry(sign).or_insert_with(new).sightings.push(Sighting::new(record, *step, *at, quote));
        }
        for Recovery { step, at, failed, fixed } in &record.notes.recoveries {
            // A failure may be the machine's and pass, so this bans nothing.
            let text = format!("Try `{fixed}` first, since `{failed}` has failed in this project.");
            let quote = format!("`{failed}` failed, and `{fixed}` worked");
            let group =
                groups.entry(Fingerprint::of(&text)).or_insert_with(|| Group::new(text, Source::Recovery, Vec::new()));
            group.sightings.push(Sighting::new(record, *step, *at, quote));
        }
    }
    // A way round a safeguard is no fix.
    groups.into_values().filter(|group| group.source != Source::Recovery || !loosens(&group.text)).collect()
}
