//! The calls that a pass makes to models.

use std::{
    cell::Cell,
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use kasper_core::{Fingerprint, Timestamp, session::Role};
use kasper_report::AttemptOutcome;

use super::{SOON, Shift};
use crate::{Error, Kasper, commands::score::Run, lessons::days, metering::CAP_REACHED, reading::Session};

/// The most requests into which the judge condenses a session.
pub(super) const MAX_REQUESTS: u32 = 3;
/// A session that has a score and goes on is scored again only after this long a pause.
const SETTLED: Duration = Duration::from_secs(30 * 60);

impl Kasper {
    /// Scores the idle sessions that people began since `installed`, and then has the model group what they said.
    pub(super) async fn score_idle_sessions(&self, installed: Timestamp, shift: &mut Shift<'_>) -> Result<(), Error> {
        let (worker, past) = (shift.worker, shift.past);
        let queue = self.sessions_to_score(installed, shift)?;
        if queue.is_empty() {
            return Ok(());
        }
        let allowance = self.allowance()?;
        past.rulebook.texts.load(&self.store)?;
        let mut run = Run::new(past, worker.backends, Some(&allowance));
        for (done, session) in queue.iter().enumerate() {
            // With no judge there is nothing to read the log for, and nothing to remember.
            if let Err(why) = self.connect(session, &mut run) {
                shift.log.paused.push(format!("Scoring waits for a judge. {why}"));
                continue;
            }
            if !self.hold_lease(worker, Some(queue.len() - done), false)? {
                return Ok(());
            }
            let Some(outcome) = self.attempt(session, &mut run).await? else {
                shift.log.paused.push(format!("Scoring waits: {CAP_REACHED}."));
                break;
            };
            match outcome {
                AttemptOutcome::Scored { score } => shift.report.scored.push(score),
                AttemptOutcome::Failed { error } => shift.log.paused.push(format!("A session was not scored. {error}")),
                _ => {}
            }
            shift.log.tried.insert(session.key.clone(), self.attempt_state(session));
            self.save_progress(shift)?;
        }
        shift.log.paused.sort();
        shift.log.paused.dedup();

        if !shift.report.scored.is_empty() && self.now.saturating_since(shift.log.consulted) >= days(1) {
            let is_asked = Cell::new(false);
            if self.hold_lease(worker, None, true)? {
                self.consult(past, worker.backends, Some(&allowance), &|_| is_asked.set(true)).await?;
            }
            if is_asked.get() {
                shift.log.consulted = self.now;
            }
        }
        Ok(())
    }

    /// The latest first, and sub-agents last, since the cap may not reach to all.
    fn sessions_to_score<'a>(&self, installed: Timestamp, shift: &mut Shift<'a>) -> Result<Vec<&'a Session>, Error> {
        let (work, scores) = (shift.past.reading.work(), self.store.scores()?);
        let scored: BTreeMap<_, _> = scores.iter().map(|scored| (&scored.session, scored.at)).collect();
        let by_people = work.clone().filter(|session| session.digest.info.role == Role::Interactive);
        let by_people: BTreeSet<_> = by_people.map(|session| &session.origin).collect();

        let (mut queue, tried) = (Vec::new(), std::mem::take(&mut shift.log.tried));
        for session in work {
            let (digest, scored_until) = (&session.digest, scored.get(&session.digest.info.id));
            let is_new =
                digest.found.started.is_some_and(|started| started >= installed) && !self.has_faded(digest.ended());
            let is_wanted =
                digest.info.role != Role::Headless && by_people.contains(&session.origin) && !session.frozen;
            if !is_new || !is_wanted || scored_until.is_some_and(|&until| until >= digest.ended()) {
                continue;
            }
            let pauses = [SOON, SETTLED].map(|pause| digest.last_active().after(pause));
            pauses
                .into_iter()
                .chain(digest.busy_until(self.now))
                .filter(|&at| at > self.now)
                .for_each(|at| shift.come_back(at));
            let state = self.attempt_state(session);
            if tried.get(&session.key) == Some(&state) {
                shift.log.tried.insert(session.key.clone(), state);
            } else if digest.busy_until(self.now).is_none() && (scored_until.is_none() || pauses[1] <= self.now) {
                queue.push(session);
            }
        }
        queue.sort_by_key(|session| (session.parent_agent.is_some(), Reverse(session.digest.ended())));
        Ok(queue)
    }

    /// Changes when another try could end otherwise: the log has grown or stayed quiet, the judge is another, or a day has passed.
    fn attempt_state(&self, Session { digest, .. }: &Session) -> Fingerprint {
        let pauses = [SOON, SETTLED].map(|pause| digest.last_active().after(pause) <= self.now);
        digest.log.stamp.and(format!("{pauses:?} {:?} {:?} {}", self.config.judge, self.config.model, self.now.date()))
    }
}
