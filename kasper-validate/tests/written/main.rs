//! Written rules, from prose to verdicts.
#![cfg(test)]

mod branches;
mod commands;
mod companions;
mod constructs;
mod documents;
mod levels;
mod messages;
mod paths;
mod properties;
mod run_first;
mod usage;
mod wordings;

use kasper_core::{
    engines::{Outcome, Rule, Validator},
    script,
};
use kasper_validate::ProseValidator;

fn rules(markdown: &str) -> Vec<Rule> {
    ProseValidator::default().rules("AGENTS.md", &markdown.replace('⏎', "\n"))
}

/// Each line is `prose => checks`, with nothing after the arrow where there must be no check.
#[track_caller]
fn reads(table: &str) {
    let wrong = |line: &str| {
        let (prose, expected) = line.rsplit_once("=>").unwrap();
        let checks: Vec<_> = rules(prose.trim()).into_iter().filter_map(|rule| rule.check).collect();
        let found = checks.iter().map(|check| check.sentence.as_str()).collect::<Vec<_>>().join(" ");
        let reads_back =
            checks.iter().all(|check| ProseValidator::default().check(&check.sentence).as_ref() == Some(check));
        (found != expected.trim() || !reads_back).then(|| format!("{line}\n   got {found} (reads back: {reads_back})"))
    };
    let wrong: Vec<_> = table.trim().lines().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// Each line is `outcomes | steps`, with ` ; ` between the steps of a session in `/srv/shop`.
#[track_caller]
fn judges(markdown: &str, table: &str) {
    judges_by(&rules(markdown), table);
}

#[track_caller]
fn judges_by(rules: &[Rule], table: &str) {
    let checklist = ProseValidator::default().prepare(rules, &[]);
    let wrong = |line: &str| {
        let (expected, steps) = line.split_once('|').unwrap();
        let session = format!("cwd: /srv/shop\n{}", steps.replace(" ; ", "\n"));
        let word = |outcome| match outcome {
            Outcome::Followed => "followed",
            Outcome::Violated => "violated",
            Outcome::Unknown => "unknown",
        };
        let verdicts = script::replay(&session, |state| checklist.watch(state)).unwrap();
        let found = verdicts.into_iter().map(|verdict| word(verdict.outcome)).collect::<Vec<_>>().join(" ");
        (found != expected.trim()).then(|| format!("{line}\n   got {found}"))
    };
    let wrong: Vec<_> = table.lines().filter(|line| !line.trim().is_empty()).filter_map(wrong).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
