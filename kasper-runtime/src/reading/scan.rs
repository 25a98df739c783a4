//! Passes one log through the engines. It touches no store, so it can run on any thread.

use std::{
    error::Error,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
};

use kasper_core::{
    Fingerprint,
    engines::{Key, Loop, Note, Observer, Remark},
    redact,
    session::{Channel, Event, EventKind, HarnessKind, SessionInfo, Sink},
};
use kasper_hosts::{Log, Sources};
use kasper_report::{EpisodeReport, RulesSource, Unread};
use kasper_store::CachedLog;

use super::{
    delegates::{self, Delegate, Delegated},
    digest::{Detail, Digest, Found, Inheritance},
    in_force::{HeldTo, InForce},
    tallies,
    verdicts::{Hearing, Ruling},
};
use crate::{
    Engines, Kasper,
    rulebook::{Chronicle, Library, Rulebook},
};

/// Changes whenever this file would make another digest of the same findings.
const VERSION: &str = "scan 4";
const TITLE_CHARS: usize = 100;
const MAX_ANCHORS: usize = 256;

/// One log to scan.
pub struct Job {
    pub(super) key: String,
    pub(super) own: bool,
    pub(super) log: Log,
    pub(super) inheritance: Inheritance,
    pub(super) delegates: Vec<Delegate>,
    /// Where the last scan stopped.
    pub(super) earlier: Option<(Digest, Detail)>,
}

/// What came of a [`Job`].
pub struct Scanned(pub(super) Result<Box<(CachedLog<Digest>, Detail)>, Unread>);

pub(super) struct Scanner<'a> {
    sources: Sources<'a>,
    engines: &'a Engines,
    pub library: Library<'a>,
    pub chronicle: &'a Chronicle,
    pub home: Option<PathBuf>,
    version: Fingerprint,
    key: Key,
}

impl<'a> Scanner<'a> {
    pub fn new(kasper: &'a Kasper, rulebook: &'a Rulebook, chronicle: &'a Chronicle, roots: &'a [PathBuf]) -> Self {
        let (engines, library) = (&kasper.engines, Library::new(kasper, rulebook, roots));
        let versions =
            [engines.loops.version(), engines.learner.version(), format!("{VERSION} {}", kasper_hosts::VERSION)];
        let version = versions.iter().fold(library.version(), Fingerprint::and);
        let home = kasper.ports.environment.home();
        Self { sources: kasper.ports.sources(), engines, library, chronicle, home, version, key: kasper.ports.key }
    }

    /// Whether `digest` was made by these engines, under the rules that are now known to have been in force.
    pub fn is_current(&self, digest: &Digest) -> bool {
        digest.version == self.version(digest.held_to)
    }

    fn version(&self, held_to: HeldTo) -> Fingerprint {
        let files = self.chronicle.fingerprint(held_to.span, held_to.source == RulesSource::Log);
        self.version.and(files.0.to_le_bytes())
    }

    pub fn scan(&self, job: Job) -> Scanned {
        let path = job.log.path.clone();
        // Not even a panic in a library's parser may end the batch.
        let digest = catch_unwind(AssertUnwindSafe(|| self.digest(job)));
        let digest = digest.unwrap_or_else(|_| Err("Kasper failed on it, which is a bug; please report it".into()));
        Scanned(digest.map(Box::new).map_err(|error| super::unread(&path, &error.to_string())))
    }

    /// Goes on from the last scan if its states are still of use, and otherwise starts afresh.
    fn digest(&self, mut job: Job) -> Result<(CachedLog<Digest>, Detail), Box<dyn Error>> {
        let resumed = job.earlier.take().and_then(|earlier| self.read(&job, Some(earlier)).ok());
        resumed.map_or_else(|| self.read(&job, None), Ok)
    }

    fn read(
        &self,
        job: &Job,
        earlier: Option<(Digest, Detail)>,
    ) -> Result<(CachedLog<Digest>, Detail), Box<dyn Error>> {
        let (log, mut inheritance) = (&job.log, job.inheritance);
        let delegated = Delegated::read(&job.delegates, self.sources);
        let reader = log.open(self.sources, earlier.as_ref().and_then(|(_, detail)| detail.cursor.as_ref()))?;
        let earlier = earlier.filter(|_| reader.resumed());
        let (found, mut detail) = earlier.map(|(digest, detail)| (digest.found, detail)).unwrap_or_default();
        let in_force = InForce::new(self, reader.host(), log.modified, std::mem::take(&mut detail.rules));
        let mut pass = Pass {
            loops: self.engines.loops.watch(&detail.loops, self.key)?,
            rules: Hearing::new(in_force, delegated, inheritance),
            notes: self.engines.learner.watch(&detail.notes)?,
            inheritance,
            found,
            detail,
        };
        let reading = reader.read(&mut pass)?;
        pass.rules.finish()?.into_iter().for_each(|ruling| pass.tally(ruling));

        let Pass { mut found, mut detail, loops, rules, notes, .. } = pass;
        found.delegates = rules.delegated.logs.into_iter().map(|(key, _)| key).collect();
        let (held_to, rules) = rules.in_force.finish();
        detail.recent.redact();
        let detail = Detail { cursor: reading.cursor, loops: loops.save(), rules, notes: notes.save(), ..detail };
        inheritance.seniority.get_or_insert_with(|| {
            let ended = found.ended.unwrap_or(log.modified);
            [
                self.sources.files.metadata(&log.path).ok().flatten().and_then(|file| file.created).unwrap_or(ended),
                ended,
            ]
        });
        let digest = Digest {
            log: log.clone(),
            version: self.version(held_to),
            delegates: delegates::fingerprint(&job.delegates),
            held_to,
            info: redacted(reading.info),
            damage: reading.damage,
            inheritance,
            found,
        };
        Ok((CachedLog { key: job.key.clone(), own: job.own, digest }, detail))
    }
}

/// One log on its way through the engines.
struct Pass<'a> {
    loops: Box<dyn Observer<Loop>>,
    rules: Hearing<'a>,
    notes: Box<dyn Observer<Note>>,
    inheritance: Inheritance,
    found: Found,
    detail: Detail,
}

impl Sink for Pass<'_> {
    fn event(&mut self, event: &Event<'_>) {
        self.note_background(event);
        self.detail.recent.push(event, &mut self.found.context);
        // The engines see a fork's copied history too, for their state; what they find in it is counted elsewhere.
        let (loops, rulings, notes) = (self.loops.observe(event), self.rules.observe(event), self.notes.observe(event));
        rulings.into_iter().for_each(|ruling| self.tally(ruling));
        if self.inheritance.covers(event.step) {
            return;
        }
        self.count(event);
        loops.into_iter().for_each(|found| self.keep_loop(found));
        notes.into_iter().for_each(|note| self.keep_note(note));
    }
}

impl Pass<'_> {
    fn note_background(&mut self, event: &Event<'_>) {
        let anchors = &mut self.found.anchors;
        if anchors.is_empty() || (matches!(event.kind, EventKind::Compaction) && anchors.len() < MAX_ANCHORS) {
            anchors.extend(event.record);
        }
        // Tokens are logged late, and under the next record.
        if let Some(record) = event.record.filter(|_| !matches!(event.kind, EventKind::Usage(_))) {
            let ends = &mut self.found.turn_ends;
            if !matches!(event.kind, EventKind::Person { .. }) || ends.len() == MAX_ANCHORS {
                ends.pop();
            }
            ends.push(record);
        }
    }

    fn count(&mut self, event: &Event<'_>) {
        let found = &mut self.found;
        found.counts.event(event);
        found.turn.follow(event);
        found.last_step = found.last_step.max(event.step);
        found.started = found.started.or(event.at);
        found.ended = found.ended.max(event.at);
        match &event.kind {
            EventKind::Usage(tokens) => found.tokens += *tokens,
            EventKind::Harness { text, kind: HarnessKind::Brief } if found.title.is_empty() => {
                found.title = redact::quote(&text.head(8 * TITLE_CHARS), TITLE_CHARS);
            }
            EventKind::Person { text, channel } if found.title.is_empty() => {
                let words = redact::quote(&text.head(8 * TITLE_CHARS), TITLE_CHARS);
                // A bare command such as `/clear` says nothing of the task.
                if *channel != Channel::Command || words.contains(' ') {
                    found.title = words;
                }
            }
            _ => {}
        }
    }

    fn keep_note(&mut self, note: Note) {
        if let Note::Remark(Remark { step, corrects: true, .. }) | Note::Corrected(step) = note {
            self.detail.recent.keep_around(step, &mut self.found.context);
        }
        self.found.notes.add(note);
    }

    fn keep_loop(&mut self, found: Loop) {
        let Found { episodes, nudges, context, .. } = &mut self.found;
        match found {
            Loop::Began(episode) => {
                self.detail.recent.keep_around(episode.step, context);
                episodes.push(EpisodeReport { call: self.detail.recent.call_at(episode.call_step), episode });
            }
            // One that began in a fork's copied history is not among these.
            Loop::Grew(extent) => {
                if let Some(last) =
                    episodes.last_mut().filter(|last| last.episode.extent.first_step == extent.first_step)
                {
                    last.episode.extent = extent;
                }
            }
            Loop::Nudge(nudge) => nudges.push(nudge),
        }
    }

    fn tally(&mut self, ruling: Ruling) {
        let own_step = ruling.delegate.is_none().then_some(ruling.verdict.step);
        if let (true, Some(step)) = (tallies::count(&mut self.found.tallies, ruling), own_step) {
            self.detail.recent.keep_around(step, &mut self.found.context);
        }
    }
}

pub(super) fn redacted(mut info: SessionInfo) -> SessionInfo {
    let SessionInfo { id, parent, forked_from, agent, cwd, branch, provider, model, .. } = &mut info;
    for text in [parent, forked_from, agent, cwd, branch, provider, model].into_iter().flatten().chain([id]) {
        *text = redact::redact(text).chars().take(1024).collect();
    }
    info
}
