//! The verdicts on one session and its sub-agents, for a scan or for a closer look.

use std::{io, sync::Arc};

use kasper_core::{
    engines::{Rule, StateError, Verdict},
    session::{Event, EventKind},
};

use super::{
    Reading, Session,
    delegates::{self, Delegated},
    digest::Inheritance,
    in_force::{InForce, Saved},
    scan::Scanner,
    tallies::binds,
};
use crate::{
    Error, Kasper,
    rulebook::{Bound, Rulebook},
};

/// A verdict that counts.
pub(super) struct Ruling {
    pub bound: Arc<Bound>,
    pub verdict: Verdict,
    /// The key and session id of the sub-agent in whose log its step is.
    pub delegate: Option<(String, String)>,
}

/// Takes a log's events, and puts its sub-agents' calls between them.
pub(super) struct Hearing<'a> {
    pub in_force: InForce<'a>,
    pub delegated: Delegated,
    inheritance: Inheritance,
    is_in_copy: bool,
    fault: Option<StateError>,
}

impl<'a> Hearing<'a> {
    pub fn new(in_force: InForce<'a>, delegated: Delegated, inheritance: Inheritance) -> Self {
        Self { in_force, delegated, inheritance, is_in_copy: false, fault: None }
    }

    pub fn observe(&mut self, event: &Event<'_>) -> Vec<Ruling> {
        if self.delegated.withholds(event) {
            return Vec::new();
        }
        // A fork reads the files anew where its copy ends.
        if let Some(at) = event.at {
            let was_in_copy = std::mem::replace(&mut self.is_in_copy, self.inheritance.covers(event.step));
            if was_in_copy && !self.is_in_copy {
                self.in_force.reread(at);
            }
        }
        let mut rulings = self.catch_up(Some(event));
        self.in_force.follow(event);
        if !matches!(event.kind, EventKind::Rules { .. }) {
            rulings.extend(self.judge(event));
        }
        rulings
    }

    /// What the sub-agents did after the log's last event.
    pub fn finish(&mut self) -> Result<Vec<Ruling>, StateError> {
        let rulings = self.catch_up(None);
        self.fault.take().map_or(Ok(rulings), Err)
    }

    fn catch_up(&mut self, own: Option<&Event<'_>>) -> Vec<Ruling> {
        let mut rulings = Vec::new();
        while let Some(event) = self.delegated.next_before(own) {
            rulings.extend(self.judge(&event));
        }
        rulings
    }

    fn judge(&mut self, event: &Event<'_>) -> Vec<Ruling> {
        let verdicts = self.in_force.judge(event).map_err(|fault| self.fault = Some(fault)).unwrap_or_default();
        let ruling = |(bound, verdict): (Arc<Bound>, Verdict)| {
            let delegate = self.delegated.log_at(verdict.step, verdict.at).cloned();
            // A sub-agent answers to its prompt in its own log.
            let counts = match delegate {
                Some(_) => bound.audience.agents.is_empty(),
                None => !self.inheritance.covers(verdict.step),
            };
            counts.then_some(Ruling { bound, verdict, delegate })
        };
        verdicts.into_iter().filter_map(ruling).collect()
    }
}

impl Kasper {
    /// Reads `session` again with its sub-agents, under the rules of its day. It is one of `reading`.
    ///
    /// Each verdict comes with its rule and the session in whose log its step is.
    pub(crate) fn verdicts<'a>(
        &self,
        session: &'a Session,
        reading: &'a Reading,
        rulebook: &Rulebook,
    ) -> Result<Vec<(&'a Session, Rule, Verdict)>, Error> {
        rulebook.texts.load(&self.store)?;
        let scanner = Scanner::new(self, rulebook, &reading.chronicle, &reading.roots);
        let delegates = delegates::by_top(&reading.sessions).remove(&*session.key).unwrap_or_default();
        let delegated = Delegated::read(&delegates, self.ports.sources());
        let with_key = |key: &str| reading.sessions.iter().find(|other| other.key == key);
        let heard_with_parent: Vec<_> = delegated.logs.iter().map(|(key, _)| key.clone()).collect();

        let mut logs = vec![(session, delegated)];
        let readable = delegates.iter().filter_map(|delegate| with_key(&delegate.key)).filter(|child| !child.frozen);
        logs.extend(readable.filter(|child| child.is_work()).map(|child| (child, Delegated::default())));
        let mut verdicts = Vec::new();
        for (log, delegated) in logs {
            let rulings = self.hear(log, &scanner, delegated);
            let rulings =
                rulings.map_err(|error| Error::io(&log.digest.log.path)(io::Error::other(error.to_string())))?;
            for Ruling { bound, verdict, delegate } in rulings {
                if binds(&bound.audience.agents, &log.digest, heard_with_parent.contains(&log.key)) {
                    let place = delegate.and_then(|(key, _)| with_key(&key)).unwrap_or(log);
                    verdicts.push((place, bound.rule.clone(), Verdict { rule: bound.rule.id, ..verdict }));
                }
            }
        }
        Ok(verdicts)
    }

    pub(super) fn hear(
        &self,
        session: &Session,
        scanner: &Scanner<'_>,
        delegated: Delegated,
    ) -> Result<Vec<Ruling>, Box<dyn std::error::Error>> {
        let log = &session.digest.log;
        let reader = log.open(self.ports.sources(), None)?;
        let in_force = InForce::new(scanner, reader.host(), log.modified, Saved::default());
        let (mut hearing, mut rulings) = (Hearing::new(in_force, delegated, session.digest.inheritance), Vec::new());
        reader.read(&mut |event: &Event<'_>| rulings.extend(hearing.observe(event)))?;
        rulings.extend(hearing.finish()?);
        Ok(rulings)
    }
}
