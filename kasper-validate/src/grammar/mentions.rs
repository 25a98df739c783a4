//! The commands that a text names, and what it wants of each.

use super::{
    CommandPattern, Token,
    command::{SUBCOMMANDS, family},
    tokens::sentences,
};

const VERBS: &str = "use using run running prefer";
const NEGATIONS: &str = "not never don't avoid stop shouldn't mustn't";
/// Words that may stand between a verb and its command.
const FILLERS: &str = "ever only always plain raw bare the";
/// Words after which a verb is an order, whatever comes before them.
const OPENERS: &str = "we please pls always and but so";
/// Words that may lead from the start of a clause to an order. After any other, the verb describes or sets a task.
const LEAD_INS: &str = "you i agents just only also no nope ok okay hey again actually instead now do should must can \
    could would will need have want told said asked supposed remember be make sure to let's it's already";
/// Words that end a command that was typed without backticks.
const AFTER_COMMAND: &str = "not never don't instead rather over or nor and but because since so as here for in to from \
    on with at if when unless please always only again anymore ever directly everywhere is use";
const REQUESTS: &str = "can could would will please";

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
    /// Whether the next word may be a sub-command that we don't know.
    pub partial: bool,
}

/// The commands in `tokens`, in order.
pub(crate) fn mentions(tokens: &[Token<'_>]) -> Vec<Mention> {
    let mut found = Vec::new();
    for (number, sentence) in sentences(tokens).enumerate() {
        let mood = Mood::of(sentence);
        // The stance of the previous command, while a list such as "npm, yarn or bun" goes on.
        let (mut at, mut listed) = (0, None);
        while at < sentence.len() && found.len() < MAX_MENTIONS {
            let Some((command, length)) = command_at(&sentence[at..]) else {
                listed = listed.filter(|_| sentence[at] == Token::Pause || sentence[at].is_any("or nor and"));
                at += 1;
                continue;
            };
            let (before, after) = (&sentence[..at], &sentence[at + length..]);
            let stance = match mood {
                Mood::Statement => listed.unwrap_or_else(|| stance(before, after)),
                Mood::Reproach if before.last().is_some_and(|last| last.is_any(VERBS)) => Stance::Forbidden,
                Mood::Reproach | Mood::Question => Stance::Neutral,
            };
            let runs_on = matches!(after.first(), Some(next @ Token::Word(_)) if !next.is_any(AFTER_COMMAND));
            let partial = runs_on && matches!(sentence[at], Token::Word(_));
            listed = Some(stance).filter(|stance| matches!(stance, Stance::Forbidden | Stance::Replaced));
            found.push(Mention { command, stance, sentence: number, partial });
            at += length;
        }
    }
    found
}

#[derive(Clone, Copy)]
enum Mood {
    /// An order, a statement or a polite request.
    Statement,
    /// "Why did you use Y?"
    Reproach,
    Question,
}

impl Mood {
    fn of(sentence: &[Token<'_>]) -> Self {
        let has = |words| sentence.iter().any(|token| token.is_any(words));
        let pair = |first, second| sentence.windows(2).take(4).any(|it| it[0].is_any(first) && it[1].is_any(second));
        if has("why") {
            let reproach = pair("why", "did are do") && has("you") && !has(NEGATIONS);
            if reproach { Self::Reproach } else { Self::Question }
        } else if pair("should shall do does did is", "we i you it")
            || (sentence.ends_with(&[Token::Stop('?')]) && !pair(REQUESTS, "we you use"))
        {
            Self::Question
        } else {
            Self::Statement
        }
    }
}

/// The command that `tokens` begin with, and the number of tokens in it.
fn command_at(tokens: &[Token<'_>]) -> Option<(CommandPattern, usize)> {
    match *tokens.first()? {
        Token::Code(code) => Some((CommandPattern::new(code)?, 1)),
        Token::Word(word) if word.starts_with("./") || family(word).is_some() => {
            // In "just use pnpm" and "just this once", "just" is no program.
            if tokens[0].is_any("just go make") && tokens.get(1).is_some_and(|next| next.is_any("use this sure")) {
                return None;
            }
            let mut words = vec![if word.starts_with("./") { word.to_owned() } else { word.to_ascii_lowercase() }];
            words.extend(tokens.windows(2).take(4).map_while(|pair| match pair[1] {
                Token::Word(word) if pair[1].is_any(SUBCOMMANDS) || word.starts_with('-') => Some(word.to_owned()),
                Token::Word(word) if pair[0].is_any("run exec") && family(word).is_some() => Some(word.to_owned()),
                _ => None,
            }));
            Some((CommandPattern::new(&words.join(" "))?, words.len()))
        }
        _ => None,
    }
}

/// The stance that the words around a command take towards it.
fn stance(before: &[Token<'_>], after: &[Token<'_>]) -> Stance {
    let words: Vec<_> = before.iter().rev().take(16).skip_while(|token| token.is_any(FILLERS)).copied().collect();
    let is = |back: usize, wanted| words.get(back).is_some_and(|word| word.is_any(wanted));
    let contrast = |back| (is(back, "of") && is(back + 1, "instead")) || (is(back, "than") && is(back + 1, "rather"));
    if is(0, VERBS) {
        if contrast(1) {
            Stance::Replaced
        } else if is(1, NEGATIONS) || (is(1, "to ever") && is(2, NEGATIONS)) {
            Stance::Forbidden
        } else if is(1, "you") && !is(2, REQUESTS) {
            // "You use npm" may be a complaint.
            Stance::Neutral
        } else if leads_to_order(&words[1..]) {
            Stance::Wanted
        } else {
            Stance::Neutral
        }
    } else if is(0, NEGATIONS) || is(0, "over") || contrast(0) {
        Stance::Replaced
    } else if (is(0, "uses") && is(1, "project repo repository codebase team"))
        || (leads_to_order(&words) && is_contrasted(after))
    {
        Stance::Wanted
    } else {
        Stance::Neutral
    }
}

/// Whether these words, the nearest first, only lead from the start of a clause to an order.
fn leads_to_order(back: &[Token<'_>]) -> bool {
    back.iter()
        .find(|token| !token.is_any(LEAD_INS))
        .is_none_or(|token| *token == Token::Pause || token.is_any(OPENERS))
}

/// Whether "not Y" follows, as in "pnpm, not npm".
fn is_contrasted(after: &[Token<'_>]) -> bool {
    let after = after.strip_prefix(&[Token::Pause]).unwrap_or(after);
    after.first().is_some_and(|next| next.is_any("not never")) && command_at(&after[1..]).is_some()
}
