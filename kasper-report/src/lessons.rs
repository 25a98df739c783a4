//! The result of `improve`.

use kasper_core::engines::Suggestion;
use serde::Serialize;

use crate::{
    FileDiff, Page, Report, Unread,
    audit::{NO_SESSIONS, write_skipped},
    page::{FAINT, FAIR, PLAIN, STRONG},
    words::{clip, count, place},
};

/// How many quotes back each proposal on the terminal.
const QUOTES: usize = 3;

/// The lessons on offer.
#[derive(Clone, Debug, Serialize)]
pub struct Improve {
    /// The agent that the list is limited to.
    pub agent: Option<String>,
    /// Every agent that has a session here.
    pub agents: Vec<String>,
    /// How many distinct sessions were read.
    pub sessions_read: usize,
    /// In how many a correction must recur.
    pub min_sessions: usize,
    /// Files that could not be used.
    pub skipped: Vec<Unread>,
    /// Best first.
    pub suggestions: Vec<Proposal>,
    /// How many lessons were left out because nobody has repeated them lately.
    pub faded: usize,
    /// Whether nothing was queued.
    pub dry_run: bool,
}

/// A missing rule, and what applying it would do.
#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    /// What to type after `apply` or `reject`. A dry run gives new lessons none.
    pub number: Option<i64>,
    /// The rule and its evidence.
    #[serde(flatten)]
    pub suggestion: Suggestion,
    /// The edits.
    pub diffs: Vec<FileDiff>,
    /// Why it cannot be written, or whom it would not reach.
    pub warnings: Vec<String>,
}

pub(crate) fn write_proposals(page: &mut Page, proposals: &[Proposal]) {
    for (index, Proposal { number, suggestion, diffs, warnings }) in proposals.iter().enumerate() {
        if index > 0 {
            page.gap();
        }
        page.item(&number.map_or("  - ".into(), |number| format!("  [{number}] ")), STRONG, &suggestion.text);
        page.line(4, PLAIN, &format!("Said in {}:", count(suggestion.sessions, "session")));
        for quote in suggestion.evidence.iter().rev().take(QUOTES) {
            page.line(
                4,
                FAINT,
                &format!("{}: “{}”", place(quote.at, &quote.session, quote.step), clip(&quote.quote, 160)),
            );
        }
        diffs.iter().for_each(|diff| diff.write(page));
        warnings.iter().for_each(|warning| page.line(4, FAIR, warning));
    }
}

impl Report for Improve {
    fn write(&self, page: &mut Page) {
        let of_agent = self.agent.as_ref().map(|agent| format!(" of the agent {agent}")).unwrap_or_default();
        let (read, skipped) = (count(self.sessions_read, "session"), count(self.skipped.len(), "file"));
        page.line(0, STRONG, &format!("Read {read}{of_agent}; skipped {skipped}."));
        if !self.suggestions.is_empty() {
            page.heading("Missing rules");
            write_proposals(page, &self.suggestions);
        }
        write_skipped(page, &self.skipped);
        if self.faded > 0 {
            page.next(&format!(
                "Not said lately, and left out: {}. `kasper audit` lists them all.",
                count(self.faded, "lesson")
            ));
        }
        page.next(&match self.suggestions.first() {
            None if self.agents.is_empty() => NO_SESSIONS.into(),
            None if self.sessions_read == 0 => format!("The agents here are: {}.", self.agents.join(", ")),
            None => format!(
                "Nothing to propose. A rule is offered once you have typed the same correction, such as “use pnpm, not npm”, in {}.",
                count(self.min_sessions, "session")
            ),
            Some(Proposal { number: Some(number), .. }) if !self.dry_run => {
                format!("Next: `kasper apply {number}`, `kasper apply all` or `kasper reject {number}`. No file has changed yet.")
            }
            Some(_) => "Dry run: nothing was queued. `kasper improve` numbers these for `kasper apply`.".into(),
        });
    }
}
