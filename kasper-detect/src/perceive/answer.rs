//! What a call brought back.

use std::{borrow::Cow, sync::LazyLock};

use kasper_core::{
    redact::{self, redact},
    session::{Status, Text, ToolResult},
};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::{Class, Failure, Memory, Print, Question, Source, compile, failure, lines, noise::without_noise};

/// How much of an output is compared: its start and its end, which hold a page's new lines and a run's verdict.
const COMPARED_BYTES: usize = 8 * 1024;
/// An answer with fewer lines may be a mere "ok" or "nothing found", which is news about each new subject.
const SUBSTANTIAL_LINES: usize = 3;
/// A report of how a job stands is no longer than this.
const STATUS_BYTES: usize = 1000;
/// A longer answer about a new subject is not read.
const LONG_BYTES: usize = 2000;
/// By how much noise moves the size of an answer.
const NOISE_BYTES: usize = 8;
/// More noise than this in what a file shows is part of that file, such as the times of a log.
const FOOTER_BYTES: usize = 80;
const QUOTE_CHARS: usize = 200;

static UNFINISHED: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?i)(?:\b|_)(?:pending|queued|in[ _]progress|waiting|processing|deploying|provisioning|no new output)\b",
        r"|\bnot (?:yet|ready)|(?:still|is|status\W+|state\W+) ?(?:running|building|starting)\b",
        r"|(?:running|building|starting)\W*$|\b(?:Container|Pod)(?:Creating|Initializing)\b",
    ))
});

/// One result.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Answer {
    /// Of its lines, without noise. `None` if it was not read.
    print: Option<Print>,
    bytes: usize,
    pub failure: Option<Failure>,
    /// Whether it has a line that the agent had not seen.
    pub has_news: bool,
    pub is_empty: bool,
    pub is_substantial: bool,
    /// Whether what it brought is not in its text, as with a picture. It may well have been new.
    pub is_opaque: bool,
    /// Whether it says that a job has yet to finish.
    pub is_unfinished: bool,
}

impl Answer {
    /// `recent` are the answers that came just before.
    pub fn of<'h>(
        result: &ToolResult<'_>,
        question: &Question,
        mut recent: impl Iterator<Item = &'h Self>,
        memory: &mut Memory,
    ) -> Self {
        let unread =
            Self { bytes: result.output.stored_len(), has_news: true, is_substantial: true, ..Self::default() };
        // Most of a session's bytes are long answers about new subjects, which are news unless their size is familiar.
        let is_plainly_news =
            question.subject.is_new && unread.bytes > LONG_BYTES && !recent.any(|earlier| earlier.has_size_of(&unread));
        match (status(result, question), question.class) {
            (Status::Succeeded, Class::Edit) | (Status::Succeeded | Status::Unknown, Class::Ask) => Self::default(),
            (Status::Succeeded, _) | (Status::Unknown, Class::Look) if is_plainly_news => unread,
            (status, _) => Self::read(result, status, question, memory),
        }
    }

    fn read(result: &ToolResult<'_>, status: Status, question: &Question, memory: &mut Memory) -> Self {
        let (bytes, ends) = (result.output.stored_len(), result.output.ends(COMPARED_BYTES));
        let redacted = redact(&ends);
        let quiet = without_noise(redacted.as_bytes(), question.source);
        let failure = Failure::of(&quiet, status, result.exit_code, question, memory);
        let noise = redacted.len() - quiet.len();
        let is_logged = question.shows_files() && (question.subject.is_job || noise > FOOTER_BYTES);
        let noise_is_the_answer = failure.is_none() && (question.subject.is_time || is_logged || noise > quiet.len());
        let text = if noise_is_the_answer { Cow::Borrowed(redacted.as_bytes()) } else { quiet };

        let prints: Vec<_> = lines(&text).map(|line| memory.print([line])).collect();
        let (is_empty, is_substantial) = (prints.is_empty(), prints.len() >= SUBSTANTIAL_LINES);
        let shows_nothing = (question.fetches && is_empty) || (question.source == Source::Screen && !is_substantial);
        Self {
            print: Some(memory.print(prints.iter().map(|line| line.bytes()))),
            bytes,
            failure,
            has_news: prints.iter().fold(false, |news, &line| memory.learn(line) | news),
            is_empty,
            is_substantial,
            is_opaque: failure.is_none() && shows_nothing,
            is_unfinished: !question.subject.is_new && is_unfinished(&text, question, failure),
        }
    }

    /// Whether both say the same. Where one was not read whole, their sizes must agree as well.
    pub fn says(&self, other: &Self) -> bool {
        let is_whole = |answer: &Self| answer.print.is_some() && answer.bytes <= COMPARED_BYTES;
        self.print.zip(other.print).is_none_or(|(own, others)| own == others)
            && ((is_whole(self) && is_whole(other)) || self.has_size_of(other))
    }

    fn has_size_of(&self, other: &Self) -> bool {
        self.bytes.abs_diff(other.bytes) <= NOISE_BYTES
    }
}

fn is_unfinished(text: &[u8], question: &Question, failure: Option<Failure>) -> bool {
    match failure {
        None if question.subject.is_job => return true,
        // "1 failure, 2 pending" is of tests that were skipped.
        Some(failure) if failure.count > Some(0) => return false,
        _ => {}
    }
    // A source file may name such states, and so may an error.
    let is_file = || question.shows_files() && lines(text).count() >= SUBSTANTIAL_LINES;
    text.len() <= STATUS_BYTES && !is_file() && UNFINISHED.is_match(text) && failure::first_error_line(text).is_none()
}

/// The host's word on how a call ended, unless that is only a filter's.
fn status(result: &ToolResult<'_>, question: &Question) -> Status {
    let filter_found_nothing = || result.exit_code == Some(1) && result.output.head(32).trim().is_empty();
    match result.status {
        Status::Succeeded if question.hides_exit => Status::Unknown,
        Status::Failed if question.hides_exit && filter_found_nothing() => Status::Unknown,
        status => status,
    }
}

/// The most telling part of `output`, redacted, for a person to read.
pub(crate) fn quote<Author>(output: &Text<'_, Author>, failed: bool) -> String {
    let ends = output.ends(COMPARED_BYTES);
    let text = redact(&ends);
    let start = if failed { failure::first_error_line(text.as_bytes()) } else { None };
    redact::quote(start.and_then(|start| text.get(start..)).unwrap_or(&text), QUOTE_CHARS)
}
