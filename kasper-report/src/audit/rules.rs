//! What `audit` says of the written rules.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use kasper_core::{Timestamp, engines::Rule, session::Step};
use serde::{Deserialize, Serialize};

use super::{Audit, SHOWN};
use crate::{
    Findings, Page,
    page::{BAD, FAINT, GOOD, PLAIN},
    words::{clip, count, place},
};

/// How many rules that are no longer in force the terminal shows.
const EARLIER_SHOWN: usize = 2;

/// How one instruction fared.
#[derive(Clone, Debug, Serialize)]
pub struct RuleReport {
    /// The instruction.
    #[serde(flatten)]
    pub rule: Rule,
    /// Whether the project had its check, and no longer does. Its file, lines and text are then those of its day.
    pub earlier: bool,
    /// Chances at which it was kept.
    pub followed: u64,
    /// Chances at which it was broken.
    pub violated: u64,
    /// Chances of which the log does not tell.
    pub unknown: u64,
    /// The number of distinct sessions that broke it.
    pub sessions: usize,
    /// The number of distinct sessions that kept or broke it.
    pub sessions_with_a_chance: usize,
    /// Its first and last chance.
    pub dates: Option<Dates>,
    /// Where it was broken, oldest first.
    pub violations: Vec<Violation>,
}

/// One breach of a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    /// The id of the session or sub-agent in whose log it is.
    pub session: String,
    /// The place in that log.
    pub step: Step,
    /// The record's own time.
    pub at: Option<Timestamp>,
    /// What the agent ran, wrote or said, redacted.
    pub quote: String,
    /// Why that breaks the rule.
    pub reason: String,
}

/// A stretch of time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Dates {
    /// Its first moment.
    pub from: Timestamp,
    /// Its last.
    pub until: Timestamp,
}

impl Dates {
    /// The shortest stretch that holds both.
    pub fn spanning(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter().chain(other).reduce(|a, b| Self { from: a.from.min(b.from), until: a.until.max(b.until) })
    }
}

/// How the rules that a session ran under are known, from the surest way to the least sure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RulesSource {
    /// Its log records them.
    Log,
    /// Kasper saw the files.
    Snapshot,
    /// They were committed.
    Git,
    /// Nothing tells, so today's apply.
    #[default]
    Today,
}

impl Audit {
    /// The rules broken in the most sessions, and then the rest in a line.
    pub(super) fn write_rules(&self, page: &mut Page) {
        let (earlier, current): (Vec<_>, Vec<_>) = self.rules.iter().partition(|report| report.earlier);
        let broken = most_broken(&current);
        page.heading(&format!("Broken rules: {}", broken.len()));
        let lead = self.findings.ranked().into_iter().take(Findings::LEAD);
        let lead: Vec<_> = lead.filter_map(|finding| finding.suggestion.repeats).collect();
        let (above, rest): (Vec<_>, Vec<_>) = broken.into_iter().partition(|report| lead.contains(&report.rule.id));
        if !above.is_empty() {
            page.line(2, FAINT, &format!("Among the findings above: {}.", above.len()));
        }
        rest.iter().take(SHOWN).for_each(|report| report.write(page, self.is_carried(report)));
        page.more(rest.len(), SHOWN);
        let (carried, own): (Vec<_>, Vec<_>) = current.into_iter().partition(|report| self.is_carried(report));
        write_unbroken(page, &own, !earlier.is_empty() || !carried.is_empty());
        self.write_sources(page);

        let earlier = most_broken(&earlier);
        if !earlier.is_empty() {
            page.heading(&format!("Broken rules that have since changed or gone: {}", earlier.len()));
        }
        earlier.iter().take(EARLIER_SHOWN).for_each(|report| report.write(page, false));
        page.more(earlier.len(), EARLIER_SHOWN);
    }

    fn write_sources(&self, page: &mut Page) {
        let mut logs = BTreeMap::<_, usize>::new();
        self.sessions.iter().filter_map(|log| log.rules_from).for_each(|source| *logs.entry(source).or_default() += 1);
        if logs.is_empty() || self.rules.iter().all(|report| report.rule.file.is_none()) {
            return;
        }
        let phrase = |(source, logs): (&RulesSource, &usize)| {
            let logs = count(logs, "log");
            match source {
                RulesSource::Log => format!("{logs} to the rules in the log itself"),
                RulesSource::Snapshot => format!("{logs} to the files as Kasper saw them"),
                RulesSource::Git => format!("{logs} to the files in git at the time"),
                RulesSource::Today => format!("{logs} to today's files, since nothing records the rules of that day"),
            }
        };
        page.line(2, FAINT, &format!("Held {}.", logs.iter().map(phrase).collect::<Vec<_>>().join("; ")));
        let partly = self.sessions.iter().filter(|log| log.some_rules_as_today).count();
        if partly > 0 {
            page.line(
                2,
                FAINT,
                &format!("For {}, untracked files were taken as they are today.", count(partly, "log")),
            );
        }
    }
}

/// Those that were broken, in the most sessions first. Lines that say the same are shown once.
fn most_broken<'a>(reports: &[&'a RuleReport]) -> Vec<&'a RuleReport> {
    let mut seen = BTreeSet::new();
    let is_new = |report: &&'a RuleReport| {
        let RuleReport { rule, followed, violated, .. } = *report;
        seen.insert((rule.check.as_ref().map(|check| &check.sentence), &rule.scope.folder, followed, violated))
    };
    let mut broken: Vec<_> = reports.iter().copied().filter(|report| report.violated > 0).filter(is_new).collect();
    broken.sort_by_key(|report| Reverse((report.sessions, report.violated)));
    broken
}

fn write_unbroken(page: &mut Page, reports: &[&RuleReport], has_others: bool) {
    if reports.iter().all(|report| report.rule.file.is_none()) {
        let files = "Kasper reads AGENTS.md, CLAUDE.md, GEMINI.md and what else your agent loads";
        let none = if has_others { "This project has no written rules today" } else { "No written rules found" };
        return page.line(2, FAINT, &format!("{none}. {files}."));
    }
    let (mut kept, mut untried, mut unchecked) = (0, 0, 0);
    for report in reports.iter().filter(|report| report.violated == 0) {
        match (&report.rule.check, report.followed) {
            (None, _) => unchecked += 1,
            (_, 0) => untried += 1,
            _ => kept += 1,
        }
    }
    let kinds =
        [(kept, "always kept"), (untried, "with no clear chance yet"), (unchecked, "that only a judge can check")];
    let kinds: Vec<_> = kinds.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| format!("{n} {kind}")).collect();
    let rest = if kinds.is_empty() { String::new() } else { format!("Other rules: {}. ", kinds.join(", ")) };
    page.line(2, if kept > 0 { GOOD } else { FAINT }, &format!("{rest}`kasper rules` lists them all."));
}

impl RuleReport {
    fn write(&self, page: &mut Page, is_carried: bool) {
        let Self { rule, followed, violated, unknown, sessions, .. } = self;
        let carried = if is_carried { " (the log's own rule, not this project's)" } else { "" };
        page.line(2, PLAIN, &format!("{}{carried}  {}", rule.origin(), clip(&rule.text, 160)));
        // One sentence may hold several checks.
        if let Some(check) =
            rule.check.as_ref().filter(|check| rule.file.is_some() && !says_the_same(&check.sentence, &rule.text))
        {
            page.line(4, FAINT, &format!("Checked as: {}", clip(&check.sentence, 160)));
        }
        let (chances, all) = (count(followed + violated, "chance"), count(self.sessions_with_a_chance, "session"));
        let dates = self.dates.filter(|_| self.earlier);
        let dates = dates.map(|dates| format!(", {} to {}", dates.from.date(), dates.until.date())).unwrap_or_default();
        let unknown = if *unknown > 0 { format!("; {unknown} more unknown") } else { String::new() };
        page.line(4, BAD, &format!("Broken in {sessions} of {all}, at {violated} of {chances}{dates}{unknown}."));
        if let Some(Violation { session, step, at, quote, reason }) = self.violations.last() {
            page.line(4, FAINT, &format!("{}: {}", place(*at, session, *step), clip(quote, 120)));
            if !reason.is_empty() {
                page.line(4, FAINT, &clip(reason, 200));
            }
        }
    }
}

fn says_the_same(one: &str, other: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    letters(one) == letters(other)
}
