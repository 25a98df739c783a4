//! What a background pass did, and what one is doing.

use kasper_core::Timestamp;
use serde::Serialize;

use crate::{
    Changes, Page, Report, ScoredReport, Unread,
    audit::write_skipped,
    page::{FAIR, PLAIN, STRONG},
    words::{clip, count},
};

/// The result of one pass of `watch`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Pass {
    /// How many distinct sessions the project has.
    pub sessions_read: usize,
    /// Files that could not be used.
    pub skipped: Vec<Unread>,
    /// The new scores.
    pub scored: Vec<ScoredReport>,
    /// The automatic changes.
    pub changes: Vec<Changes>,
    /// The number and words of each new lesson that waits for a decision.
    pub noticed: Vec<(i64, String)>,
    /// How many lessons wait for a decision.
    pub pending_lessons: usize,
    /// Why work was left undone.
    pub paused: Vec<String>,
    /// Whether it has anything to say that the last pass had not.
    pub has_news: bool,
}

impl Report for Pass {
    fn write(&self, page: &mut Page) {
        let (read, skipped) = (count(self.sessions_read, "session"), count(self.skipped.len(), "file"));
        let (scored, changes) = (self.scored.len(), count(self.changes.len(), "change"));
        page.line(0, STRONG, &format!("Read {read}; skipped {skipped}. Scored {scored}, and made {changes}."));
        self.scored.iter().for_each(|score| score.write_headline(page));
        self.paused.iter().for_each(|why| page.line(2, FAIR, why));
        self.changes.iter().for_each(|changes| changes.write(page));
        if !self.noticed.is_empty() {
            page.heading("New, and waiting for you");
        }
        self.noticed.iter().for_each(|(number, text)| page.item(&format!("  [{number}] "), PLAIN, &clip(text, 160)));
        write_skipped(page, &self.skipped);
        if self.pending_lessons > 0 {
            page.next(&pending(self.pending_lessons));
        }
    }
}

/// What goes on in the background, as any process sees it.
#[derive(Clone, Debug, Serialize)]
pub struct InProgress {
    /// Whether a `watch` is running, as far as the frontend can tell.
    pub watching: bool,
    /// What is turned off, and why the last pass left work undone.
    pub paused: Vec<String>,
    /// The pass that is running.
    pub pass: Option<RunningPass>,
    /// How many automatic changes were made in the last 24 hours.
    pub recent_changes: usize,
    /// How many calls to models background passes have made today, in all projects.
    pub calls_today: u32,
}

/// A pass under way.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct RunningPass {
    /// When it began.
    pub since: Timestamp,
    /// How long ago that is.
    pub elapsed_seconds: u64,
    /// While it is scoring, how many sessions are left.
    pub queue: Option<usize>,
    /// Whether a model is grouping remarks.
    pub grouping: bool,
}

impl InProgress {
    /// The banner, if there is anything to put in it.
    pub(crate) fn write(&self, page: &mut Page, pending_lessons: usize) {
        let mut lines: Vec<_> = self.paused.iter().map(|why| (FAIR, format!("Paused. {why}"))).collect();
        if let Some(RunningPass { elapsed_seconds, queue, grouping, .. }) = self.pass {
            let step = match queue {
                Some(queue) => format!("scoring, with {} in the queue", count(queue, "session")),
                None if grouping => "a model is grouping what you said".into(),
                None => "reading logs and updating lessons".into(),
            };
            lines.push((PLAIN, format!("A pass has been running for {elapsed_seconds} s: {step}.")));
        } else if self.watching {
            lines.push((PLAIN, "`kasper watch` is running, and idle.".into()));
        }
        if self.recent_changes > 0 {
            let changes = count(self.recent_changes, "automatic change");
            lines.push((
                PLAIN,
                format!(
                    "{changes} in the last 24 hours. `kasper history` shows what; `kasper rollback` undoes the latest."
                ),
            ));
        }
        if self.calls_today > 0 {
            lines.push((PLAIN, format!("{} today, in all projects.", count(self.calls_today, "background call"))));
        }
        lines.extend((pending_lessons > 0).then(|| (PLAIN, pending(pending_lessons))));
        if !lines.is_empty() {
            page.heading("In Progress");
        }
        lines.iter().for_each(|(style, line)| page.line(2, *style, line));
    }
}

fn pending(lessons: usize) -> String {
    format!("Pending: {}. `kasper improve` shows what waits.", count(lessons, "lesson"))
}
