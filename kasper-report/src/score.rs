//! The result of `score`.

use kasper_core::ports::Request;
use serde::Serialize;

use crate::{
    Page, Report, ScoredReport, Unread,
    audit::{NO_SESSIONS, write_skipped},
    page::{BAD, FAINT, FAIR, PLAIN, STRONG},
    words::{count, short},
};

/// What came of each chosen session.
#[derive(Clone, Debug, Serialize)]
pub struct ScoreRun {
    /// How many sessions there were to choose from.
    pub available: usize,
    /// The chosen ones, oldest first.
    pub sessions: Vec<Attempt>,
    /// Files that could not be used.
    pub skipped: Vec<Unread>,
}

/// What came of one session.
#[derive(Clone, Debug, Serialize)]
pub struct Attempt {
    /// The session's id.
    pub session: String,
    /// The result.
    #[serde(flatten)]
    pub outcome: AttemptOutcome,
}

/// The ways in which an attempt ends.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum AttemptOutcome {
    /// The judge scored it.
    Scored {
        /// The new score.
        score: ScoredReport,
    },
    /// It has not changed since it was scored, so nothing was sent.
    Unchanged {
        /// The earlier score.
        score: ScoredReport,
    },
    /// A dry run.
    WouldSend {
        /// Who would be asked, or why nobody could be.
        judge: String,
        /// Exactly what would be sent.
        requests: Vec<Request>,
    },
    /// There is nothing to score.
    Skipped {
        /// Why.
        reason: String,
    },
    /// It should have been scored, and was not.
    Failed {
        /// Why, and what to do about it.
        error: String,
    },
}

impl ScoreRun {
    /// Whether any session that should have been scored was not.
    pub fn has_failures(&self) -> bool {
        self.sessions.iter().any(|attempt| matches!(attempt.outcome, AttemptOutcome::Failed { .. }))
    }

    /// Sessions without a score, under each distinct reason once.
    fn write_unscored(&self, page: &mut Page) {
        let mut reasons: Vec<(&str, bool, Vec<&str>)> = Vec::new();
        for attempt in &self.sessions {
            let (reason, failed) = match &attempt.outcome {
                AttemptOutcome::Skipped { reason } => (reason, false),
                AttemptOutcome::Failed { error } => (error, true),
                _ => continue,
            };
            match reasons.iter_mut().find(|(known, ..)| known == reason) {
                Some((.., sessions)) => sessions.push(short(&attempt.session)),
                None => reasons.push((reason, failed, vec![short(&attempt.session)])),
            }
        }
        for (reason, failed, sessions) in reasons {
            page.heading(&format!("{} {}", if failed { "Failed:" } else { "Not scored:" }, sessions.join(", ")));
            page.line(2, if failed { BAD } else { FAIR }, reason);
        }
    }
}

impl Report for ScoreRun {
    fn write(&self, page: &mut Page) {
        let (mut scored, mut unchanged, mut previewed) = (0, 0, 0);
        for attempt in &self.sessions {
            page.gap();
            match &attempt.outcome {
                AttemptOutcome::Scored { score } => {
                    scored += 1;
                    score.write(page, usize::MAX);
                    let dropped = match score.card.dropped {
                        0 => String::new(),
                        dropped => format!("; dropped {} with no quote from the session", count(dropped, "complaint")),
                    };
                    let calls = count(score.card.calls, "call");
                    page.line(5, FAINT, &format!("Judged by {} in {calls}{dropped}.", score.card.model));
                }
                AttemptOutcome::Unchanged { score } => {
                    unchanged += 1;
                    score.write(page, usize::MAX);
                    page.line(5, FAINT, "Unchanged since it was scored, so nothing was sent; --force asks again.");
                }
                AttemptOutcome::WouldSend { judge, requests } => {
                    previewed += 1;
                    for (request, number) in requests.iter().zip(1..) {
                        page.heading(&format!("Session {}, call {number} of {}", attempt.session, requests.len()));
                        page.line(0, FAINT, &format!("Judge: {judge}"));
                        page.gap();
                        page.verbatim(0, &request.text(), |_| PLAIN);
                    }
                }
                AttemptOutcome::Skipped { .. } | AttemptOutcome::Failed { .. } => {}
            }
        }
        self.write_unscored(page);
        write_skipped(page, &self.skipped);

        page.gap();
        let rest = self.sessions.len() - scored - unchanged - previewed;
        let summary = match (self.available, self.sessions.len()) {
            (0, 0) => format!("No sessions found. {NO_SESSIONS}"),
            (all, 0) => format!("No session matches, of {all} in this project. Try `kasper score last 5`."),
            _ if previewed > 0 => format!("Dry run for {}: nothing was sent.", count(previewed, "session")),
            _ => format!("Scored {}; {unchanged} unchanged, {rest} not scored.", count(scored, "session")),
        };
        page.line(0, STRONG, &summary);
    }
}
