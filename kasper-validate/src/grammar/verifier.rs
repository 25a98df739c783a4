//! The ways to verify code that a text names.

use std::fmt;

use super::tokens;
use crate::commands::{CommandPattern, Purpose, commands_in};

/// A way to verify code, by its job and perhaps by its command.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Verifier {
    /// The job, as `the tests` or `the linter`.
    pub job: String,
    /// The command, if the text gives one that is fit for a shared file.
    pub command: Option<CommandPattern>,
}

impl Verifier {
    /// Those that `text` names: by their commands, or else by their jobs.
    ///
    /// ```
    /// # use kasper_validate::grammar::Verifier;
    /// let named = |text| Verifier::all_in(text).iter().map(ToString::to_string).collect::<Vec<_>>();
    /// assert_eq!(named("cargo clippy is red"), ["`cargo clippy`"]);
    /// assert_eq!(named("it does not compile"), ["the build"]);
    /// ```
    pub fn all_in(text: &str) -> Vec<Self> {
        let words = tokens(text);
        let commands = commands_in(&words, false).into_iter().filter_map(|mention| {
            let job = Purpose::of(mention.pattern.command()).first()?.noun();
            Some(Self { job, command: Some(mention.pattern).filter(CommandPattern::is_shareable) })
        });
        let commands: Vec<_> = commands.collect();
        if !commands.is_empty() {
            return commands;
        }
        Purpose::named(&words).into_iter().map(|purpose| Self { job: purpose.noun(), command: None }).collect()
    }
}

/// As a rule names it.
impl fmt::Display for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.command {
            Some(command) => command.fmt(f),
            None => f.write_str(&self.job),
        }
    }
}
