//! One thing that happened, as labelled lines of redacted text.

use std::fmt;

use kasper_core::{
    Fingerprint,
    session::{Action, Status, Step, Text, ToolCall, ToolResult},
};

use crate::{settings::Allowance, text};

/// The most changes of one call whose text is shown.
const CHANGES_SHOWN: usize = 3;

/// The most changes of one call whose path is shown.
const PATHS_SHOWN: usize = 64;

/// What a line is. Labels are our own words: no logged text gets into one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    /// Words of a person, of another agent or of the host.
    Voice(&'static str),
    Agent,
    Call(&'static str),
    /// The text of an edit, which is the first to go when room is short.
    Change(&'static str),
    Outcome(Status, Option<i32>),
}

impl Label {
    pub const COMMAND: Self = Self::Call("ran");
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Voice(words) | Self::Call(words) | Self::Change(words) => f.write_str(words),
            Self::Agent => f.write_str("agent"),
            Self::Outcome(Status::Succeeded, _) => f.write_str("ok"),
            Self::Outcome(Status::Failed, Some(code)) => write!(f, "failed, exit {code}"),
            Self::Outcome(Status::Failed, None) => f.write_str("failed"),
            Self::Outcome(Status::Stopped, _) => f.write_str("refused or stopped"),
            Self::Outcome(Status::Unknown, _) => f.write_str("outcome unknown"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub step: Step,
    pub label: Label,
    /// Redacted, and not yet escaped.
    pub text: String,
    /// The most characters that a text of its kind may have.
    pub limit: usize,
}

impl Line {
    pub fn new<Author>(step: Step, label: Label, text: &Text<'_, Author>, limit: usize) -> Self {
        Self { step, label, text: text::excerpt(text, limit), limit }
    }

    /// A line that is only a label.
    pub fn bare(step: Step, label: Label) -> Self {
        Self { step, label, text: String::new(), limit: 0 }
    }
}

/// How much an entry tells a judge, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Reading, searching, planning, and the host's notices.
    Lookup,
    /// The agent's words between calls.
    Remark,
    /// A command, an edit, or any other call that may change something.
    Deed,
    /// A call that failed or was refused.
    Setback,
    /// The agent's last words and last command in a turn: a claim, and what bears it out.
    Upshot,
    /// What another engine's finding points at.
    Flagged,
    /// What the agent was asked or told.
    Request,
}

/// A message, or a call with its outcome. It is kept or left out as a whole.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Counts the session's entries without gaps, so that a jump shows how many were left out.
    pub number: u64,
    /// Counts the session's turns.
    pub turn: u64,
    pub rank: Rank,
    pub lines: Vec<Line>,
    /// The same for calls with the same command, path or arguments.
    pub subject: Option<Fingerprint>,
}

impl Entry {
    pub fn new(rank: Rank, line: Line) -> Self {
        Self { number: 0, turn: 0, rank, lines: vec![line], subject: None }
    }

    pub fn call(step: Step, call: &ToolCall<'_>, allowance: &Allowance) -> Self {
        let limit = allowance.subject;
        let plain = |verb, subject: &str| Line::new(step, Label::Call(verb), &Text::<()>::new(subject), limit);
        let with_name = |verb| {
            let (name, input) = (text::excerpt_of(&call.name, limit), text::excerpt(&call.input, limit));
            plain(verb, &format!("{name} {input}"))
        };
        let (rank, line) = match &call.action {
            Action::Shell { command, .. } => (Rank::Deed, Line::new(step, Label::COMMAND, command, limit)),
            Action::Edit { changes } if !changes.is_empty() => {
                let mut paths: Vec<_> = changes.iter().take(PATHS_SHOWN).map(|change| &*change.path).collect();
                paths.dedup();
                (Rank::Deed, plain("edited", &paths.join(", ")))
            }
            Action::Read { path, .. } => (Rank::Lookup, plain("read", path)),
            Action::Search { pattern, path } => {
                let subject = format!("{} {}", text::excerpt(pattern, limit), path.as_deref().unwrap_or_default());
                (Rank::Lookup, plain("searched", &subject))
            }
            Action::Web | Action::Plan => (Rank::Lookup, with_name("called")),
            Action::Delegate { .. } => (Rank::Deed, with_name("delegated")),
            Action::Ask => (Rank::Upshot, with_name("asked the person")),
            // The outcome of a long command arrives in a poll.
            Action::Poll | Action::Edit { .. } | Action::Other => (Rank::Deed, with_name("called")),
        };
        let mut entry = Self { subject: Some(Fingerprint::of(&line.text)), ..Self::new(rank, line) };
        if let Action::Edit { changes } = &call.action {
            for change in changes.iter().take(CHANGES_SHOWN) {
                let old = Line::new(step, Label::Change("old text"), &change.old, allowance.change / 3);
                let new = Line::new(step, Label::Change("new text"), &change.new, allowance.change);
                entry.lines.extend([old, new].into_iter().filter(|line| !line.text.is_empty()));
            }
        }
        entry
    }

    /// Stands in for a call that the log does not hold.
    pub fn unknown_call() -> Self {
        Self { number: 0, turn: 0, rank: Rank::Deed, lines: Vec::new(), subject: None }
    }

    /// Adds how the call ended.
    pub fn settle(&mut self, step: Step, result: &ToolResult<'_>, allowance: &Allowance) {
        let edited = self.lines.iter().any(|line| matches!(line.label, Label::Change(_)));
        let limit = match (result.status, self.rank) {
            // The answer to a question is the person's.
            (_, Rank::Upshot) => allowance.reply,
            (Status::Failed, _) => allowance.failure,
            (Status::Stopped, _) | (_, Rank::Lookup) => allowance.lookup,
            // An edit that worked returns a stock phrase, or the text that is already shown.
            (Status::Succeeded, _) if edited => 0,
            _ => allowance.output,
        };
        if matches!(result.status, Status::Failed | Status::Stopped) {
            self.rank = self.rank.max(Rank::Setback);
        }
        self.lines.push(Line::new(step, Label::Outcome(result.status, result.exit_code), &result.output, limit));
    }

    /// Marks the agent's words as said on the way, now that more has followed them.
    pub fn demote(&mut self, allowance: &Allowance) {
        self.rank = Rank::Remark;
        for line in &mut self.lines {
            line.text = text::cut(&line.text, allowance.remark).into_owned();
            line.limit = allowance.remark;
        }
    }

    pub fn is(&self, label: Label) -> bool {
        self.lines.first().is_some_and(|line| line.label == label)
    }

    pub fn ended(&self, status: Status) -> bool {
        self.lines.last().is_some_and(|line| matches!(line.label, Label::Outcome(ended, _) if ended == status))
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.lines.iter().map(|line| line.step)
    }
}
