//! "Use X, not Y", where X and Y are commands.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CommandPattern, Stance, Token, mentions, mentions::Mention, tokens};

/// Words that limit a statement to some cases, some places or one occasion.
const CONDITIONS: &[&str] =
    &["if", "when", "unless", "except", "until", "while", "inside", "under", "today", "once", "temporarily"];
/// The same, in two words.
const OCCASIONS: &[[&str; 2]] =
    &[["for", "now"], ["this", "time"], ["this", "one"], ["this", "task"], ["this", "case"]];

/// One command that is to be used in place of others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "substitution")]
pub struct Substitution {
    /// What to use.
    pub wanted: CommandPattern,
    /// What not to use.
    pub avoided: Vec<CommandPattern>,
}

/// A substitution as someone stated it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// What was said.
    pub substitution: Substitution,
    /// Whether it was said with no limit of case, place or time.
    pub unconditional: bool,
}

impl Substitution {
    /// The first substitution that `text` states.
    ///
    /// ```
    /// # use kasper_validate::grammar::Substitution;
    /// let said = Substitution::parse("No, we use pnpm here, never npm").map(|said| said.substitution.to_string());
    /// assert_eq!(said.as_deref(), Some("Use `pnpm`, not `npm`."));
    /// ```
    pub fn parse(text: &str) -> Option<Statement> {
        let tokens = tokens(text);
        let mentions = mentions(&tokens);
        let instead = tokens.iter().any(|token| token.is_any(&["instead"]));
        mentions.iter().enumerate().filter(|(_, wanted)| wanted.stance == Stance::Wanted).find_map(|(at, wanted)| {
            let replaced = |other: &&Mention| replaces(wanted, other, instead);
            let mut avoided: Vec<_> = mentions[at + 1..].iter().take_while(replaced).collect();
            if avoided.is_empty() {
                avoided.extend(mentions[..at].iter().rev().take_while(replaced));
                avoided.reverse();
            }
            let unconditional = !avoided.is_empty() && !is_limited(&tokens, &mentions);
            let avoided: Vec<_> = avoided.into_iter().map(|mention| mention.command.clone()).collect();
            let substitution = Self { wanted: wanted.command.clone(), avoided };
            (!substitution.avoided.is_empty()).then_some(Statement { substitution, unconditional })
        })
    }
}

/// Whether the text offers `wanted` in the place of `other`, rather than giving two separate orders.
fn replaces(wanted: &Mention, other: &Mention, says_instead: bool) -> bool {
    let rivals = wanted.command.family().is_some() && wanted.command.family() == other.command.family();
    let commands = rivals || other.command.is_certain();
    let distance = wanted.sentence.abs_diff(other.sentence);
    wanted.command != other.command
        && match other.stance {
            Stance::Replaced => (commands && distance == 0) || (rivals && distance == 1),
            Stance::Forbidden => {
                let same_program = wanted.command.program() == other.command.program();
                distance <= 1 && ((rivals && !same_program) || (commands && says_instead))
            }
            Stance::Wanted | Stance::Neutral => false,
        }
}

fn is_limited(tokens: &[Token<'_>], mentions: &[Mention]) -> bool {
    // "Use pnpm in web/" holds for one folder, and "use npm there" makes an exception.
    let place = |pair: &[Token<'_>]| {
        pair[0].is_any(&["in", "for", "within"])
            && matches!(pair[1], Token::Code(path) | Token::Word(path) if path.contains('/'))
    };
    let occasion = |pair: &[Token<'_>]| OCCASIONS.iter().any(|[a, b]| pair[0].is_any(&[a]) && pair[1].is_any(&[b]));
    let mut wanted = mentions.iter().filter(|mention| mention.stance == Stance::Wanted);
    let contradicted = wanted.any(|wanted| {
        let avoided = |other: &&Mention| matches!(other.stance, Stance::Forbidden | Stance::Replaced);
        mentions.iter().filter(avoided).any(|other| other.command == wanted.command)
    });
    contradicted
        || tokens.iter().any(|token| token.is_any(CONDITIONS))
        || tokens.windows(2).any(|pair| place(pair) || occasion(pair))
}

impl fmt::Display for Substitution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let avoided: Vec<_> = self.avoided.iter().map(ToString::to_string).collect();
        write!(f, "Use {}, not {}.", self.wanted, avoided.join(" or "))
    }
}
