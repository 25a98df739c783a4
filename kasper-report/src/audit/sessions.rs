//! What `audit` says of the logs themselves: what was read, and corrections.

use std::{cmp::Reverse, collections::BTreeMap};

use kasper_core::{
    Timestamp,
    engines::{Nudge, Remark},
    session::{Counts, Role, SessionInfo, Step, Tokens},
};
use serde::{Deserialize, Serialize};

use super::{Audit, EpisodeReport, RulesSource, SHOWN};
use crate::{
    Page,
    page::{FAINT, PLAIN, STRONG},
    words::{clip, count, place},
};

/// What was found in one log.
#[derive(Clone, Debug, Serialize)]
pub struct SessionReport {
    /// The log.
    pub path: String,
    /// What the log says of itself.
    #[serde(flatten)]
    pub info: SessionInfo,
    /// The id that it shares with its forks, resumes and sub-agents.
    pub origin: String,
    /// The start of its first request.
    pub title: String,
    /// The time of its first event.
    pub started: Option<Timestamp>,
    /// The time of its last event.
    pub ended: Option<Timestamp>,
    /// Steps up to this one are copied from another log, and counted there.
    pub inherited_until: Step,
    /// Whether the log is gone, so that these are the findings of its last reading.
    pub frozen: bool,
    /// How the rules that it ran under are known. `None` where a file was imposed on every session.
    pub rules_from: Option<RulesSource>,
    /// Whether files that git does not track were taken as they are today.
    pub some_rules_as_today: bool,
    /// What happened how often.
    pub counts: Counts,
    /// What it cost, where the log tells.
    pub tokens: Tokens,
    /// Lines that could not be parsed.
    pub torn_lines: u32,
    /// Records of a type that Kasper does not know.
    pub unknown_records: u32,
    /// The first of either.
    pub first_bad_step: Option<Step>,
    /// Each point at which a live nudge would have gone out.
    pub loops: Vec<Nudge>,
    /// Each stretch that was spent in a loop.
    pub episodes: Vec<EpisodeReport>,
    /// What the person had to correct.
    pub corrections: Vec<Correction>,
    /// The steps around each finding.
    pub context: Vec<Excerpt>,
}

/// Something that a person typed to set the agent right.
#[derive(Clone, Debug, Serialize)]
pub struct Correction {
    /// Where.
    pub step: Step,
    /// When.
    pub at: Option<Timestamp>,
    /// Their own words, redacted and capped.
    pub text: String,
    /// Whether it would hold in the next session too.
    pub lasting: bool,
}

impl From<Remark> for Correction {
    fn from(Remark { step, at, text, lasting, .. }: Remark) -> Self {
        Self { step, at, text, lasting }
    }
}

/// One event, in one redacted line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    /// Its place in the log.
    pub step: Step,
    /// Who it is from, and how it begins.
    pub text: String,
}

impl Audit {
    pub(super) fn write_summary(&self, page: &mut Page) {
        let (mut totals, mut hosts) = (Counts::default(), BTreeMap::<&str, usize>::new());
        for session in &self.sessions {
            totals += session.counts;
            *hosts.entry(&session.info.host).or_default() += 1;
        }
        let hosts: Vec<_> = hosts.iter().map(|(host, logs)| format!("{host} {logs}")).collect();
        let (logs, hosts) = (count(self.sessions.len(), "log"), hosts.join(", "));
        let read = format!(
            "Read {} in {logs} ({hosts}); skipped {}.",
            count(self.distinct_sessions, "session"),
            count(self.skipped.len(), "file")
        );
        page.line(0, STRONG, &read);

        let (prompts, calls) = (count(totals.prompts, "prompt"), count(totals.tool_calls, "tool call"));
        let interrupts = count(totals.interrupts, "interrupt");
        page.line(
            0,
            PLAIN,
            &format!("{prompts}, {calls} ({} failed, {} stopped), {interrupts}.", totals.failed, totals.stopped),
        );

        let mut note = |kind: &str, is: fn(&&SessionReport) -> bool| match self.sessions.iter().filter(is).count() {
            0 => {}
            number => page.line(0, FAINT, &format!("{kind}: {number}.")),
        };
        note("Sub-agents, counted with their parents", |session| session.info.role == Role::Subagent);
        note("Run by scripts, and no ground for an automatic edit", |session| session.info.role == Role::Headless);
        note("Forks and copies, whose shared steps count once", |session| session.inherited_until > 0);
        note("Logs that are gone, whose findings were kept", |session| session.frozen);
    }

    pub(super) fn write_corrections(&self, page: &mut Page) {
        let corrections = self.latest(|session| &session.corrections, |correction| correction.at);
        page.heading(&format!("Corrections: {}", corrections.len()));
        for (session, correction) in corrections.iter().take(SHOWN) {
            page.line(2, PLAIN, &format!("“{}”", clip(&correction.text, 160)));
            page.line(4, FAINT, &place(correction.at, &session.info.id, correction.step));
        }
        page.more(corrections.len(), SHOWN);
    }

    /// Each session's findings of one kind, the latest first.
    pub(super) fn latest<T>(
        &self,
        of: impl Fn(&SessionReport) -> &Vec<T>,
        at: impl Fn(&T) -> Option<Timestamp>,
    ) -> Vec<(&SessionReport, &T)> {
        let mut all: Vec<_> =
            self.sessions.iter().flat_map(|session| of(session).iter().map(move |found| (session, found))).collect();
        all.sort_by_key(|(_, found)| Reverse(at(found)));
        all
    }

    pub(super) fn write_damage(&self, page: &mut Page) {
        let damaged: Vec<_> =
            self.sessions.iter().filter(|session| session.torn_lines > 0 || session.unknown_records > 0).collect();
        if !damaged.is_empty() {
            page.heading("Read in part");
        }
        for session in damaged.iter().take(SHOWN) {
            let lost = [(session.torn_lines, "torn line"), (session.unknown_records, "unknown record")];
            let lost: Vec<_> =
                lost.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
            let first = session.first_bad_step.map(|step| format!(", from step {step}")).unwrap_or_default();
            page.verbatim(2, &session.path.replace('\n', " "), |_| PLAIN);
            page.line(4, FAINT, &format!("Passed over {}{first}. The rest was read.", lost.join(" and ")));
        }
        page.more(damaged.len(), SHOWN);
    }
}
