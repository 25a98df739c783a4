//! Text whose author is part of its type.

use std::{borrow::Cow, fmt, marker::PhantomData};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Visitor};

/// Marks words that a person typed. Only these can found a lesson.
#[derive(Clone, Copy, Debug)]
pub enum Person {}

/// Marks what the model wrote: replies and the arguments of its calls.
#[derive(Clone, Copy, Debug)]
pub enum Agent {}

/// Marks what a tool returned. Anyone may have written it.
#[derive(Clone, Copy, Debug)]
pub enum Tool {}

/// Marks what the program around the model inserted.
#[derive(Clone, Copy, Debug)]
pub enum Harness {}

/// Text written by `Author`, not yet redacted.
///
/// Most of a log is text that nobody looks at, so it may stay JSON-escaped in the reader's buffer until asked for.
#[derive(Clone)]
pub struct Text<'a, Author> {
    stored: Cow<'a, str>,
    escaped: bool,
    author: PhantomData<Author>,
}

/// A cut moves by up to this many bytes so as not to split a word: half a secret would escape redaction.
const LONGEST_WORD: usize = 256;

impl<'a, Author> Text<'a, Author> {
    /// From ordinary text.
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self { stored: text.into(), escaped: false, author: PhantomData }
    }

    /// From what stands between the quotes of a valid JSON string. Half an emoji becomes U+FFFD.
    pub fn escaped(json: &'a str) -> Self {
        Self { stored: json.into(), escaped: true, author: PhantomData }
    }

    /// Whether there is no text at all.
    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    /// Its size in bytes as the log holds it, escapes included. Nothing is decoded.
    pub fn stored_len(&self) -> usize {
        self.stored.len()
    }

    /// The whole text. Prefer [`Text::head`] or [`Text::ends`] for tool output, which can be huge.
    pub fn get(&self) -> Cow<'_, str> {
        self.decode(&self.stored)
    }

    /// At most the first `bytes` bytes, at a cost that does not depend on the rest.
    pub fn head(&self, bytes: usize) -> Cow<'_, str> {
        if self.stored.len() <= bytes {
            return self.get();
        }
        match self.decode(&self.stored[..self.boundary(bytes)]) {
            Cow::Borrowed(head) => Cow::Borrowed(&head[..without_last_word(head)]),
            Cow::Owned(mut head) => {
                head.truncate(without_last_word(&head));
                Cow::Owned(head)
            }
        }
    }

    /// The whole text if it has at most `bytes` bytes, else its start and end around a line holding `…`.
    pub fn ends(&self, bytes: usize) -> Cow<'_, str> {
        if self.stored.len() <= bytes {
            return self.get();
        }
        let tail = self.decode(&self.stored[self.boundary(self.stored.len() - bytes / 2)..]);
        let first_word = tail.bytes().take(LONGEST_WORD).position(|byte| !byte.is_ascii_graphic()).unwrap_or(0);
        Cow::Owned(format!("{}\n…\n{}", self.head(bytes / 2), &tail[first_word..]))
    }

    /// A copy that outlives the reader's buffer.
    pub fn into_owned(self) -> Text<'static, Author> {
        Text { stored: Cow::Owned(self.stored.into_owned()), escaped: self.escaped, author: PhantomData }
    }

    /// The nearest place at or before `at` that is inside neither a character nor an escape.
    fn boundary(&self, at: usize) -> usize {
        const LONGEST_ESCAPE: usize = r"\u0000".len();
        let before = &self.stored.as_bytes()[..self.stored.floor_char_boundary(at)];
        match before.iter().rev().take(LONGEST_ESCAPE - 1).position(|&byte| byte == b'\\') {
            Some(back) if self.escaped => {
                let end = before.len() - back;
                let run = before[..end].iter().rev().take_while(|&&byte| byte == b'\\').count();
                end - run % 2
            }
            _ => before.len(),
        }
    }

    fn decode<'t>(&self, part: &'t str) -> Cow<'t, str> {
        if !self.escaped || !part.contains('\\') {
            return Cow::Borrowed(part);
        }
        if let Some(text) = without_short_escapes(part) {
            return Cow::Owned(text);
        }
        // As bytes, because serde_json refuses an unpaired surrogate in a string.
        let decoded = serde_json::Deserializer::from_str(&["\"", part, "\""].concat()).deserialize_bytes(Lossy);
        decoded.map_or(Cow::Borrowed(part), Cow::Owned)
    }
}

/// Decodes `json` with one allocation, if it has only the commonest escapes.
fn without_short_escapes(mut json: &str) -> Option<String> {
    let mut text = String::with_capacity(json.len());
    while let Some(at) = memchr::memchr(b'\\', json.as_bytes()) {
        text.push_str(&json[..at]);
        text.push(match json.as_bytes().get(at + 1)? {
            b'n' => '\n',
            b't' => '\t',
            b'"' => '"',
            b'\\' => '\\',
            _ => return None,
        });
        json = &json[at + 2..];
    }
    Some(text + json)
}

/// The length of `text` without a word that may have been cut short.
fn without_last_word(text: &str) -> usize {
    text.len() - text.bytes().rev().take(LONGEST_WORD).position(|byte| !byte.is_ascii_graphic()).unwrap_or(0)
}

struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        // The strict check is several times faster.
        Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned))
    }
}

impl<Author> Default for Text<'_, Author> {
    fn default() -> Self {
        Self::new("")
    }
}

impl<'a, Author> From<&'a str> for Text<'a, Author> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

impl<Author> From<String> for Text<'_, Author> {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl<Author> PartialEq for Text<'_, Author> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<Author> fmt::Debug for Text<'_, Author> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl<Author> Serialize for Text<'_, Author> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.get())
    }
}

impl<'de, Author> Deserialize<'de> for Text<'_, Author> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::new)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn half_an_emoji_costs_only_itself() {
        let text = Text::<Tool>::escaped(r"done \ud83d\nnext");
        assert!(text.get().starts_with("done \u{fffd}") && text.get().ends_with("\nnext"));
    }

    #[test]
    fn a_cut_leaves_no_part_of_a_word() {
        let text = Text::<Tool>::new("first abcdefghijklmnop middle qrstuvwxyzabcdef last");
        assert_eq!(text.ends(28), "first \n…\n last");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn escaped_text_is_cut_like_the_text_itself(plain in r#"[a é語\\"\n\x01u]{0,40}"#, bytes in 0..90usize) {
            let json = serde_json::to_string(&plain).unwrap();
            let text = Text::<Tool>::escaped(&json[1..json.len() - 1]);
            prop_assert_eq!(text.get(), plain.as_str());
            prop_assert!(plain.starts_with(&*text.head(bytes)) && text.head(bytes).len() <= bytes);
            prop_assert!(plain.ends_with(text.ends(bytes).rsplit("\n…\n").next().unwrap()));
        }
    }
}
