//! Makes logged text fit to send: plain, redacted, short, and unable to pass for anything but text.

use std::{borrow::Cow, iter, sync::LazyLock};

use kasper_core::{redact::redact, session::Text};
use regex::Regex;

/// What stands where [`cut`] removed the middle of a text.
const CUT: &str = " … ";

/// How many more bytes are redacted than can be kept, so that a secret on a cut is seen whole. It spans a private key.
const MARGIN: usize = 8 << 10;

/// Terminal colour codes, control characters, and characters that hide text or reorder it.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f",
        r"\u{200b}\u{202a}-\u{202e}\u{2060}\u{2066}-\u{2069}\u{feff}\u{e0000}-\u{e007f}]",
    );
    Regex::new(pattern).expect("the pattern is constant")
});

/// The start and end of `text` in at most `chars` characters, redacted, at a cost that does not depend on its length.
pub fn excerpt<Author>(text: &Text<'_, Author>, chars: usize) -> String {
    if chars == 0 {
        return String::new();
    }
    let ends = text.ends(chars * char::MAX_LEN_UTF8 + MARGIN);
    // Redaction comes after this, because a colour code inside a secret would hide it.
    let visible = INVISIBLE.replace_all(&ends, "");
    let lines = visible.split(['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}']).map(str::trim_end);
    let plain = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    cut(redact(&plain).trim_start(), chars).into_owned()
}

/// [`excerpt`], for text whose author does not matter.
pub fn excerpt_of(text: &str, chars: usize) -> String {
    excerpt(&Text::<()>::new(text), chars)
}

/// `text` in at most `chars` characters. The middle goes, since a command's verdict and a reply's upshot come last.
pub fn cut(text: &str, chars: usize) -> Cow<'_, str> {
    if text.len() <= chars || width(text) <= chars {
        return Cow::Borrowed(text);
    }
    let Some(kept) = chars.checked_sub(width(CUT)) else { return Cow::Borrowed("") };
    let head_end = text.char_indices().nth(kept - kept / 2).map_or(0, |(at, _)| at);
    let tail_start = text.char_indices().rev().take(kept / 2).last().map_or(text.len(), |(at, _)| at);
    // Half a word misleads: "10 failed" must not become "0 failed".
    let head_end = head_end - split_word(text[head_end..].chars(), text[..head_end].chars().rev());
    let tail_start = tail_start + split_word(text[..tail_start].chars().rev(), text[tail_start..].chars());
    Cow::Owned([text[..head_end].trim_end(), CUT, text[tail_start..].trim_start()].concat())
}

/// How many bytes of `kept` belong to a short word that goes on in `removed`. Both run away from the cut.
fn split_word(mut removed: impl Iterator<Item = char>, kept: impl Iterator<Item = char>) -> usize {
    const LONGEST_WORD: usize = 16;
    if !removed.next().is_some_and(|c| c.is_ascii_alphanumeric()) {
        return 0;
    }
    kept.take(LONGEST_WORD).position(|c| !c.is_ascii_alphanumeric()).unwrap_or(0)
}

/// Ever smaller limits to [`cut`] to, from `chars` down to 0, for a text that grows by an unknown amount when escaped.
pub fn narrowing(chars: usize) -> impl Iterator<Item = usize> {
    iter::successors(Some(chars), |&chars| (chars > 0).then(|| chars * 15 / 16))
}

/// `text` as it is sent. No line of it can pass for a label, a chat template's token or a file to attach.
pub fn escape(text: &str) -> String {
    escape_mentions(text).replace("<|", r"<\|").replace('\n', "\n| ")
}

/// Puts a backslash before each `@` that has none: some agents' programs replace `@path` with that file's content.
pub fn escape_mentions(text: &str) -> String {
    text.replace(r"\@", "@").replace('@', r"\@")
}

/// A model's words without the escapes that it copied from what was sent, a backend's wide dollar sign among them.
pub fn unescape(text: &str) -> String {
    text.replace(r"\@", "@").replace('＄', "$")
}

/// The length of `text` as the input cap counts it.
pub fn width(text: &str) -> usize {
    text.chars().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_both_ends_within_the_limit() {
        assert_eq!(cut("één twee drie vier vijf", 11), "één … vijf");
        assert_eq!(cut("tests have run, and 10 failed", 19), "tests … failed");
        assert_eq!(cut("short", 5), "short");
        assert!((0..12).all(|chars| width(&cut("語語語語語語語語語語語語", chars)) <= chars));
    }

    #[test]
    fn a_colour_code_does_not_hide_a_secret() {
        let coloured = format!("\x1b[31msk-{0}\x1b[0m{0} failed\r\n\r\nnext\u{2028}last", "a1B2c3D4e5");
        assert_eq!(excerpt_of(&coloured, 100), "[redacted] failed\nnext\nlast");
    }

    #[test]
    fn escaping_a_mention_twice_is_escaping_it_once() {
        let once = escape_mentions(r"@a.md \@b.md @@c");
        assert_eq!(once, r"\@a.md \@b.md \@\@c");
        assert_eq!(escape_mentions(&once), once);
    }
}
