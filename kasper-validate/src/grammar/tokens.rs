//! Splits prose into words, code spans and punctuation.

/// A piece of a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    /// What stood in backticks.
    Code(&'a str),
    /// A comma, colon, dash or bracket.
    Pause,
    /// The end of a sentence, and the character that ended it.
    Stop(char),
}

impl Token<'_> {
    /// Whether this is one of the space-separated `words`, in any letter case and with any apostrophe or none.
    pub fn is_any(&self, words: &str) -> bool {
        fn letters(word: &str) -> impl Iterator<Item = char> {
            word.chars().filter(|c| !matches!(c, '\'' | '’')).map(|c| c.to_ascii_lowercase())
        }
        matches!(self, Self::Word(word) if words.split(' ').any(|other| letters(word).eq(letters(other))))
    }
}

pub(crate) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        if index % 2 == 1 {
            tokens.push(Token::Code(part.trim()));
            continue;
        }
        for chunk in part.split_inclusive(|c: char| c.is_whitespace() || ",;()—–".contains(c)) {
            let word = chunk.trim_start_matches(|c: char| !c.is_alphanumeric() && !"-./".contains(c));
            let word = word.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/');
            let word = if word == "/" { "" } else { word };
            let after = chunk.rsplit(char::is_alphanumeric).next().unwrap_or_default();
            tokens.extend((!word.is_empty()).then_some(Token::Word(word)));
            if let Some(stop) = ['?', '.', '!', '\n'].into_iter().find(|&stop| after.contains(stop)) {
                tokens.push(Token::Stop(stop));
            } else if after.contains([',', ';', ':', '(', ')', '—', '–', '-', '/']) {
                tokens.push(Token::Pause);
            }
        }
    }
    tokens
}

pub(super) fn sentences<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.split_inclusive(|token| matches!(token, Token::Stop(_)))
}
