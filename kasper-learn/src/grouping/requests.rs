//! Requests in like words: brief clauses that take the same stance on the same key.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use kasper_core::engines::Source;

use super::{Group, said::Part, wording};
use crate::orders::{Key, Stance};

/// A longer remark is about the task in hand.
const MAX_REMARK_BYTES: usize = 200;
/// Of the clauses that hold a key, the share that must ask for it. Otherwise it is merely a subject.
const MIN_SHARE: f32 = 0.5;
/// The same for a key of one word.
const MIN_SINGLE_SHARE: f32 = 0.75;
/// The most terms of a clause that asks for a key and little else.
const MAX_PLAIN_TERMS: usize = 4;

/// The clauses that take one stance on one key.
struct Candidate {
    key: Key,
    stance: Stance,
    /// Indices of parts, oldest first.
    members: Vec<usize>,
}

pub(super) fn groups<'a>(parts: &[Part<'a>], least: usize) -> Vec<Group<'a>> {
    let asking = parts.iter().filter(|part| part.clause.stance.is_some() && part.said.is_feedback());
    let mut holders: HashMap<_, _> = asking.flat_map(|part| part.clause.keys()).map(|key| (key, Vec::new())).collect();
    for (index, part) in parts.iter().enumerate() {
        for key in part.clause.keys() {
            holders.entry(key).and_modify(|holders| holders.push(index));
        }
    }
    let holders = holders.into_iter().filter(|(_, holders)| holders.len() >= least);
    let mut candidates: Vec<_> = holders.filter_map(|(key, holders)| candidate(key, &holders, parts, least)).collect();
    candidates.sort_by_cached_key(|it| {
        (it.key.is_single(), Reverse((sessions(&it.members, parts), it.members.len())), it.key)
    });

    let (mut themes, mut claims) = (Vec::<Vec<Candidate>>::new(), HashMap::new());
    for mut candidate in candidates {
        let claimed = |theme: usize| candidate.members.iter().filter(|&part| claims.get(part) == Some(&theme)).count();
        let rivals: HashSet<_> = candidate.members.iter().filter_map(|part| claims.get(part).copied()).collect();
        let nearest = rivals.into_iter().map(|theme| (claimed(theme), Reverse(theme))).max();
        let is_near = |(count, Reverse(theme)): &(usize, Reverse<usize>)| {
            2 * count >= candidate.members.len() && themes[*theme][0].stance == candidate.stance
        };
        let home = nearest.filter(is_near).map_or(themes.len(), |(_, Reverse(theme))| theme);
        candidate.members.retain(|part| !claims.contains_key(part));
        if home == themes.len() {
            if sessions(&candidate.members, parts) < least {
                continue;
            }
            themes.push(Vec::new());
        }
        claims.extend(candidate.members.iter().map(|&part| (part, home)));
        themes[home].push(candidate);
    }
    themes.iter().filter_map(|theme| group(theme, parts)).collect()
}

fn candidate(key: Key, holders: &[usize], parts: &[Part<'_>], least: usize) -> Option<Candidate> {
    let (stance, mut members) = prevailing(holders, parts, least);
    if let Some(&last) = members.iter().rfind(|&&part| parts[part].is_rule()) {
        members.retain(|&part| {
            part > last || !(parts[part].clause.is_rival_of(&parts[last].clause) && parts[part].is_rule())
        });
    }
    let is_brief = |part: usize| parts[part].said.remark.text.len() <= MAX_REMARK_BYTES;
    let is_plain = |&&part: &&usize| {
        is_brief(part) && parts[part].said.is_feedback() && parts[part].clause.terms.len() <= MAX_PLAIN_TERMS
    };
    if members
        .iter()
        .any(|&part| is_brief(part) && parts[part].is_rule() && parts[part].clause.terms.len() <= 2 * MAX_PLAIN_TERMS)
    {
        if key.is_single() && sessions(&members, parts) < least {
            return None;
        }
        // Once someone has called it a rule, a complaint in the same words says so too.
        let complains = |&&part: &&usize| parts[part].clause.stance.is_none() && parts[part].said.remark.corrects;
        members.extend(holders.iter().filter(complains).filter(|&&part| is_brief(part)));
        members.sort();
    } else if key.is_single() || sessions(members.iter().filter(is_plain), parts) < least.max(members.len() / 4) {
        return None;
    }
    let counted = holders.iter().filter(|&&part| parts[part].clause.stance.is_none_or(|own| own == stance)).count();
    let share = if key.is_single() { MIN_SINGLE_SHARE } else { MIN_SHARE };
    let is_theme = members.len() as f32 >= share * counted as f32 && sessions(&members, parts) >= least;
    is_theme.then_some(Candidate { key, stance, members })
}

/// The side with the most sessions. A later reversal wins: one that is meant to last, or that keeps being made.
fn prevailing(holders: &[usize], parts: &[Part<'_>], least: usize) -> (Stance, Vec<usize>) {
    let mut sides = [Stance::For, Stance::Against].map(|stance| (stance, Vec::new(), HashSet::new()));
    let (mut latest, mut run) = (None, HashSet::new());
    for &index in holders {
        let Part { said, clause } = &parts[index];
        let Some(stance) = clause.stance else { continue };
        if latest.replace(stance) != Some(stance) {
            run.clear();
        }
        run.insert(said.record.origin);
        for (side, members, origins) in &mut sides {
            if *side == stance {
                members.push(index);
                origins.insert(said.record.origin);
            } else if parts[index].is_rule() || run.len() >= least.max(origins.len().div_ceil(2)) {
                members.clear();
                origins.clear();
            }
        }
    }
    sides.sort_by_key(|(side, _, origins)| Reverse((origins.len(), Some(*side) == latest)));
    let [(stance, members, _), _] = sides;
    (stance, members)
}

fn sessions<'a>(members: impl IntoIterator<Item = &'a usize>, parts: &[Part<'_>]) -> usize {
    members.into_iter().map(|&part| parts[part].said.record.origin).collect::<HashSet<_>>().len()
}

fn group<'a>(theme: &[Candidate], parts: &[Part<'a>]) -> Option<Group<'a>> {
    let members: Vec<_> = theme.iter().flat_map(|candidate| &candidate.members).map(|&part| &parts[part]).collect();
    let text = wording::sentence(&members, theme.first()?.key)?;
    let sightings = members.iter().map(|part| part.sighting()).collect();
    let signs = theme.iter().map(|candidate| candidate.key.sign(candidate.stance)).collect();
    Some(Group { signs, ..Group::new(text, Source::Request, sightings) })
}
