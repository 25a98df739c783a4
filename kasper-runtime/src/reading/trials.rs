//! Reads logs again under checks that they did not run under. Each log is read once for a check.

use std::collections::BTreeMap;

use kasper_core::{
    Fingerprint,
    engines::{Check, Outcome, Rule},
};
use serde::{Deserialize, Serialize};

use super::{
    Reading, Session,
    delegates::{self, Delegated},
    scan::Scanner,
};
use crate::{
    Error, Kasper, Task,
    rulebook::{Chronicle, Rulebook},
};

/// How one log and its sub-agents fare under one check.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Trial {
    /// Of the log and the validator.
    version: Fingerprint,
    pub followed: u64,
    pub violated: u64,
    pub unknown: u64,
}

impl Kasper {
    /// For each of `checks`, its trial on each of `sessions` that can be read, or was before its log went.
    pub(crate) fn trials<'a>(
        &self,
        checks: &[Check],
        sessions: &[&'a Session],
        reading: &Reading,
    ) -> Result<Vec<Vec<(&'a Session, Trial)>>, Error> {
        let id = |check: &Check| Fingerprint::of(&check.sentence);
        let mut known = BTreeMap::new();
        for check in checks {
            known.insert(id(check), BTreeMap::<_, Trial>::from_iter(self.store.trials(id(check))?));
        }
        let validator = Fingerprint::of(self.engines.validator.version());
        let version = |Session { digest, .. }: &Session| {
            let parts = [digest.log.stamp.0, digest.delegates.0, digest.inheritance.until.into()];
            parts.iter().fold(validator, |all, part| all.and(part.to_le_bytes()))
        };
        let heard = reading.heard_with_parents();
        let sessions: Vec<_> = sessions.iter().copied().filter(|session| !heard.contains(&session.key)).collect();
        let is_due = |session: &&Session| {
            let is_known =
                |trials: &BTreeMap<_, Trial>| trials.get(&session.key).is_some_and(|it| it.version == version(session));
            !session.frozen && !known.values().all(is_known)
        };
        let due: Vec<_> = sessions.iter().copied().filter(is_due).collect();

        if !due.is_empty() {
            let rule = |check: &Check| Rule { id: id(check), check: Some(check.clone()), ..Rule::default() };
            let (rulebook, chronicle) = (Rulebook::imposing(checks.iter().map(rule).collect()), Chronicle::default());
            let scanner = Scanner::new(self, &rulebook, &chronicle, &reading.roots);
            let (delegates, mut new) = (delegates::by_top(&reading.sessions), Vec::new());
            for (done, session) in due.iter().enumerate() {
                self.ports.progress.report(Task::Backtesting, done, due.len());
                let own = delegates.get(&*session.key).map_or(&[][..], Vec::as_slice);
                // A log that has just become unreadable has no trial; its next scan reports why.
                let Ok(rulings) = self.hear(session, &scanner, Delegated::read(own, self.ports.sources())) else {
                    continue;
                };
                for &check in known.keys() {
                    let own = rulings.iter().filter(|ruling| ruling.bound.rule.id == check);
                    let count = |outcome| own.clone().filter(|ruling| ruling.verdict.outcome == outcome).count() as u64;
                    let [followed, violated, unknown] =
                        [Outcome::Followed, Outcome::Violated, Outcome::Unknown].map(count);
                    new.push((check, &session.key, Trial { version: version(session), followed, violated, unknown }));
                }
            }
            self.ports.progress.report(Task::Backtesting, due.len(), due.len());
            self.store
                .locked(|| new.iter().try_for_each(|(check, log, trial)| self.store.put_trial(*check, log, trial)))?;
            for (check, log, trial) in new {
                known.entry(check).or_default().insert(log.clone(), trial);
            }
        }
        let trial = |check, session: &'a Session| Some((session, *known.get(&id(check))?.get(&session.key)?));
        Ok(checks.iter().map(|check| sessions.iter().filter_map(|session| trial(check, session)).collect()).collect())
    }
}
