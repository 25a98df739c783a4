//! Tells what a person wrote from what they pasted.

use kasper_core::ports::Request;

use crate::words::{Word, words};

/// Words before a colon that announce a paste.
const ANNOUNCING: &str = "output log logs error errors trace traceback message warning feedback review comment \
    comments commented says said wrote prints printed shows reads following got getting seeing reports";
/// Words before a colon with which people introduce their own.
const HEADINGS: &str = "no also again actually but and ok okay please note nb rule reminder remember important correction \
    btw fyi ps q question nit wait stop first next then now";
/// How lines begin in a terminal, a log or a diff.
const MACHINE_STARTS: &[&str] = &[
    "$ ",
    "❯",
    "⏺",
    "⎿",
    "===",
    "--- ",
    "+++",
    "@@",
    "error:",
    "error[",
    "error ts",
    "warning:",
    "fatal:",
    "panic:",
    "npm err",
    "npm warn",
    "traceback",
    "hint:",
    "{",
    "<",
];

/// `message` without its code blocks and quotations, up to the first thing that is plainly pasted.
pub(super) fn own_words(message: &str) -> String {
    let (mut own, mut fenced) = (Vec::new(), false);
    for line in message.lines().map(str::trim) {
        let is_fence = ["```", "~~~", "\"\"\""].iter().any(|fence| line.starts_with(fence));
        fenced ^= is_fence;
        if fenced || is_fence || line.is_empty() || line.starts_with('>') {
            continue;
        }
        if is_machine_made(line) {
            break;
        }
        let announcement = line.match_indices(':').map(|(at, _)| at).take(8).find(|&at| announces_paste(line, at));
        own.push(announcement.map_or(line, |at| &line[..at]));
        if announcement.is_some() {
            break;
        }
    }
    own.join("\n")
}

fn is_machine_made(line: &str) -> bool {
    let begins = |start: &&str| line.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_stamp = first.len() >= 8 && first.bytes().filter(u8::is_ascii_digit).count() * 2 > first.len();
    let is_tag = first.starts_with('[') && first.trim_end_matches(':').ends_with(']');
    MACHINE_STARTS.iter().any(begins)
        || ["ERROR", "WARN", "INFO", "DEBUG", "FAIL"].contains(&first)
        || is_tag
        || (is_stamp && first.contains([':', '-']))
        || line.contains(Request::MARK)
}

fn announces_paste(line: &str, colon: usize) -> bool {
    let stands_free = line[colon + 1..].chars().next().is_none_or(char::is_whitespace);
    let lead = words(&line[..colon]);
    let is_own = lead.windows(2).any(|two| two[0].is("i") && two[1].is("said wrote"));
    let names_source = matches!(&lead[..], [from, _] | [from, _, _] if from.is("from") && !lead[1].is("now here"));
    stands_free && !is_own && (names_source || lead.iter().rev().take(4).any(|word| word.is(ANNOUNCING)))
}

/// Whether `text` passes on what someone else says, or takes back what it has said.
pub(super) fn is_disowned(text: &str, words: &[Word]) -> bool {
    let label = text.split_whitespace().next().and_then(|first| first.strip_suffix(':'));
    let is_name = label.is_some_and(|label| label.starts_with(|c: char| c.is_uppercase() || c == '@'));
    let reports = |two: &[Word]| {
        (two[1].is("says claims suggests kidding joking") && !two[0].is("which"))
            || (two[0].is("this that") && two[1].is("mean"))
    };
    (is_name && !words.first().is_some_and(|first| first.is(HEADINGS))) || words.windows(2).any(reports)
}

/// Whether `text` reads like a reviewer's comment: long, with no question, and from nobody to nobody.
pub(super) fn is_impersonal(text: &str, words: &[Word]) -> bool {
    text.len() > 180 && !text.contains('?') && !words.iter().any(|word| word.is("i we you us me my our your please"))
}
