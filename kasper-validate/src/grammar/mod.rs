//! Obligations, as people write them in a rules file or type them to an agent.
//!
//! A check rendered as a sentence parses back to itself, so a lesson that Kasper writes is a rule like any other.

mod command;
mod limits;
mod mentions;
mod substitution;
mod tokens;

pub use command::CommandPattern;
pub(crate) use limits::limits_what_follows;
pub(crate) use mentions::{Stance, mentions};
pub use substitution::{Statement, Substitution};
pub(crate) use tokens::{Token, tokens};
