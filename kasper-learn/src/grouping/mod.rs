//! Groups what recurs across sessions into lessons. Each kind of evidence has its file.

mod faults;
mod paraphrases;
mod requests;
mod said;
mod statements;
mod verification;
mod wording;

use std::{
    borrow::Cow,
    cell::LazyCell,
    cmp::Reverse,
    collections::{BTreeSet, HashSet},
};

use kasper_core::{
    Fingerprint, Timestamp,
    engines::{Criteria, Evidence, Record, Relation, Source, Suggestion},
    redact,
    session::Step,
};

pub(crate) use self::said::{Said, said_in};
use crate::{meaning::Meaning, vetting::loosens};

const QUOTE_CHARS: usize = 240;
/// Clauses are read in this many of the latest remarks, which is some years of one team's work.
const MAX_PARSED: usize = 20_000;

/// One place at which something showed.
#[derive(Clone)]
pub(crate) struct Sighting<'a> {
    pub record: &'a Record<'a>,
    pub step: Step,
    pub at: Option<Timestamp>,
    pub quote: Cow<'a, str>,
    /// Whether it counts towards an automatic edit.
    pub is_vouched: bool,
}

/// Sightings of one thing, and the rule that would end them.
struct Group<'a> {
    text: String,
    source: Source,
    agent: Option<&'a str>,
    /// Whether its words are of a kind that may be applied unasked.
    is_trusted: bool,
    signs: BTreeSet<Fingerprint>,
    sightings: Vec<Sighting<'a>>,
}

pub(crate) fn suggest(records: &[Record<'_>], criteria: &Criteria<'_>) -> Vec<Suggestion> {
    let written = LazyCell::new(|| criteria.rules.iter().map(Meaning::of_rule).collect::<Vec<_>>());
    let rule_that_says = |text: &str| {
        let lesson = Meaning::of_lesson(text);
        let same = written.iter().position(|rule| lesson.relation(rule) == Some(Relation::Same));
        same.map(|index| criteria.rules[index].id)
    };
    let (said, least) = (said_in(records, criteria.rules), criteria.min_sessions);
    let mut groups = statements::groups(&said);
    groups.retain(|group| sessions(&group.sightings) >= least);

    let stated: HashSet<_> = groups.iter().flat_map(|group| &group.sightings).map(Sighting::place).collect();
    let open = said[said.len().saturating_sub(MAX_PARSED)..].iter();
    let parsed = open
        .filter(|said| !stated.contains(&said.sighting().place()) && !said.chooses_commands())
        .flat_map(Said::clauses);
    let (checks, requests) = verification::split(parsed);
    groups.extend(verification::groups(&checks, least));
    let checked: Vec<_> = groups.iter().map(|group| Meaning::of_lesson(&group.text)).collect();
    groups.extend(requests::groups(&requests, least).into_iter().filter(|request| {
        let request = LazyCell::new(|| Meaning::of_lesson(&request.text));
        checked.iter().all(|check| request.relation(check) != Some(Relation::Same))
    }));
    paraphrases::merge(&mut groups, criteria.paraphrases, &said, &requests, least);
    groups.extend(faults::groups(records));

    groups.retain(|group| sessions(&group.sightings) >= least);
    let mut suggestions: Vec<_> = (groups.into_iter())
        .map(|group| Suggestion { repeats: rule_that_says(&group.text), ..group.suggestion(criteria) })
        .collect();
    suggestions.sort_by_key(|it| Reverse((it.sessions, it.evidence.len())));
    let mut ids = HashSet::new();
    suggestions.retain(|suggestion| ids.insert(suggestion.id.clone()));
    suggestions
}

pub(crate) fn signs(record: &Record<'_>) -> BTreeSet<Fingerprint> {
    let records = std::slice::from_ref(record);
    let said = said_in(records, &[]);
    let (checks, requests) = verification::split(said.iter().flat_map(Said::clauses));
    let groups = statements::groups(&said).into_iter().chain(faults::groups(records));
    groups
        .flat_map(|group| group.signs)
        .chain(verification::signs(&checks))
        .chain(requests.iter().flat_map(|part| part.clause.signs()))
        .collect()
}

/// The number of distinct origins.
fn sessions<'a>(sightings: impl IntoIterator<Item = &'a Sighting<'a>>) -> usize {
    sightings.into_iter().map(|sighting| sighting.record.origin).collect::<HashSet<_>>().len()
}

impl<'a> Sighting<'a> {
    fn new(record: &'a Record<'a>, step: Step, at: Option<Timestamp>, quote: impl Into<Cow<'a, str>>) -> Self {
        Self { record, step, at, quote: quote.into(), is_vouched: record.is_vouched }
    }

    fn place(&self) -> (&'a str, Step) {
        (self.record.session, self.step)
    }

    pub fn evidence(&self) -> Evidence {
        let (session, quote) = (self.record.session.to_owned(), redact::quote(&self.quote, QUOTE_CHARS));
        Evidence { session, step: self.step, at: self.at, quote }
    }
}

impl<'a> Group<'a> {
    /// One that is known again by its words alone, and that waits for the person.
    fn new(text: String, source: Source, sightings: Vec<Sighting<'a>>) -> Self {
        Self { signs: [Fingerprint::of(&text)].into(), text, source, agent: None, is_trusted: false, sightings }
    }

    fn suggestion(mut self, criteria: &Criteria<'_>) -> Suggestion {
        self.sightings.sort_by_key(|sighting| (sighting.at, sighting.place()));
        self.sightings.dedup_by_key(|sighting| sighting.place());
        // Evidence lives on for as long as it keeps recurring.
        let mut later = criteria.decay.map(|(now, _)| now);
        let is_live = |sighting: &&Sighting<'_>| match (criteria.decay, sighting.at) {
            (Some((_, decay)), Some(at)) => later.replace(at).is_some_and(|later| later.saturating_since(at) <= decay),
            _ => true,
        };
        let live: Vec<_> = self.sightings.iter().rev().take_while(is_live).collect();
        let vouched = sessions(live.iter().copied().filter(|sighting| sighting.is_vouched));
        let latest = &self.sightings[self.sightings.len().saturating_sub(Suggestion::MAX_EVIDENCE)..];
        Suggestion {
            id: self.agent.iter().fold(Fingerprint::of(&self.text), Fingerprint::and).to_string(),
            automatic: self.is_trusted && vouched >= criteria.min_sessions && !loosens(&self.text),
            faded: sessions(live) < criteria.min_sessions,
            sessions: sessions(&self.sightings),
            evidence: latest.iter().map(Sighting::evidence).collect(),
            repeats: None,
            agent: self.agent.map(str::to_owned),
            source: self.source,
            signs: self.signs,
            text: self.text,
        }
    }
}
