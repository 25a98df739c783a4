//! "Use X, not Y" as a person types it, read strictly enough to become a line in a shared file.

use std::fmt;

use super::{Force, Link, Order, Token, Words, orders, tokens};
use crate::{
    checks,
    commands::{self, CommandPattern, Mention, commands_in, family},
    document::Passage,
    paths::paths_in,
    words::either,
};

/// Places that are no limit, as in "in this repo".
const EVERYWHERE: &str = "repo repository project codebase monorepo workspace here future general place all any every";

/// One command that is to be used in place of others.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        let words = tokens(text);
        if commands_in(&words, false).is_empty() {
            return None;
        }
        let orders = orders(&words);
        let (wanted, avoided, stated) = Passage::read_alone(&words, &orders, checks::substitution)?;
        let is_sound = |other: &Mention| {
            let are_commands = other.pattern.is_certain() || are_rivals(&wanted, other);
            are_commands && are_whole(&wanted, other) && other.pattern.is_shareable()
        };
        if !wanted.pattern.is_shareable() || !avoided.iter().all(is_sound) {
            return None;
        }
        let avoided: Vec<_> = avoided.into_iter().map(|mention| mention.pattern).collect();
        let wants_it_too = |order: &Order<'_>| {
            order.force == Force::Must
                && commands_in(&order.object, false).iter().any(|own| avoided.contains(&own.pattern))
        };
        let is_limited = names_occasion(&words)
            || stated.iter().any(|&at| is_limited(&orders[at]))
            || orders.iter().any(wants_it_too);
        Some(Statement { substitution: Self { wanted: wanted.pattern, avoided }, unconditional: !is_limited })
    }
}

fn are_rivals(one: &Mention, other: &Mention) -> bool {
    commands::are_rivals(one.pattern.program(), other.pattern.program())
}

/// Whether both commands are known whole. "Use pnpm, not npm thanks" is; in "use git mv, not rm" the point is lost.
fn are_whole(wanted: &Mention, other: &Mention) -> bool {
    let is_bare = |own: &Mention| own.pattern.is_bare() && family(own.pattern.program()) != family("make");
    match (wanted.partial, other.partial) {
        (false, false) => true,
        (true, true) => false,
        _ => is_bare(wanted) && is_bare(other) && are_rivals(wanted, other),
    }
}

/// "If …", "in CI", "for this PR", "for `web/`".
fn is_limited(order: &Order<'_>) -> bool {
    let is_somewhere = |place: &[Token<'_>]| !place[..place.len().min(3)].has(EVERYWHERE);
    let is_something = |purpose: &[Token<'_>]| purpose.has("this that the") || !paths_in(purpose).is_empty();
    let limits = |link, words: &[Token<'_>]| {
        link != Link::Reason && (!matches!(link, Link::Where | Link::For) || is_somewhere(words))
    };
    order.adjuncts.iter().any(|adjunct| limits(adjunct.link, &adjunct.words))
        || order.object.after("in within inside under").is_some_and(is_somewhere)
        || order.object.after("for").is_some_and(|purpose| is_something(purpose) && is_somewhere(purpose))
}

fn names_occasion(words: &[Token<'_>]) -> bool {
    words.has("today temporarily") || words.has_pair("for", "now") || words.has_pair("this", "time once one")
}

impl fmt::Display for Substitution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Use {}, not {}.", self.wanted, either(&self.avoided))
    }
}
