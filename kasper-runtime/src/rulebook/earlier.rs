//! Rules that are on record, whether or not they are in force today.

use std::collections::BTreeSet;

use kasper_core::{Fingerprint, Timestamp, engines::Rule};

use super::{Given, Library, Rulebook, check_id};
use crate::{Error, Kasper, lessons::Past};

impl Kasper {
    /// The check of each rule that git or a snapshot shows the project to have had.
    pub(crate) fn former_checks(&self, rulebook: &Rulebook) -> Result<BTreeSet<Fingerprint>, Error> {
        let snapshots = self.store.snapshots::<Vec<Given>>(&self.project.root.to_string_lossy())?;
        let editions = self.commits(rulebook)?.editions.into_iter().chain(snapshots);
        rulebook.texts.load(&self.store)?;
        let library = Library::new(self, rulebook, &[]);
        Ok(editions.flat_map(|(_, files)| library.assemble(&files).rules).filter_map(|rule| check_id(&rule)).collect())
    }

    /// Whether a rules file held at `time` a rule that `is_it`, given the rule and the stamp of its entry. The texts of
    /// the rulebook must have been loaded.
    pub(crate) fn had_rule(
        &self,
        time: Timestamp,
        Past { reading, rulebook }: Past<'_>,
        is_it: impl Fn(&Rule, Option<Timestamp>) -> bool,
    ) -> bool {
        let library = Library::new(self, rulebook, &[]);
        reading
            .chronicle
            .at(time)
            .files
            .iter()
            .any(|file| library.parse(file).iter().any(|(rule, stamp)| is_it(rule, *stamp)))
    }

    /// Every instruction in any text that git, a snapshot or a log has shown. They name no file.
    pub(crate) fn instructions_on_record(&self, rulebook: &Rulebook) -> Result<Vec<Rule>, Error> {
        // Reading git's history brings its texts into the store.
        self.commits(rulebook)?;
        Ok(self.store.texts()?.iter().flat_map(|(_, text)| self.engines.validator.rules("", text)).collect())
    }
}
