//! The result of `status`.

use kasper_core::engines::Scores;
use serde::Serialize;

use crate::{
    InProgress, Page, Report, ScoredReport,
    page::{FAINT, PLAIN, STRONG},
    scored::{badge, dimensions},
    words::count,
};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Where a project stands.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    /// The project's root.
    pub project: String,
    /// The agent that the figures are limited to.
    pub agent: Option<String>,
    /// Every agent with a score, whatever `agent` is.
    pub known_agents: Vec<String>,
    /// The master switch.
    pub enabled: bool,
    /// Whether background passes may edit this project.
    pub auto: bool,
    /// How many of the project's logs have been read.
    pub logs_read: usize,
    /// How many lessons wait for a decision.
    pub pending_lessons: usize,
    /// How many have been applied.
    pub applied_lessons: usize,
    /// What goes on in the background.
    pub in_progress: InProgress,
    /// The figures over all scored sessions.
    #[serde(flatten)]
    pub overall: Aggregate,
    /// The same for each agent, with its sub-agents rolled up.
    pub agents: Vec<AgentScores>,
    /// The latest scored sessions, the latest first.
    pub recent: Vec<ScoredReport>,
    /// The last seven scores, the oldest first.
    pub trend: Vec<f64>,
}

/// Figures over a set of scored sessions.
#[derive(Clone, Debug, Serialize)]
pub struct Aggregate {
    /// How many there are.
    pub scored: usize,
    /// How many of them are sub-agents'.
    pub subagents: usize,
    /// How many are below `scoring_threshold`.
    pub below_threshold: usize,
    /// The mean overall score.
    pub average: Option<f64>,
    /// The mean of each dimension, over the sessions to which it applied.
    pub dimensions: Scores,
    /// The commonest weaknesses.
    pub weaknesses: Vec<Recurring>,
    /// The commonest strengths.
    pub strengths: Vec<Recurring>,
}

/// One agent's figures.
#[derive(Clone, Debug, Serialize)]
pub struct AgentScores {
    /// Its name, or its host's where it has none.
    pub agent: String,
    /// The figures.
    #[serde(flatten)]
    pub scores: Aggregate,
}

/// A weakness or strength, over all sessions.
#[derive(Clone, Debug, Serialize)]
pub struct Recurring {
    /// Its stable kind.
    pub kind: String,
    /// The kind in words.
    pub summary: String,
    /// The number of distinct sessions that showed it.
    pub sessions: usize,
    /// For a weakness, the instruction that would prevent it.
    pub fix: Option<String>,
}

impl Aggregate {
    fn headline(&self) -> String {
        let average = self.average.map(badge).unwrap_or_default();
        let subagents = if self.subagents > 0 { format!(" ({} by sub-agents)", self.subagents) } else { String::new() };
        format!(
            "{average} over {}{subagents}, {} below the threshold",
            count(self.scored, "session"),
            self.below_threshold
        )
    }
}

/// The scale is fixed from 0 to 1, so that a small wobble does not look like a collapse.
fn sparkline(scores: &[f64]) -> String {
    scores.iter().map(|score| BARS[(score.clamp(0.0, 1.0) * 7.0).round() as usize]).collect()
}

pub(crate) fn no_scores(agent: Option<&str>, known: &[String]) -> String {
    match agent {
        Some(agent) if !known.is_empty() => {
            format!("No scores for the agent {agent}. Those with scores: {}.", known.join(", "))
        }
        _ => "No session has been scored yet. `kasper score last 5` has a model judge the latest; \
              `kasper audit` finds loops, broken rules and corrections without one."
            .into(),
    }
}

impl Report for Status {
    fn write(&self, page: &mut Page) {
        let of_agent = self.agent.as_ref().map(|agent| format!(", agent {agent}")).unwrap_or_default();
        page.line(0, STRONG, &format!("Kasper in {}{of_agent}", self.project));
        let auto = if self.auto { "allowed" } else { "off" };
        let (logs, waiting, applied) = (count(self.logs_read, "log"), self.pending_lessons, self.applied_lessons);
        page.line(
            0,
            PLAIN,
            &format!("{logs} read. Lessons: {waiting} waiting, {applied} applied. Automatic edits: {auto}."),
        );
        self.in_progress.write(page, waiting);

        if self.overall.scored == 0 {
            page.next(&no_scores(self.agent.as_deref(), &self.known_agents));
        } else {
            page.heading("Score");
            page.line(2, PLAIN, &self.overall.headline());
            page.line(2, FAINT, &dimensions(&self.overall.dimensions));
            page.line(2, PLAIN, &format!("Last {}, oldest first: {}", self.trend.len(), sparkline(&self.trend)));
            for (title, list) in
                [("Top weaknesses", &self.overall.weaknesses), ("Top strengths", &self.overall.strengths)]
            {
                if !list.is_empty() {
                    page.heading(title);
                }
                for item in list {
                    page.line(2, PLAIN, &format!("{} ({})", item.summary, count(item.sessions, "session")));
                    item.fix.iter().for_each(|fix| page.item("    Fix: ", FAINT, fix));
                }
            }
            page.heading("By agent");
            for AgentScores { agent, scores } in &self.agents {
                page.line(2, PLAIN, &format!("{agent}: {}", scores.headline()));
                scores.weaknesses.iter().take(1).for_each(|top| page.item("    Most often: ", FAINT, &top.summary));
            }
            page.heading("Recent sessions");
            self.recent.iter().for_each(|session| session.write_headline(page));
        }
    }
}
