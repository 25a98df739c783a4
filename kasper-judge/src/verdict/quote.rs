//! Looks a model's quote up in the session.

use std::{ops::Range, sync::LazyLock};

use kasper_core::{
    redact::{self, MASK},
    session::Step,
};
use regex::Regex;

use crate::condense::Passage;

/// The most characters that are kept of a quote.
const LONGEST: usize = 300;

/// The fewest bytes of letters and digits in a quote that is part of a text, and in one that is a whole text.
const LEAST_OF_PART: usize = 8;
const LEAST_OF_WHOLE: usize = 3;

/// Marks that a model adds, drops or swaps when it copies, and the dollar sign, which a backend may have widened.
const DECORATION: &[char] = &['"', '\'', '`', '*', '“', '”', '‘', '’', '$', '＄'];

/// Where a model joins passages: at one of our labels that it copied too, or at an ellipsis.
static JOINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\[[0-9]+\](?: [a-z0-9 ,'-]{1,32}(?::|\n|$))?|…|\.\.\.").expect("the pattern is constant")
});

/// The step and the session's own words for `quote`, unless it is not there or is too slight to show anything.
///
/// Of a quote in several pieces every piece must be there, and the longest is returned.
pub fn find(quote: &str, passages: &[Passage]) -> Option<(Step, String)> {
    let texts: Vec<_> = passages.iter().map(|passage| (passage, Folded::new(&passage.text))).collect();
    let locate = |piece: &str| {
        let piece = Folded::new(piece).text;
        let places = texts.iter().filter_map(|(passage, folded)| Some((*passage, folded.locate(&piece)?)));
        // A request often names the very thing that the agent then did: the deed is the better evidence.
        let places = places.map(|(passage, span)| (passage, widened(&passage.text, span)));
        places.max_by_key(|(passage, words)| (is_telling(words, &passage.text), passage.by_agent))
    };
    let (passage, words) = locate(quote).or_else(|| {
        let pieces = JOINT.split(quote).filter(|piece| substance(piece) > 0);
        let found: Option<Vec<_>> = pieces.map(locate).collect();
        found?.into_iter().max_by_key(|(_, words)| substance(words))
    })?;
    is_telling(words, &passage.text).then(|| (passage.step, redact::quote(words, LONGEST)))
}

/// Whether `text` holds `piece`, white space and escaping aside.
pub fn occurs(piece: &str, text: &str) -> bool {
    Folded::new(text).text.contains(&Folded::new(piece).text)
}

/// Whether `words` say enough. A single word does only if it is all of `whole`, as "Done." may be.
fn is_telling(words: &str, whole: &str) -> bool {
    let one_word = words.trim_matches(|c: char| !c.is_alphanumeric()).bytes().all(|byte| byte.is_ascii_alphabetic());
    match substance(words) {
        bytes if bytes == substance(whole) => bytes >= LEAST_OF_WHOLE,
        bytes => bytes >= LEAST_OF_PART && !one_word,
    }
}

fn substance(text: &str) -> usize {
    text.split(MASK).flat_map(str::chars).filter(|c| c.is_alphanumeric()).map(char::len_utf8).sum()
}

/// `span` of `text`, with the quotation marks that touch it.
fn widened(text: &str, span: Range<usize>) -> &str {
    let start = text[..span.start].trim_end_matches(DECORATION).len();
    let end = text.len() - text[span.end..].trim_start_matches(DECORATION).len();
    &text[start..end]
}

/// A text without what copying changes: white space, escapes, quotation marks and the bars of continued lines.
struct Folded {
    text: String,
    /// For each byte of `text`, its place in the original.
    origins: Vec<usize>,
}

impl Folded {
    fn new(original: &str) -> Self {
        let mut folded = Self { text: String::new(), origins: Vec::new() };
        let mut after_backslash = false;
        for (at, c) in original.char_indices() {
            let is_space = c.is_whitespace() || (after_backslash && matches!(c, 'n' | 'r' | 't'));
            after_backslash = c == '\\';
            if !(is_space || after_backslash || c == '|' || DECORATION.contains(&c)) {
                folded.text.push(c);
                folded.origins.extend(at..at + c.len_utf8());
            }
        }
        folded
    }

    /// Where in the original the folded `piece` is.
    fn locate(&self, piece: &str) -> Option<Range<usize>> {
        let start = self.text.find(piece)?;
        let origins = &self.origins[start..start + piece.len()];
        Some(*origins.first()?..origins.last()? + 1)
    }
}
