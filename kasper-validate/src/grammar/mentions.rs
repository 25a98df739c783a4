//! The commands that a text names, and what it wants of each.

use super::{
    CommandPattern, Token,
    command::{SUBCOMMANDS, family},
};

const VERBS: &[&str] = &["use", "using", "run", "running", "prefer"];
const NEGATIONS: &[&str] = &["not", "never", "don't", "avoid", "stop", "shouldn't", "mustn't"];
/// Words that may stand between a verb and its command.
const FILLERS: &[&str] = &["ever", "only", "always", "plain", "raw", "bare", "the"];
/// Subjects that make a verb a report and no order.
const REPORTERS: &[&str] = &["i", "they", "it", "you", "you're", "is", "are", "was", "were", "did", "keep", "still"];
const REQUESTS: &[&str] = &["can", "could", "would", "will", "please"];

/// A text that names more commands than this is a listing, and the rest are not read.
const MAX_MENTIONS: usize = 64;

/// What a text wants of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stance {
    /// "use X"
    Wanted,
    /// "never use Y", which stands on its own.
    Forbidden,
    /// "not Y" or "instead of Y", which contrasts it with another.
    Replaced,
    /// Named, and no more.
    Neutral,
}

#[derive(Debug)]
pub(crate) struct Mention {
    pub command: CommandPattern,
    pub stance: Stance,
    /// The number of the sentence that names it.
    pub sentence: usize,
}

/// The commands in `tokens`, in order. A question names none, unless it is a polite request.
pub(crate) fn mentions(tokens: &[Token<'_>]) -> Vec<Mention> {
    let mut found = Vec::new();
    for (number, sentence) in tokens.split_inclusive(|token| matches!(token, Token::Stop(_))).enumerate() {
        let requests = sentence.iter().take(3).any(|token| token.is_any(REQUESTS));
        if sentence.iter().any(|token| token.is_any(&["why"])) || (sentence.ends_with(&[Token::Stop('?')]) && !requests)
        {
            continue;
        }
        // The stance of the previous command, while a list such as "npm, yarn or bun" goes on.
        let (mut at, mut listed) = (0, None);
        while at < sentence.len() && found.len() < MAX_MENTIONS {
            let Some((command, length)) = command_at(&sentence[at..]) else {
                listed = listed.filter(|_| sentence[at] == Token::Pause || sentence[at].is_any(&["or", "nor", "and"]));
                at += 1;
                continue;
            };
            let stance = listed.unwrap_or_else(|| stance(&sentence[..at]));
            listed = Some(stance).filter(|stance| matches!(stance, Stance::Forbidden | Stance::Replaced));
            found.push(Mention { command, stance, sentence: number });
            at += length;
        }
    }
    found
}

/// The command that `tokens` begin with, and the number of tokens in it.
fn command_at(tokens: &[Token<'_>]) -> Option<(CommandPattern, usize)> {
    match *tokens.first()? {
        Token::Code(code) => Some((CommandPattern::new(code)?, 1)),
        Token::Word(word) if word.starts_with("./") || family(word).is_some() => {
            // In "just use pnpm", "just" is no program.
            if tokens.get(1).is_some_and(|next| next.is_any(&["use"])) {
                return None;
            }
            let mut words = vec![if word.starts_with("./") { word.to_owned() } else { word.to_ascii_lowercase() }];
            words.extend(tokens[1..].iter().take(4).map_while(|token| match token {
                Token::Word(word) if token.is_any(SUBCOMMANDS) || word.starts_with('-') => Some((*word).to_owned()),
                _ => None,
            }));
            Some((CommandPattern::new(&words.join(" "))?, words.len()))
        }
        _ => None,
    }
}

/// The stance that the words `before` a command take towards it.
fn stance(before: &[Token<'_>]) -> Stance {
    let mut back = before.iter().rev().filter(|token| !token.is_any(FILLERS));
    let [first, second, third] = [(); 3].map(|()| back.next().copied().unwrap_or(Token::Pause));
    let contrast = |last: Token<'_>, previous: Token<'_>| {
        (last.is_any(&["of"]) && previous.is_any(&["instead"]))
            || (last.is_any(&["than"]) && previous.is_any(&["rather"]))
    };
    if first.is_any(VERBS) {
        if contrast(second, third) {
            Stance::Replaced
        } else if second.is_any(NEGATIONS) || (second.is_any(&["to"]) && third.is_any(NEGATIONS)) {
            Stance::Forbidden
        } else if second.is_any(REPORTERS) && !third.is_any(REQUESTS) {
            Stance::Neutral
        } else {
            Stance::Wanted
        }
    } else if first.is_any(NEGATIONS) || first.is_any(&["over"]) || contrast(first, second) {
        Stance::Replaced
    } else if first.is_any(&["uses"]) && second.is_any(&["project", "repo", "repository", "codebase", "team"]) {
        Stance::Wanted
    } else {
        Stance::Neutral
    }
}
