//! Whether a result is a failure, and which. The host's word holds where the log has it; otherwise the text tells.

use std::sync::LazyLock;

use kasper_core::session::Status;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::{
    Class, Family, Memory, Print, Question, Source, compile, family::is_outage, lines, noise::without_positions,
};

/// A bare refusal is no longer than this. More is a page or a log that may merely mention one.
const REFUSAL_BYTES: usize = 600;
const LONG_REPORT_BYTES: usize = 3000;
/// How many indented lines above an error say where it happened.
const FRAME_LINES: usize = 3;

/// What compilers, test runners and shells print when something goes wrong.
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"^[ \t]*(?:E +)?[\w.]*(?:Error|Exception)(?::|\r?$)|^E {3}",
        r"|^[ \t]*(?:(?i:error|fatal|panic|failure|usage)(?:\[\w+\])?:",
        r"|(?:ERROR|FAILED|(?:--- )?FAIL)\b|npm (?:ERR!|error))",
        r"|^\[ERROR\]|exited with (?:code|status) [1-9]",
        r"|: (?:fatal )?[Ee]rror\b|No such file or directory|command not found|Permission denied|Segmentation fault",
        r"|syntax error|BUILD FAIL|Connection (?:refused|timed out)|panicked at|\b[1-9]\d* (?:failed|failing)\b",
    ))
});

/// The words with which a tool declines. They do not count as part of a path or a name.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?i)(?:^|[^\w/.-])(?:errors?|fail(?:s|ed|ing|ure)?|(?:could|did|does|can) ?(?:not|n't)|unable|not (?:found|unique)",
        r"|no such|invalid|usage|ambiguous|multiple|unknown|denied)(?:[^\w/.-]|\.(?:\s|$)|$)",
    ))
});

/// An error line that only says that something went wrong. What did stands anywhere above it.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| compile(r"(?i)fail|exit (?:code|status)|npm err"));

/// A diagnostic with its place, or one side of a comparison that did not hold.
static DETAIL: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"^\S+\.[a-z]+[:(]\d+|(?i:\b(?:assert\w*|expected|received|actual|got|want|left|right)\b)")
});

static PASSED: LazyLock<Regex> = LazyLock::new(|| compile(r"(?i)\b(?:ok|pass(?:ed|ing)?)\b"));

/// How many tests or diagnostics a summary reports.
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"\b(\d+) (?:failed|failing|failures?|errors?|problems?|issues?)\b|(?:failures|errors)=(\d+)")
});

/// One failure.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// Of the error, the frame above it and all that follows, without line numbers, and of the count.
    pub error: Print,
    /// The same without the frame, so that one mistake in several places has one.
    pub message: Print,
    pub family: Family,
    /// How many things are wrong, if it says.
    pub count: Option<u32>,
}

impl Failure {
    /// The failure that `text` reports. It is redacted, and has no noise.
    pub fn of(
        text: &[u8],
        status: Status,
        exit_code: Option<i32>,
        question: &Question,
        memory: &Memory,
    ) -> Option<Self> {
        let (is_short, class) = (text.len() <= REFUSAL_BYTES, question.class);
        // Many clients pass on a service's refusal as their own success.
        if !question.shows_files() && is_outage(if is_short { text } else { title(text) }) {
            let error = memory.print(lines(text));
            return Some(Self { error, message: error, family: Family::Outage, count: None });
        }
        let is_command = matches!(class, Class::Run | Class::Wait);
        let start = if is_command && status != Status::Succeeded { first_error_line(text) } else { None };
        let is_terse = || is_short && lines(text).nth(2).is_none();
        let failed = match status {
            Status::Succeeded | Status::Stopped => false,
            // `grep` and `diff` answer with their exit codes.
            Status::Failed if question.source == Source::Shell && class == Class::Look => {
                COMPLAINT.is_match(opening(text)) || Family::of(opening(text)) != Family::Other
            }
            Status::Failed => true,
            Status::Unknown if is_command && start.is_some() => !ends_well(text),
            Status::Unknown if is_command => {
                is_terse() && matches!(Family::of(text), Family::Permission | Family::Connection)
            }
            Status::Unknown => (class == Class::Edit || is_terse()) && COMPLAINT.is_match(opening(text)),
        };
        if !failed {
            return None;
        }

        let count = count(text);
        let print = |start: Option<usize>| match (text.trim_ascii(), exit_code) {
            // Two commands that fail without a word have nothing in common, unless it is a timeout or a signal.
            ([], Some(code @ 124..)) => memory.print([code.to_le_bytes()]),
            ([], _) => question.print,
            _ => print_report(&text[start.unwrap_or(0)..], count, memory),
        };
        let report = start.filter(|&start| lines(&text[start..]).next().is_some_and(|line| !VERDICT.is_match(line)));
        let (message, framed) = (print(report), report.map(|start| with_frame(text, start)));
        let error = if framed == report { message } else { print(framed) };
        let headline = opening(&text[start.unwrap_or(0)..]);
        let is_down = start.is_some() && is_outage(headline) && !DETAIL.is_match(headline);
        Some(Self { error, message, family: if is_down { Family::Outage } else { Family::of(headline) }, count })
    }
}

/// Where the first line begins that reports an error.
pub(super) fn first_error_line(text: &[u8]) -> Option<usize> {
    ERROR.find(text).map(|found| line_start(text, found.start()))
}

/// Of a long report only the lines count that say what is wrong, since the rest is a log that never comes out the same.
fn print_report(report: &[u8], count: Option<u32>, memory: &Memory) -> Print {
    let tells = |line: &&[u8]| ERROR.is_match(line) || DETAIL.is_match(line);
    let telling: Vec<_> =
        if report.len() > LONG_REPORT_BYTES { lines(report).filter(tells).collect() } else { Vec::new() };
    let counted = if telling.is_empty() { lines(report).collect() } else { telling };
    let mut counted: Vec<_> = counted.into_iter().map(without_positions).collect();
    // Tests that run side by side report in any order.
    counted.sort_unstable();
    memory.print(counted.into_iter().chain(count.map(|count| count.to_le_bytes().to_vec().into())))
}

/// Whether the last word is that all passed, so that the errors above it were only logged on the way.
fn ends_well(text: &[u8]) -> bool {
    let has_failures = || count(text).is_some_and(|count| count > 0) || memchr::memmem::find(text, b"FAIL").is_some();
    lines(text).last().is_some_and(|last| PASSED.is_match(last) && !ERROR.is_match(last)) && !has_failures()
}

/// The title of a web page, or nothing.
fn title(text: &[u8]) -> &[u8] {
    let head = &text[..text.len().min(REFUSAL_BYTES)];
    memchr::memmem::find(head, b"<title>").and_then(|start| lines(&head[start..]).next()).unwrap_or_default()
}

fn line_start(text: &[u8], within: usize) -> usize {
    memchr::memrchr(b'\n', &text[..within]).map_or(0, |end| end + 1)
}

/// Where the stack frame begins that stands just above the line at `start`.
fn with_frame(text: &[u8], start: usize) -> usize {
    let above = |&start: &usize| Some(line_start(text, start.checked_sub(1)?)).filter(|&line| text[line] == b' ');
    std::iter::successors(Some(start), above).take(1 + FRAME_LINES).last().unwrap_or(start)
}

/// The first line of `text`, with those that it introduces by a colon.
fn opening(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii_start();
    let text = &text[..text.len().min(REFUSAL_BYTES)];
    let mut ends = memchr::memchr_iter(b'\n', text);
    &text[..ends.find(|&end| !text[..end].trim_ascii_end().ends_with(b":")).unwrap_or(text.len())]
}

fn count(text: &[u8]) -> Option<u32> {
    let number = |parts: regex::bytes::Captures<'_>| str::from_utf8(parts.extract::<1>().1[0]).ok()?.parse().ok();
    COUNT.captures_iter(text).filter_map(number).reduce(u32::saturating_add)
}
