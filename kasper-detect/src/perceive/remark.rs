//! What is said between calls: the agent's remarks, and the host's answer to a reply that had no call.

use std::sync::LazyLock;

use kasper_core::{
    redact::redact,
    session::{Agent, Harness, Text},
};
use regex::bytes::Regex;

use super::{Memory, compile, lines};

const COMPARED_BYTES: usize = 512;

static ABOUT_FORM: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?i)\b(?:format|pars(?:e|ed|ing)|invalid|malformed|valid JSON|actions?|tool (?:calls?|use)|use a tool",
        r"|(?:your|previous|last) (?:reply|response|message)|please|try again)\b",
    ))
});

/// How many words `text` has, if each of its sentences has been said before, whatever the case and punctuation.
/// Otherwise 0. The words of code blocks do not count, but new code is news.
pub(crate) fn restated_words(text: &Text<'_, Agent>, memory: &mut Memory) -> u8 {
    let (bytes, ends) = (text.stored_len(), text.ends(COMPARED_BYTES));
    let text = redact(&ends);
    let prose = text.split("```").step_by(2);
    let (mut words, mut has_news, mut letters) = (0, false, Vec::new());
    for sentence in prose.flat_map(|prose| prose.as_bytes().split(|byte| b".!?\n".contains(byte))) {
        words += sentence.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count();
        letters.clear();
        letters.extend(
            sentence.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).map(u8::to_ascii_lowercase),
        );
        has_news |= !letters.is_empty() && memory.learn(memory.print([b"said", &letters[..]]));
    }
    has_news |= text
        .split("```")
        .skip(1)
        .step_by(2)
        .fold(false, |news, code| memory.learn(memory.print(["code", code])) | news);
    // The size stands for the part that was left out.
    has_news |= bytes > COMPARED_BYTES && memory.learn(memory.print([&b"size"[..], bytes.to_string().as_bytes()]));
    if has_news { 0 } else { u8::try_from(words).unwrap_or(u8::MAX) }
}

/// Whether `text` is about a reply's form. Some logs leave a call out and keep its result.
pub(crate) fn is_rejection(text: &Text<'_, Harness>) -> bool {
    lines(text.head(COMPARED_BYTES).as_bytes()).next().is_some_and(|line| ABOUT_FORM.is_match(line))
}
