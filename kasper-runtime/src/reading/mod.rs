//! Brings the store's findings up to date with the logs, in three steps: list, scan, commit.

mod context;
mod delegates;
mod digest;
mod forks;
mod in_force;
mod lineage;
mod replay;
mod scan;
mod shared_rule;
mod tallies;
mod trials;
mod verdicts;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use kasper_core::{Fingerprint, redact::redact, session::Role};
use kasper_hosts::Log;
use kasper_report::Unread;
use kasper_store::CachedLog;

pub use self::scan::{Job, Scanned};
use self::{delegates::Delegate, digest::Detail, scan::Scanner};
pub(crate) use self::{digest::Digest, trials::Trial};
use crate::{
    Error, Kasper, Task,
    rulebook::{Chronicle, Rulebook, Texts},
};

/// How many scans are committed in one transaction.
const BATCH: usize = 64;

/// One log's findings, and its place among the others.
pub(crate) struct Session {
    pub key: String,
    own: bool,
    pub digest: Digest,
    /// Whether the log is gone.
    pub frozen: bool,
    /// The id that it shares with its forks, resumes and sub-agents.
    pub origin: String,
    /// For a sub-agent, the agent at the top.
    pub parent_agent: Option<String>,
}

impl Session {
    fn new(CachedLog { key, own, digest }: CachedLog<Digest>, frozen: bool) -> Self {
        Self { key, own, digest, frozen, origin: String::new(), parent_agent: None }
    }

    /// Whether `name` is its agent, or the one that it is rolled up into.
    pub fn belongs_to(&self, name: &str) -> bool {
        [Some(self.digest.agent()), self.parent_agent.as_deref()]
            .into_iter()
            .flatten()
            .any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Whether it is someone's work, rather than the host's housekeeping or a call to Kasper's judge.
    pub fn is_work(&self) -> bool {
        self.digest.info.role != Role::Housekeeping
    }
}

/// All that was read.
#[derive(Default)]
pub(crate) struct Reading {
    /// Whether these are the project's own logs under its own rules. Only they make its history.
    pub own: bool,
    /// In the order of their paths.
    pub sessions: Vec<Session>,
    pub skipped: Vec<Unread>,
    /// The rules files that they were held to.
    pub chronicle: Chronicle,
    /// The tops of the project's working trees.
    roots: Vec<PathBuf>,
}

impl Reading {
    /// The logs of someone's work.
    pub fn work(&self) -> impl Iterator<Item = &Session> + Clone {
        self.sessions.iter().filter(|session| session.is_work())
    }

    /// The keys of the sub-agents' logs whose calls are judged among their parent's.
    fn heard_with_parents(&self) -> BTreeSet<&String> {
        self.sessions.iter().flat_map(|session| &session.digest.found.delegates).collect()
    }
}

/// The number of sessions, counting forks, resumes and sub-agents with their origin.
pub(crate) fn distinct<'a>(sessions: impl IntoIterator<Item = &'a Session>) -> usize {
    sessions.into_iter().map(|session| &session.origin).collect::<BTreeSet<_>>().len()
}

impl Kasper {
    /// Reads what is new in the logs at `paths`, or in all of this project's if there are none.
    pub(crate) fn read(&self, paths: &[PathBuf], rulebook: &Rulebook) -> Result<Reading, Error> {
        let own = paths.is_empty() && !rulebook.imposed;
        let (roots, chronicle) = (self.roots()?, self.chronicle(rulebook, own)?);
        let listing = if paths.is_empty() {
            kasper_hosts::list_project(self.ports.sources(), &self.ports.environment, &roots)
        } else {
            let real =
                |path: &PathBuf| self.ports.files.real_path(&self.project.cwd.join(path)).map_err(Error::io(path));
            kasper_hosts::list_paths(self.ports.sources(), &paths.iter().map(real).collect::<Result<Vec<_>, _>>()?)
        };
        let skipped = listing.skipped.iter().map(|file| unread(&file.path, &file.reason)).collect();
        let mut reading = Reading { own, skipped, ..Reading::default() };

        let scanner = Scanner::new(self, rulebook, &chronicle, &roots);
        let mut cached: BTreeMap<_, _> =
            self.store.logs::<Digest>(own)?.into_iter().map(|log| (log.key.clone(), log)).collect();
        let jobs = self.jobs(listing.logs, &mut cached, &scanner, &mut reading)?;
        self.scan(jobs, &scanner, &mut reading)?;
        self.keep_vanished(cached.into_values(), &mut reading)?;

        let jobs = forks::rescans(&mut reading.sessions, self.ports.sources());
        self.scan(jobs, &scanner, &mut reading)?;
        reading.sessions.sort_by(|a, b| a.key.cmp(&b.key));
        let jobs = delegates::rescans(&mut reading.sessions);
        self.scan(jobs, &scanner, &mut reading)?;

        reading.sessions.sort_by(|a, b| a.key.cmp(&b.key));
        reading.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        lineage::link(&mut reading.sessions);
        drop(scanner);
        Ok(Reading { chronicle, roots, ..reading })
    }

    /// Changes whenever one of the project's logs does. It reads none of them through.
    pub(crate) fn logs_fingerprint(&self) -> Result<Fingerprint, Error> {
        let listing = kasper_hosts::list_project(self.ports.sources(), &self.ports.environment, &self.roots()?);
        Ok(listing.logs.iter().fold(Fingerprint::default(), |all, log| all.and(log.stamp.0.to_le_bytes())))
    }

    /// Takes `logs` out of `cached`. Those that are up to date go to `reading`, and the rest become jobs.
    fn jobs(
        &self,
        logs: Vec<Log>,
        cached: &mut BTreeMap<String, CachedLog<Digest>>,
        scanner: &Scanner<'_>,
        reading: &mut Reading,
    ) -> Result<Vec<Job>, Error> {
        let own = reading.own;
        let listed = logs.into_iter().map(|log| {
            let key = key_of(&log, own);
            let inherited_until = cached.get(&key).map_or(0, |known| known.digest.inheritance.until);
            (key.clone(), Delegate { key, log, inherited_until })
        });
        let (listed, mut jobs): (BTreeMap<_, _>, _) = (listed.collect(), Vec::new());
        for Delegate { key, log, .. } in listed.values() {
            let known = match cached.remove(key) {
                Some(known) if scanner.is_current(&known.digest) && known.digest.log.stamp == log.stamp => {
                    reading.sessions.push(Session::new(known, false));
                    continue;
                }
                known => known.map(|known| known.digest),
            };
            let delegates = delegates::expected(log, known.as_ref(), &listed);
            // Sub-agents' calls are put in from the start.
            let can_resume = |known: &Digest| {
                scanner.is_current(known) && delegates.is_empty() && known.delegates == delegates::fingerprint(&[])
            };
            let earlier = if known.as_ref().is_some_and(can_resume) { self.store.log_with_detail(key)? } else { None };
            let inheritance = known.map(|known| known.inheritance).unwrap_or_default();
            jobs.push(Job { key: key.clone(), own, log: log.clone(), inheritance, delegates, earlier });
        }
        Ok(jobs)
    }

    pub(crate) fn is_gone(&self, path: &Path) -> bool {
        matches!(self.ports.files.metadata(path), Ok(None))
    }

    /// The project's working trees, and those since removed, whose sessions are still its own.
    fn roots(&self) -> Result<Vec<PathBuf>, Error> {
        let known = self.store.roots()?;
        let removed = known.iter().filter(|root| self.is_gone(root)).cloned();
        let roots = Vec::from_iter(removed.chain(self.project.roots(&*self.ports.files)).collect::<BTreeSet<_>>());
        if roots != known {
            self.store.set_roots(&roots)?;
        }
        Ok(roots)
    }

    /// What is known of the project's own logs, or, if it has none, of those that were named.
    pub(crate) fn known_logs(&self) -> Result<Vec<CachedLog<Digest>>, Error> {
        let own = self.store.logs(true)?;
        Ok(if own.is_empty() { self.store.logs(false)? } else { own })
    }

    fn scan(&self, mut jobs: Vec<Job>, scanner: &Scanner<'_>, reading: &mut Reading) -> Result<(), Error> {
        let total = jobs.len();
        if total == 0 {
            return Ok(());
        }
        let texts = &scanner.library.rulebook.texts;
        texts.load(&self.store)?;
        // The largest first, so that no worker is left alone with one at the end.
        jobs.sort_by_key(|job| std::cmp::Reverse(job.log.bytes));
        self.ports.progress.report(Task::Reading, 0, total);

        let (mut batch, mut done, mut committed) = (Vec::new(), 0, Ok(()));
        self.ports.workers.run(jobs, &|job| scanner.scan(job), &mut |Scanned(result)| {
            match result {
                Ok(scanned) => batch.push(*scanned),
                Err(file) => reading.skipped.push(file),
            }
            done += 1;
            self.ports.progress.report(Task::Reading, done, total);
            if committed.is_ok() && (batch.len() == BATCH || done == total) {
                committed = self.commit(std::mem::take(&mut batch), texts, reading);
            }
        });
        committed
    }

    fn commit(
        &self,
        batch: Vec<(CachedLog<Digest>, Detail)>,
        texts: &Texts,
        reading: &mut Reading,
    ) -> Result<(), Error> {
        self.store.locked(|| {
            texts.save(&self.store)?;
            batch.iter().try_for_each(|(log, detail)| self.store.put_log(log, detail))
        })?;
        reading.sessions.extend(batch.into_iter().map(|(log, _)| Session::new(log, false)));
        Ok(())
    }

    /// Hosts delete old logs. The project's own keep their findings, unless the session has only moved.
    fn keep_vanished(
        &self,
        unlisted: impl Iterator<Item = CachedLog<Digest>>,
        reading: &mut Reading,
    ) -> Result<(), Error> {
        let live: BTreeSet<_> = reading.sessions.iter().map(|session| session.digest.identity()).collect();
        let (mut frozen, mut stale) = (Vec::new(), Vec::new());
        for log in unlisted {
            if log.own && !live.contains(&log.digest.identity()) {
                frozen.push(Session::new(log, true));
            } else if log.own || self.is_gone(&log.digest.log.path) {
                stale.push(log.key);
            }
        }
        reading.sessions.extend(frozen);
        if !stale.is_empty() {
            self.store.locked(|| stale.iter().try_for_each(|key| self.store.remove_log(key)))?;
        }
        Ok(())
    }
}

fn key_of(log: &Log, own: bool) -> String {
    format!("{}\n{}\n{own}", log.path.display(), log.part.as_deref().unwrap_or_default())
}

fn unread(path: &Path, reason: &str) -> Unread {
    Unread { path: path.display().to_string(), reason: redact(reason).into_owned() }
}
