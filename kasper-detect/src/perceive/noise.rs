//! What differs between two runs that ended alike. Other numbers stay, since they may be the answer.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{Source, compile};

const MARGIN_BYTES: usize = 256;

const KINDS: &[&str] = &[
    // Durations and rates.
    r"\b(?:\d+h)?(?:\d+m ?)?\d+(?:\.\d+)? ?(?:(?:[mnu]|\xc2\xb5)?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?)\b",
    r"\b\d+(?:\.\d+)? ?(?:it|[kKMG]i?B)/s\b",
    r"\[\d+:\d\d<[^\]\n]*\]",
    // Clock times with their dates, Unix times, and curl's meter.
    r"(?:\d{4}-\d\d-\d\d[T ])?\d\d[:_]\d\d[:_]\d\d(?:[._,]\d+)?",
    r#"\b1[5-9]\d{11}\b|(?:\bts|[Tt]imestamp)[ :="]+\d{10}[.\d]*|^[ \d.:kMG\r]*--:--:--.*"#,
    // Addresses, UUIDs and temporary names.
    r"0x[0-9a-fA-F]{6,}|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}",
    r"/(?:tmp|T)/(?:\.?tmp[\w.]{6,}|[\w.-]*\d{4}[\w.-]*|pytest-of-\w+/pytest-\d+)|<ipython-input-\d+-\w+>|In ?\[\d+\]",
    // Numbers whose label says that they are bookkeeping.
    r#"\b(?:[Pp]id|PID|[Pp]rocess(?: [Ii][Dd])?|goroutine|[Aa]ttempt|[Rr]etry)[ :=#"]+\d+|\(node:\d+\)"#,
    r#"(?:[Dd]uration|[Ee]lapsed|[Tt]ook)\w*[ :="]+[\d.]+ ?[a-z]*|(?:[Rr]equest|[Tt]race)[ _-]?[Ii][Dd][ :="]+[\w-]+"#,
    r#"\b[Ss]eed[ :="]+\d+|' \(\d+\) panicked|\breq_\w{6,}|^(?:[Cc]heck|[Pp]oll|[Tt]ry) #?\d+\W*$"#,
    // A tool's own remarks on how much it shows, and how often.
    r"\b(?:[Rr]ead|called|run|seen|viewed|requested)(?: [a-z]+){0,2} \d+ times?|\d+ more lines|[Ll]ines \d+(?:-| to )\d+",
];

static NOISE: LazyLock<Regex> = LazyLock::new(|| compile(&KINDS.join("|")));

/// What moves while an error stays: its line number, and the temporary folder in which it happened.
static POSITION: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\bline \d+|\.[a-z]{1,5}[:(]\[?\d+(?:[:,]\d+)?|/tmp/[\w.-]+/\S*"));

pub(super) fn without_noise(text: &[u8], source: Source) -> Cow<'_, [u8]> {
    if source != Source::Files || text.len() <= 2 * MARGIN_BYTES {
        return masked(text);
    }
    // A file's own text has no noise. What the tool adds stands above or below it.
    let (head, rest) = text.split_at(MARGIN_BYTES);
    let (body, tail) = rest.split_at(rest.len() - MARGIN_BYTES);
    [&masked(head), body, &masked(tail)].concat().into()
}

fn masked(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut kept, mut done) = (Vec::new(), 0);
    for noise in NOISE.find_iter(text).filter(|noise| !is_compared(text, noise.range())) {
        kept.extend_from_slice(&text[done..noise.start()]);
        done = noise.end();
    }
    if done == 0 { text.into() } else { [&kept, &text[done..]].concat().into() }
}

/// Whether the value at `place` is what a check is about, as in "got 0x4f2a9c" or "900 ms exceeds the budget".
fn is_compared(text: &[u8], place: Range<usize>) -> bool {
    let before = text[..place.start].trim_ascii_end();
    let before = before.strip_suffix(b":").unwrap_or(before);
    let ends_in = |word: &&str| {
        before.len().checked_sub(word.len()).is_some_and(|at| before[at..].eq_ignore_ascii_case(word.as_bytes()))
    };
    ["got", "received", "actual", "left", "was"].iter().any(ends_in)
        || [" exceeds", " > ", " != ", " is over"].iter().any(|word| text[place.end..].starts_with(word.as_bytes()))
}

pub(super) fn without_positions(text: &[u8]) -> Cow<'_, [u8]> {
    POSITION.replace_all(text, b"")
}
