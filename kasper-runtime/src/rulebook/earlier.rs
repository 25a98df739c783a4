//! Rules that are on record, whether or not they are in force today.

use std::collections::BTreeSet;

use kasper_core::{Fingerprint, Timestamp, engines::Rule};

use super::{Chronicle, Given, Library, Rulebook, check_id};
use crate::{Error, Kasper};

impl Kasper {
    /// The check of each rule that git or a snapshot shows the project to have had.
    pub(crate) fn former_checks(&self, rulebook: &Rulebook) -> Result<BTreeSet<Fingerprint>, Error> {
        let snapshots = self.store.snapshots::<Vec<Given>>(&self.project.root.to_string_lossy())?;
        let editions = self.commits(rulebook)?.editions.into_iter().chain(snapshots);
        rulebook.texts.load(&self.store)?;
        let library = Library::new(self, rulebook, &[]);
        Ok(editions.flat_map(|(_, files)| library.assemble(&files).rules).filter_map(|rule| check_id(&rule)).collect())
    }

    /// Whether `rule` of `rulebook` was written down at `time`. The texts of `rulebook` must have been loaded.
    pub(crate) fn was_written(&self, rule: &Rule, time: Timestamp, chronicle: &Chronicle, rulebook: &Rulebook) -> bool {
        let library = Library::new(self, rulebook, &[]);
        let is_it = |(old, _): &(Rule, _)| old.text == rule.text || (old.check.is_some() && old.check == rule.check);
        let was_there = || chronicle.at(time).files.iter().any(|file| library.parse(file).iter().any(is_it));
        rulebook.imposed || (rulebook.audience(rule).since.is_none_or(|since| since <= time) && was_there())
    }

    /// Whether the entry with `stamp` was in a rules file at `time`. The texts of `rulebook` must have been loaded.
    pub(crate) fn was_entered(
        &self,
        stamp: Timestamp,
        time: Timestamp,
        chronicle: &Chronicle,
        rulebook: &Rulebook,
    ) -> bool {
        let library = Library::new(self, rulebook, &[]);
        chronicle.at(time).files.iter().any(|file| library.parse(file).iter().any(|(_, since)| *since == Some(stamp)))
    }

    /// Every instruction in any text that git, a snapshot or a log has shown. They name no file.
    pub(crate) fn instructions_on_record(&self, rulebook: &Rulebook) -> Result<Vec<Rule>, Error> {
        // Reading git's history brings its texts into the store.
        self.commits(rulebook)?;
        Ok(self.store.texts()?.iter().flat_map(|(_, text)| self.engines.validator.rules("", text)).collect())
    }
}
