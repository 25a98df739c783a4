//! "Run the linter", "`make test` fails": the agent stopped without a check that the person then ran.

use std::collections::BTreeMap;

use kasper_core::{Fingerprint, engines::Source};
use kasper_validate::grammar::Verifier;

use super::{Group, Said, said::Part, sessions};
use crate::{orders::Stance, words::words};

const FAILING: &str = "fail fails failing failed failure failures error errors errored broken broke breaks red \
    complains complaining warnings";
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
        _ => clause.stance.is_none() && words(part.text()).iter().any(|word| word.is(FAILING)),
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

/// One lesson for all the checks that no rule asks for, and one for each that `is_written` already.
pub(super) fn groups<'a>(needs: &[Need<'a>], least: usize, is_written: impl Fn(&str) -> bool) -> Vec<Group<'a>> {
    let mut by_job: BTreeMap<_, Vec<_>> = BTreeMap::new();
    needs.iter().for_each(|need| by_job.entry(&need.verifier.job).or_default().push(need));
    let sightings = |needs: &[&Need<'a>]| needs.iter().map(|need| need.said.sighting()).collect::<Vec<_>>();

    let mut jobs = Vec::new();
    for (job, needs) in by_job {
        let feedback: Vec<_> = needs.iter().copied().filter(|need| need.said.is_feedback()).collect();
        if sessions(&sightings(&feedback)) < least {
            continue;
        }
        let mut by_command: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let exact = needs.iter().filter(|need| need.verifier.command.is_some());
        exact.for_each(|&need| by_command.entry(&need.verifier).or_default().push(need));
        let commonest = by_command.into_iter().map(|(named, own)| (sessions(&sightings(&own)), named)).max();
        let name = commonest.filter(|(count, _)| *count >= least).map_or(job.clone(), |(_, named)| named.to_string());
        jobs.push((name, Fingerprint::of(job), sightings(&needs)));
    }

    let sentence = |names: &[&str]| match names {
        [others @ .., last] if !others.is_empty() => format!("Run {} and {last} before finishing.", others.join(", ")),
        _ => format!("Run {} before finishing.", names.concat()),
    };
    let (written, missing): (Vec<_>, Vec<_>) = jobs.into_iter().partition(|(name, ..)| is_written(&sentence(&[name])));
    let group = |jobs: &[(String, Fingerprint, Vec<_>)]| {
        let text = sentence(&jobs.iter().map(|(name, ..)| &**name).collect::<Vec<_>>());
        let sightings = jobs.iter().flat_map(|(.., sightings)| sightings).cloned().collect();
        Group {
            signs: jobs.iter().map(|(_, sign, _)| *sign).collect(),
            ..Group::new(text, Source::Verification, sightings)
        }
    };
    written.chunks(1).chain([&missing[..]]).map(group).collect()
}
