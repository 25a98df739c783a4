//! Groups the lasting corrections that say the same thing.

use std::collections::{BTreeMap, BTreeSet};

use kasper_core::{
    Fingerprint,
    engines::{Evidence, Relation, Rule, Sighting, Suggestion},
    redact,
};
use kasper_validate::grammar::{CommandPattern, Substitution};

/// What to use, and what not to.
type Pair = (CommandPattern, CommandPattern);

pub(crate) fn suggest(sightings: &[Sighting<'_>], rules: &[Rule], min_sessions: usize) -> Vec<Suggestion> {
    let mut lasting: Vec<_> = sightings.iter().filter(|seen| seen.correction.lasting).collect();
    lasting.sort_by_key(|seen| (seen.correction.at, seen.session, seen.correction.step));

    let mut groups: BTreeMap<Pair, Vec<&Sighting<'_>>> = BTreeMap::new();
    for seen in lasting {
        for (wanted, avoided) in pairs(&seen.correction.text) {
            // A later reversal wins.
            groups.remove(&(avoided.clone(), wanted.clone()));
            groups.entry((wanted, avoided)).or_default().push(seen);
        }
    }
    if !groups.is_empty() {
        for written in rules.iter().flat_map(|rule| pairs(&rule.text)) {
            groups.remove(&written);
        }
    }

    let mut suggestions: Vec<_> = groups.into_iter().map(|(pair, group)| suggestion(pair, &group)).collect();
    suggestions.retain(|suggestion| suggestion.sessions >= min_sessions);
    suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.sessions));
    suggestions
}

pub(crate) fn compare(text: &str, rule: &Rule) -> Option<Relation> {
    let (wanted, avoided) = pairs(text).pop()?;
    pairs(&rule.text).into_iter().find_map(|written| match (&written.0, &written.1) {
        pair if pair == (&wanted, &avoided) => Some(Relation::Same),
        pair if pair == (&avoided, &wanted) => Some(Relation::Opposite),
        _ => None,
    })
}

fn pairs(text: &str) -> Vec<Pair> {
    let Some(Substitution { wanted, avoided }) = Substitution::parse(text).map(|said| said.substitution) else {
        return Vec::new();
    };
    avoided.into_iter().map(|avoided| (wanted.clone(), avoided)).collect()
}

/// The lesson's words are rendered from the check, so nothing else that was typed or pasted can reach a rules file.
fn suggestion((wanted, avoided): Pair, group: &[&Sighting<'_>]) -> Suggestion {
    let text = Substitution { wanted, avoided: vec![avoided] }.to_string();
    let evidence = |seen: &&Sighting<'_>| Evidence {
        session: seen.session.to_owned(),
        step: seen.correction.step,
        at: seen.correction.at,
        quote: redact::quote(&seen.correction.text, 240),
    };
    Suggestion {
        id: Fingerprint::of(&text).to_string(),
        text,
        sessions: group.iter().map(|seen| seen.origin).collect::<BTreeSet<_>>().len(),
        evidence: group.iter().map(evidence).collect(),
    }
}
