//! `validate`: how well one session kept its rules.

mod export;
mod tools;

use std::path::PathBuf;

use kasper_core::{engines::Profile, session::Role};
use kasper_report::{Checked, Validation};

pub use self::tools::{ValidationTool, validation_tools};
use super::Selector;
use crate::{
    Error, Kasper,
    reading::{Reading, Session},
};

/// Which session to validate, and against what.
#[derive(Clone, Debug, Default)]
pub struct ValidateOptions {
    /// The start of its id, or the path of its log. By default, the session that was active last.
    pub session: Option<String>,
    /// Logs to choose from, in place of this project's.
    pub paths: Vec<PathBuf>,
    /// Which built-in checks apply, in place of the `profile` setting.
    pub profile: Option<Profile>,
    /// Whether the text gives the evidence of every check, rather than of a few breaches.
    pub details: bool,
}

impl Kasper {
    /// Holds one session and its sub-agents to the rules of its day. It changes no project file.
    pub fn validate(&self, options: &ValidateOptions) -> Result<Validation, Error> {
        self.require_enabled()?;
        let selector = options.session.clone().map_or(Selector::Last(usize::MAX), Selector::Session);
        // Under the configured profile, so that a look with another does not have every log read again.
        let (reading, selector) = self.read_to_select(selector, &options.paths, &self.rulebook())?;
        let profile = options.profile.unwrap_or(self.config.profile);
        Ok(Validation { details: options.details, ..self.validation(&selector, &reading, profile)? })
    }

    fn validation(&self, selector: &Selector, reading: &Reading, profile: Profile) -> Result<Validation, Error> {
        let session = subject(selector, reading)?;
        let rulebook = self.rulebook_for(profile);
        let verdicts = self.verdicts(session, reading, &rulebook)?.into_iter();
        let checks = verdicts.map(|(session, rule, verdict)| Checked::new(&session.digest.info.id, &rule, verdict));
        let unchecked = rulebook.rules.iter().filter(|rule| rule.check.is_none());
        let (info, found) = (&session.digest.info, &session.digest.found);
        Ok(Validation {
            session: info.id.clone(),
            host: info.host.clone(),
            title: found.title.clone(),
            ended: found.ended,
            counts: found.counts,
            unchecked_instructions: unchecked.filter(|rule| rulebook.gives(rule, &info.host)).count(),
            skipped: rulebook.unread.clone(),
            ..Validation::of(checks.collect())
        })
    }
}

/// The one session that `selector` means: that of its id, or else the latest which is no sub-agent's.
fn subject<'a>(selector: &Selector, reading: &'a Reading) -> Result<&'a Session, Error> {
    let work: Vec<_> = reading.work().collect();
    let rank = |session: &&Session| {
        let (digest, info) = (&session.digest, &session.digest.info);
        let is_named = matches!(selector, Selector::Session(id) if info.id.starts_with(id));
        (is_named, info.role != Role::Subagent, !session.frozen, digest.found.started.is_some(), digest.ended())
    };
    match (selector.choose(&work)?.into_iter().max_by_key(rank), selector, reading.skipped.first()) {
        (Some(session), ..) if !session.frozen => Ok(session),
        (Some(session), ..) => Err(Error::Usage(format!(
            "the log of {} is gone, so it cannot be read again; `kasper audit` keeps its findings",
            session.digest.info.id
        ))),
        (None, Selector::Session(id), _) => Err(Error::Usage(format!(
            "no session here has the id `{id}`; `kasper audit --json` lists them, and a log's path works too"
        ))),
        (None, _, Some(file)) => Err(Error::Usage(format!("{}: {}", file.path, file.reason))),
        (None, _, None) => Err(Error::Usage(
            "no session was found; run Kasper where you have used a coding agent, or name a log: `kasper validate PATH`"
                .into(),
        )),
    }
}
