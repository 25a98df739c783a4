//! Typed text as plain words, and phrases to look for among them.

use std::{collections::HashMap, ops::Range};

use kasper_core::Fingerprint;

/// Contractions and shorthand, without their apostrophes.
fn spelt_out(word: &str, has_apostrophe: bool) -> Option<&'static [&'static str]> {
    Some(match (word, has_apostrophe) {
        ("cant" | "cannot", _) => &["can", "not"],
        ("wont", _) => &["will", "not"],
        ("dont", _) => &["do", "not"],
        ("doesnt", _) => &["does", "not"],
        ("didnt", _) => &["did", "not"],
        ("isnt", _) => &["is", "not"],
        ("arent", _) => &["are", "not"],
        ("wasnt", _) => &["was", "not"],
        ("werent", _) => &["were", "not"],
        ("shouldnt", _) => &["should", "not"],
        ("couldnt", _) => &["could", "not"],
        ("wouldnt", _) => &["would", "not"],
        ("havent", _) => &["have", "not"],
        ("hasnt", _) => &["has", "not"],
        ("im", _) => &["i", "am"],
        ("ive", _) => &["i", "have"],
        ("weve", _) => &["we", "have"],
        ("youve", _) => &["you", "have"],
        ("youre", _) => &["you", "are"],
        ("thats", _) => &["that", "is"],
        ("whats", _) => &["what", "is"],
        ("wheres", _) => &["where", "is"],
        ("theres", _) => &["there", "is"],
        ("lets", _) => &["let", "us"],
        ("its", true) => &["it", "is"],
        ("were", true) => &["we", "are"],
        ("id", true) => &["i", "would"],
        ("ill", true) => &["i", "will"],
        ("pls" | "plz", _) => &["please"],
        ("u", _) => &["you"],
        _ => return None,
    })
}

/// The punctuation after a word, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pause {
    None,
    Comma,
    Stop,
    Question,
}

#[derive(Debug)]
pub(crate) struct Word {
    /// In lower case, with "hmmmm" as "hmm".
    pub plain: String,
    /// Where it stands in its text.
    pub span: Range<usize>,
    pub pause: Pause,
}

impl Word {
    /// Whether it is one of the space-separated `list`.
    pub fn is(&self, list: &str) -> bool {
        list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == self.plain.as_bytes())
    }
}

/// The words of `text`, without its URLs.
pub(crate) fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut start = 0;
    for chunk in text.split_inclusive(char::is_whitespace) {
        let is_apostrophe = |c: char| matches!(c, '\'' | '’');
        let mut at = start;
        for piece in chunk.split_inclusive(|c: char| !c.is_alphanumeric() && !is_apostrophe(c)) {
            let word = piece.trim_matches(|c: char| !c.is_alphanumeric());
            if !word.is_empty() && !chunk.contains("://") {
                let from = at + piece.find(word).unwrap_or_default();
                push(&mut words, word, word.contains(is_apostrophe), from..from + word.len());
            }
            at += piece.len();
        }
        if let Some(last) = words.last_mut() {
            last.pause = last.pause.max(pause_after(chunk));
        }
        start += chunk.len();
    }
    words
}

fn push(words: &mut Vec<Word>, word: &str, has_apostrophe: bool, span: Range<usize>) {
    let (mut plain, mut latest) = (String::with_capacity(word.len()), [' '; 2]);
    for letter in word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase) {
        if latest != [letter; 2] || letter.is_numeric() {
            plain.push(letter);
        }
        latest = [latest[1], letter];
    }
    let word = |plain| Word { plain, span: span.clone(), pause: Pause::None };
    match spelt_out(&plain, has_apostrophe) {
        Some(parts) => words.extend(parts.iter().map(|part| word((*part).into()))),
        None => words.push(word(plain)),
    }
}

fn pause_after(chunk: &str) -> Pause {
    let marks = &chunk[chunk.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
    let is_dash = marks.len() == chunk.len() && chunk.starts_with(['-', '–', '—']);
    match marks {
        _ if marks.contains(['?', '？']) => Pause::Question,
        _ if marks.contains(['.', '!', ';', '\n', '。']) || is_dash => Pause::Stop,
        _ if marks.contains(',') || (marks.contains(')') && !marks.contains("()")) => Pause::Comma,
        _ => Pause::None,
    }
}

/// The same for the same words, whatever their case, markup and punctuation.
pub(crate) fn wording(text: &str) -> Fingerprint {
    let letters = text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    Fingerprint::of(letters.collect::<String>())
}

/// The sentences among `words`.
pub(crate) fn sentences(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    words.split_inclusive(|word| word.pause >= Pause::Stop)
}

/// The part of `text` that holds `words`, with the backticks and quotation marks that belong to them.
pub(crate) fn spanned<'a>(text: &'a str, words: &[Word]) -> &'a str {
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return "" };
    widened(text, first.span.start..last.span.end).unwrap_or_default().trim_end_matches(['.', ',', '?', '!', ';', ':'])
}

/// `span` of `text` with the marks that cling to either end, or `None` if that leaves it inside out.
pub(crate) fn widened(text: &str, span: Range<usize>) -> Option<&str> {
    let start = text[..span.start].trim_end_matches(|c: char| !c.is_whitespace() && !c.is_alphanumeric()).len();
    text.get(start..text[span.end..].find(char::is_whitespace).map_or(text.len(), |rest| span.end + rest))
}

/// Phrases, each with a meaning, found by their first word.
pub(crate) struct Phrases<T>(HashMap<&'static str, Vec<(Vec<&'static str>, T)>>);

impl<T: Copy> Phrases<T> {
    /// From lists in which commas part the phrases.
    pub fn of(lists: impl IntoIterator<Item = (&'static str, T)>) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for (list, meaning) in lists {
            for mut phrase in list.split(',').map(str::split_whitespace) {
                if let Some(first) = phrase.next() {
                    index.entry(first).or_default().push((phrase.collect(), meaning));
                }
            }
        }
        Self(index)
    }

    /// The length and meaning of each phrase that `words` begin with.
    pub fn opening<'a>(&'a self, words: &'a [Word]) -> impl Iterator<Item = (usize, T)> + 'a {
        let known = words.first().and_then(|first| self.0.get(&*first.plain)).into_iter().flatten();
        let fits = |rest: &[&str]| rest.len() < words.len() && rest.iter().zip(&words[1..]).all(|(a, b)| *a == b.plain);
        known.filter(move |(rest, _)| fits(rest)).map(|(rest, meaning)| (rest.len() + 1, *meaning))
    }

    /// The longest of them.
    pub fn longest(&self, words: &[Word]) -> Option<(usize, T)> {
        self.opening(words).max_by_key(|(length, _)| *length)
    }

    /// The meaning of each phrase anywhere in `words`.
    pub fn within<'a>(&'a self, words: &'a [Word]) -> impl Iterator<Item = T> + 'a {
        (0..words.len()).flat_map(|at| self.opening(&words[at..])).map(|(_, meaning)| meaning)
    }
}
