//! The result of `audit`.

mod loops;
mod rules;
mod sessions;

use std::collections::{BTreeMap, BTreeSet};

use kasper_core::Fingerprint;
use serde::Serialize;

pub use self::{
    loops::EpisodeReport,
    rules::{Dates, RuleReport, RulesSource, Violation},
    sessions::{Correction, Excerpt, SessionReport},
};
use crate::{
    Findings, Page, Report,
    page::{FAIR, PLAIN, STRONG},
};

/// How many of each kind of finding the terminal shows.
const SHOWN: usize = 5;

/// All that was found in a set of logs.
#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// The project's root.
    pub project: String,
    /// Whether the logs were named by path, rather than found.
    pub named: bool,
    /// One for each log, a sub-agent's too.
    pub sessions: Vec<SessionReport>,
    /// The number of sessions, counting forks, resumes and sub-agents with their origin.
    pub distinct_sessions: usize,
    /// Files that could not be used.
    pub skipped: Vec<Unread>,
    /// Every instruction found, checkable or not, and then the checks that are no rule of the project today.
    pub rules: Vec<RuleReport>,
    /// The id of each of `rules` that a log carries, and that this project never had.
    pub carried_rules: BTreeSet<Fingerprint>,
    /// What is missing, and what is ignored, from the whole history that was read.
    #[serde(flatten)]
    pub findings: Findings,
}

/// A file that could not be used.
#[derive(Clone, Debug, Serialize)]
pub struct Unread {
    /// The file.
    pub path: String,
    /// Why, and what to do about it.
    pub reason: String,
}

impl Audit {
    /// Whether there is a loop, a breach of one of today's rules, or a missing rule.
    pub fn has_findings(&self) -> bool {
        !self.findings.suggestions.is_empty()
            || self.rules.iter().any(|report| report.violated > 0 && !report.earlier && !self.is_carried(report))
            || self.sessions.iter().any(|session| !session.episodes.is_empty())
    }

    fn is_carried(&self, report: &RuleReport) -> bool {
        self.carried_rules.contains(&report.rule.id)
    }
}

/// The files that could not be used, under each distinct reason once.
pub(crate) fn write_skipped(page: &mut Page, skipped: &[Unread]) {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    skipped.iter().for_each(|file| by_reason.entry(&file.reason).or_default().push(&file.path));
    if !skipped.is_empty() {
        page.heading("Skipped");
    }
    for (reason, paths) in by_reason {
        paths.iter().take(SHOWN).for_each(|path| page.verbatim(2, &path.replace('\n', " "), |_| PLAIN));
        page.more(paths.len(), SHOWN);
        page.item("    Why: ", FAIR, reason);
    }
}

/// What to say when a project has no history.
pub(crate) const NO_SESSIONS: &str = "Run Kasper in a project where you have used a coding agent, or name the logs: \
                                      `kasper audit PATH`. `kasper demo` shows what it finds.";

impl Report for Audit {
    fn write(&self, page: &mut Page) {
        if self.sessions.is_empty() {
            let scope = if self.named { "in what you named".into() } else { format!("for {}", self.project) };
            page.line(0, STRONG, &format!("No sessions found {scope}."));
            write_skipped(page, &self.skipped);
            let formats =
                "Kasper reads logs of opencode, Claude Code, Codex, Gemini CLI, pi, Copilot CLI and Cursor, and ATIF.";
            return page.next(if self.named { formats } else { NO_SESSIONS });
        }
        self.write_summary(page);
        self.findings.write(page, Findings::LEAD);
        self.write_rules(page);
        self.write_loops(page);
        self.write_corrections(page);
        self.write_damage(page);
        write_skipped(page, &self.skipped);
        let nothing =
            "Nothing has recurred often enough to become a rule. `kasper score last 5` has a model judge sessions.";
        page.next(self.findings.next_step().as_deref().unwrap_or(nothing));
    }
}
