//! The result of `improve`.

use serde::Serialize;

use crate::{
    Findings, Page, Report, Unread,
    audit::{NO_SESSIONS, write_skipped},
    page::{FAIR, PLAIN, STRONG},
    words::{clip, count},
};

/// The lessons on offer.
#[derive(Clone, Debug, Serialize)]
pub struct Improve {
    /// The agent that the list is limited to.
    pub agent: Option<String>,
    /// Every agent that has a session here.
    pub agents: Vec<String>,
    /// How many distinct sessions were read.
    pub sessions_read: usize,
    /// In how many something must recur.
    pub min_sessions: usize,
    /// Files that could not be used.
    pub skipped: Vec<Unread>,
    /// What is missing, and what is ignored.
    #[serde(flatten)]
    pub findings: Findings,
    /// How many of them are given in full.
    #[serde(skip)]
    pub in_full: usize,
    /// The words of those that were left out because they have not recurred lately, best first.
    pub faded: Vec<String>,
    /// The numbers of the applied lessons that are past `improvement_expiry_days`.
    pub inactive: Vec<i64>,
    /// Why a model that was asked did not help.
    pub model_failures: Vec<String>,
    /// Whether nothing was queued or sent.
    pub dry_run: bool,
}

/// A call that is about to be made.
#[derive(Clone, Debug)]
pub struct Consulting {
    /// Who is asked.
    pub model: String,
    /// How many quotes are sent.
    pub quotes: usize,
}

impl Report for Consulting {
    fn write(&self, page: &mut Page) {
        let Self { model, quotes } = self;
        let what = format!("Asking {model} to group and word {} that you typed, in one call", count(quotes, "thing"));
        page.line(
            0,
            PLAIN,
            &format!("{what}. They are redacted, and nothing else is sent. `--offline` asks no model."),
        );
    }
}

impl Report for Improve {
    fn write(&self, page: &mut Page) {
        let of_agent = self.agent.as_ref().map(|agent| format!(" of the agent {agent}")).unwrap_or_default();
        let (read, skipped) = (count(self.sessions_read, "session"), count(self.skipped.len(), "file"));
        page.line(0, STRONG, &format!("Read {read}{of_agent}; skipped {skipped}."));
        self.model_failures.iter().for_each(|why| page.line(0, FAIR, &format!("Grouped without the model. {why}")));
        self.findings.write(page, self.in_full);
        write_skipped(page, &self.skipped);

        let shown = self.findings.ranked().len();
        if let Some(first) = self.faded.first() {
            let (faded, first) = (count(self.faded.len(), "finding"), clip(first, 160));
            page.next(&format!(
                "Not seen lately, and left out: {faded}, led by “{first}” `kasper improve --all` shows them."
            ));
        } else if shown > self.in_full {
            page.next("`kasper improve --all` shows each with its evidence.");
        }
        for number in &self.inactive {
            page.next(&format!(
                "Lesson {number} has long had nothing to govern. `kasper rollback {number}` takes it out."
            ));
        }
        page.next(&match self.findings.next_step().filter(|_| !self.dry_run) {
            Some(next) => next,
            None if shown > 0 => {
                "Dry run: nothing was queued or sent. `kasper improve` numbers these for `kasper apply`.".into()
            }
            None if self.agents.is_empty() => NO_SESSIONS.into(),
            None if self.sessions_read == 0 => format!("The agents here are: {}.", self.agents.join(", ")),
            None if !self.faded.is_empty() => return,
            None => format!(
                "Nothing to propose. A rule is offered once the same correction, request or fault has come up in {}.",
                count(self.min_sessions, "session")
            ),
        });
    }
}
