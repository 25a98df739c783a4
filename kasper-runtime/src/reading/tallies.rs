//! How each rule fared in each log, and in all of them together.

use std::collections::{BTreeMap, BTreeSet};

use kasper_core::{
    Fingerprint, Timestamp,
    engines::{Outcome, Rule},
    session::Step,
};
use kasper_report::{Dates, RuleReport, Violation};
use serde::{Deserialize, Serialize};

use super::{Digest, Reading, Session, shared_rule::SharedRule, verdicts::Ruling};
use crate::rulebook::{Rulebook, check_id};

/// The most violations of one rule that are quoted from one log. All are counted.
const MAX_QUOTES: usize = 200;

/// How one rule fared in one log, and in those of its sub-agents.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tally {
    /// As it was worded then. It outlives both the log and the file.
    pub rule: SharedRule,
    /// The only agents that it binds, if it is from a prompt.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    agents: BTreeSet<String>,
    followed: u64,
    violated: u64,
    unknown: u64,
    dates: Option<Dates>,
    pub violations: Vec<Breach>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Breach {
    /// The id of the sub-agent in whose log the step is.
    pub delegate: Option<String>,
    pub step: Step,
    at: Option<Timestamp>,
    quote: String,
    reason: String,
}

/// Counts `ruling`, and says whether it was quoted.
pub(super) fn count(tallies: &mut BTreeMap<Fingerprint, Tally>, ruling: Ruling) -> bool {
    let Ruling { bound, verdict, delegate } = ruling;
    let tally = tallies.entry(verdict.rule).or_insert_with(|| Tally {
        rule: SharedRule::of(&bound.rule),
        agents: bound.audience.agents.clone(),
        followed: 0,
        violated: 0,
        unknown: 0,
        dates: None,
        violations: Vec::new(),
    });
    tally.dates = Dates::spanning(tally.dates, verdict.at.map(|at| Dates { from: at, until: at }));
    match verdict.outcome {
        Outcome::Followed => tally.followed += 1,
        Outcome::Unknown => tally.unknown += 1,
        Outcome::Violated => tally.violated += 1,
    }
    let is_quoted = verdict.outcome == Outcome::Violated && tally.violations.len() < MAX_QUOTES;
    if is_quoted {
        let (delegate, step, at) = (delegate.map(|(_, id)| id), verdict.step, verdict.at);
        tally.violations.push(Breach { delegate, step, at, quote: verdict.quote, reason: verdict.reason });
    }
    is_quoted
}

/// Whether a rule for `agents` counts in a log. One that was heard with its parent adds only its own prompt.
pub(super) fn binds(agents: &BTreeSet<String>, digest: &Digest, heard_with_parent: bool) -> bool {
    match agents.is_empty() {
        true => !heard_with_parent,
        false => agents.iter().any(|agent| agent.eq_ignore_ascii_case(digest.agent())),
    }
}

impl Reading {
    /// How each of today's rules fared. `rulebook` is the one that these logs were read under.
    pub(crate) fn rule_reports(&self, rulebook: &Rulebook) -> Vec<RuleReport> {
        let mut reports = self.all_rule_reports(rulebook);
        reports.truncate(rulebook.rules.len());
        reports
    }

    /// The same, followed by the checks that are no longer in force, each in its last wording.
    pub(crate) fn all_rule_reports(&self, rulebook: &Rulebook) -> Vec<RuleReport> {
        let checks: Vec<_> = rulebook.rules.iter().map(check_id).collect();
        let (mut todays, mut earlier) = (vec![Vec::new(); checks.len()], BTreeMap::<_, Vec<_>>::new());
        for (session, tally) in self.tallies() {
            let check = check_id(&tally.rule);
            let lines = todays_lines(rulebook, &checks, check, session, tally);
            lines.iter().for_each(|&line| todays[line].push((session, tally)));
            if lines.is_empty() {
                earlier.entry(check).or_default().push((session, tally));
            }
        }
        let earlier = earlier.into_values().filter_map(|tallies| {
            let (_, latest) = tallies.iter().max_by_key(|(_, tally)| tally.dates.map(|dates| dates.until))?;
            Some(RuleReport { earlier: true, ..report(&latest.rule, &tallies) })
        });
        let mut earlier: Vec<_> = earlier.collect();
        earlier.sort_by_key(|report| (report.rule.file.clone(), report.rule.lines));
        rulebook.rules.iter().zip(todays).map(|(rule, tallies)| report(rule, &tallies)).chain(earlier).collect()
    }

    /// The rules that were broken in the log of `session` itself, and where.
    pub(crate) fn breaches_in<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = (&'a Rule, Vec<Step>)> {
        self.tallies().into_iter().filter(|(holder, _)| holder.origin == session.origin).map(|(holder, tally)| {
            let is_here = |breach: &&Breach| match &breach.delegate {
                Some(id) => *id == session.digest.info.id,
                None => holder.key == session.key,
            };
            (&*tally.rule, tally.violations.iter().filter(is_here).map(|breach| breach.step).collect())
        })
    }

    /// Every tally that counts.
    fn tallies(&self) -> Vec<(&Session, &Tally)> {
        let heard = self.heard_with_parents();
        let all =
            self.work().flat_map(|session| session.digest.found.tallies.values().map(move |tally| (session, tally)));
        all.filter(|(session, tally)| binds(&tally.agents, &session.digest, heard.contains(&session.key))).collect()
    }
}

/// Which of today's rules `tally` counts towards: those with its check, and of them those that the session would get.
fn todays_lines(
    rulebook: &Rulebook,
    checks: &[Option<Fingerprint>],
    check: Option<Fingerprint>,
    session: &Session,
    tally: &Tally,
) -> Vec<usize> {
    let rules = &rulebook.rules;
    let alike = |line: &usize| {
        let agents = &rulebook.audience(&rules[*line]).agents;
        agents.is_empty() == tally.agents.is_empty() && binds(agents, &session.digest, false)
    };
    let mut lines: Vec<_> = (0..rules.len()).filter(|&line| checks[line] == check).filter(alike).collect();
    if lines.is_empty() {
        // A log may show the same words under another folder: Codex joins all its files into one.
        lines.extend((0..rules.len()).filter(|&line| rules[line].id == tally.rule.id).find(alike));
    }
    let given = |line: &usize| rulebook.gives(&rules[*line], &session.digest.info.host);
    if lines.iter().any(given) {
        lines.retain(given);
    }
    lines
}

fn report(rule: &Rule, tallies: &[(&Session, &Tally)]) -> RuleReport {
    let sum = |of: fn(&Tally) -> u64| tallies.iter().map(|(_, tally)| of(tally)).sum();
    let sessions = |of: fn(&Tally) -> u64| {
        let with_any = tallies.iter().filter(|(_, tally)| of(tally) > 0);
        with_any.map(|(session, _)| &session.origin).collect::<BTreeSet<_>>().len()
    };
    let mut violations = Vec::new();
    for (session, tally) in tallies {
        violations.extend(tally.violations.iter().map(|breach| Violation {
            session: breach.delegate.as_ref().unwrap_or(&session.digest.info.id).clone(),
            step: breach.step,
            at: breach.at,
            quote: breach.quote.clone(),
            reason: breach.reason.clone(),
        }));
    }
    violations.sort_by_key(|violation| violation.at);
    RuleReport {
        rule: rule.clone(),
        earlier: false,
        followed: sum(|tally| tally.followed),
        violated: sum(|tally| tally.violated),
        unknown: sum(|tally| tally.unknown),
        sessions: sessions(|tally| tally.violated),
        sessions_with_a_chance: sessions(|tally| tally.followed + tally.violated),
        dates: tallies.iter().fold(None, |all, (_, tally)| Dates::spanning(all, tally.dates)),
        violations,
    }
}
