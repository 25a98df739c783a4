//! "Run the linter", "`make test` fails": the agent stopped without a check that the person then ran.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use kasper_core::{Fingerprint, engines::Source};
use kasper_validate::grammar::Verifier;

use super::{Group, Said, said::Part, sessions};
use crate::{
    orders::{Stance, stems},
    words::words,
};

static FAILING: LazyLock<Vec<Fingerprint>> =
    LazyLock::new(|| stems("fail failure error broken broke break red complain warning"));
/// A clause with more terms is about something else as well.
const MAX_TERMS: usize = 8;

/// Someone named a check that should have run.
pub(super) struct Need<'a> {
    said: Said<'a>,
    verifier: Verifier,
}

/// The checks that `parts` call for, and the parts that call for none.
pub(super) fn split<'a>(parts: impl Iterator<Item = Part<'a>>) -> (Vec<Need<'a>>, Vec<Part<'a>>) {
    let (mut needs, mut rest) = (Vec::new(), Vec::new());
    for part in parts {
        match verifiers(&part) {
            named if named.is_empty() => rest.push(part),
            named => needs.extend(named.into_iter().map(|verifier| Need { said: part.said, verifier })),
        }
    }
    (needs, rest)
}

fn verifiers(part: &Part<'_>) -> Vec<Verifier> {
    let Part { clause, said } = part;
    let calls_for = match clause.verb.as_deref() {
        _ if clause.terms.len() > MAX_TERMS || clause.stance == Some(Stance::Against) => false,
        Some("run" | "rerun" | "execute") => true,
        // "Fix the tests", unlike "fix the test's name and its comment".
        Some("fix") => clause.terms.len() <= 4,
        _ => {
            let is_report = || !words(part.text()).iter().any(|word| word.is("if mind ignore"));
            clause.stance.is_none() && FAILING.iter().any(|&stem| clause.has(stem)) && is_report()
        }
    };
    // With the marks that close a quoted command.
    let text = &said.remark.text;
    let start = text[..clause.span.start].trim_end_matches(['`', '"', '\'']).len();
    let end = text.len() - text[clause.span.end..].trim_start_matches(|c: char| !c.is_whitespace()).len();
    if calls_for { Verifier::all_in(&text[start..end]) } else { Vec::new() }
}

pub(super) fn signs<'a>(needs: &'a [Need<'_>]) -> impl Iterator<Item = Fingerprint> + 'a {
    needs.iter().map(|need| Fingerprint::of(&need.verifier.job))
}

/// One lesson for each job, with the command that people name most.
pub(super) fn groups<'a>(needs: &[Need<'a>], least: usize) -> Vec<Group<'a>> {
    let mut by_job: BTreeMap<_, Vec<_>> = BTreeMap::new();
    needs.iter().for_each(|need| by_job.entry(&need.verifier.job).or_default().push(need));
    let group = |(job, needs): (&String, Vec<&Need<'a>>)| {
        let sightings = |is: &dyn Fn(&Need<'_>) -> bool| {
            Vec::from_iter(needs.iter().filter(|need| is(need)).map(|need| need.said.sighting()))
        };
        let commands: BTreeSet<_> =
            needs.iter().map(|need| &need.verifier).filter(|named| named.command.is_some()).collect();
        let commonest =
            commands.into_iter().map(|named| (sessions(&sightings(&|need| need.verifier == *named)), named)).max();
        let name = commonest.filter(|(count, _)| *count >= least).map_or(job.clone(), |(_, named)| named.to_string());
        let group = Group::new(format!("Run {name} before finishing."), Source::Verification, sightings(&|_| true));
        (sessions(&sightings(&|need| need.said.is_feedback())) >= least)
            .then(|| Group { signs: [Fingerprint::of(job)].into(), ..group })
    };
    by_job.into_iter().filter_map(group).collect()
}
