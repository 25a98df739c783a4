//! Obligations, as people write them in a rules file or type them to an agent.
//!
//! Text becomes tokens, tokens become clauses, and each clause an order with a force, a verb, an object and terms.
//! Each kind of check then reads the orders that are its own. A check rendered as a sentence parses back to itself,
//! so a lesson that Kasper writes is a rule like any other.

mod clauses;
mod force;
mod glossary;
mod idioms;
pub(crate) mod lexicon;
mod order;
mod restate;
mod sentences;
mod substitution;
mod terms;
mod tokens;
mod verifier;

pub(crate) use order::{Adjunct, Force, Link, Order};
pub(crate) use sentences::orders;
pub use substitution::{Statement, Substitution};
pub(crate) use terms::{Moment, Terms};
pub(crate) use tokens::{Token, Words, tokens};
pub use verifier::Verifier;

pub use crate::commands::{CommandPattern, are_rivals, is_known};
