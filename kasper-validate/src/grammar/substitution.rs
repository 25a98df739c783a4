//! "Use X, not Y", where X and Y are commands.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CommandPattern, Stance, limits::is_limited, mentions, mentions::Mention, tokens};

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
        let instead = tokens.iter().any(|token| token.is_any("instead"));
        mentions.iter().enumerate().filter(|(_, wanted)| wanted.stance == Stance::Wanted).find_map(|(at, wanted)| {
            let replaced = |other: &&Mention| replaces(wanted, other, instead);
            let mut avoided: Vec<_> = mentions[at + 1..].iter().take_while(replaced).collect();
            if avoided.is_empty() {
                avoided.extend(mentions[..at].iter().rev().take_while(replaced));
                avoided.reverse();
            }
            let sentences = [avoided.first()?.sentence, avoided.last()?.sentence];
            let (first, last) = (sentences[0].min(wanted.sentence), sentences[1].max(wanted.sentence));
            let unconditional = !is_limited(&tokens, first, last) && !makes_exception(&mentions);
            let avoided = avoided.into_iter().map(|mention| mention.command.clone()).collect();
            Some(Statement { substitution: Self { wanted: wanted.command.clone(), avoided }, unconditional })
        })
    }
}

/// Whether the text offers `wanted` in the place of `other`, rather than giving two separate orders.
fn replaces(wanted: &Mention, other: &Mention, says_instead: bool) -> bool {
    let rivals = wanted.command.family().is_some() && wanted.command.family() == other.command.family();
    let commands = rivals || other.command.is_certain();
    let distance = wanted.sentence.abs_diff(other.sentence);
    wanted.command != other.command
        && are_whole(wanted, other)
        && match other.stance {
            Stance::Replaced => (commands && distance == 0) || (rivals && distance == 1),
            Stance::Forbidden => {
                let same_program = wanted.command.program() == other.command.program();
                distance <= 1 && ((rivals && !same_program) || (commands && says_instead))
            }
            Stance::Wanted | Stance::Neutral => false,
        }
}

/// Whether both commands are known whole. "Use pnpm, not npm thanks" is; in "use git mv, not rm" the point is lost.
fn are_whole(wanted: &Mention, other: &Mention) -> bool {
    let bare = |mention: &Mention| !mention.command.has_arguments() && !mention.command.runs_tasks();
    match (wanted.partial, other.partial) {
        (false, false) => true,
        (true, true) => false,
        _ => bare(wanted) && bare(other) && wanted.command.family() == other.command.family(),
    }
}

/// Whether the text wants a command in one place and not in another.
fn makes_exception(mentions: &[Mention]) -> bool {
    let avoided = mentions.iter().filter(|other| matches!(other.stance, Stance::Forbidden | Stance::Replaced));
    let mut wanted = mentions.iter().filter(|mention| mention.stance == Stance::Wanted);
    wanted.any(|wanted| avoided.clone().any(|other| other.command == wanted.command))
}

impl fmt::Display for Substitution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let avoided: Vec<_> = self.avoided.iter().map(ToString::to_string).collect();
        write!(f, "Use {}, not {}.", self.wanted, avoided.join(" or "))
    }
}
