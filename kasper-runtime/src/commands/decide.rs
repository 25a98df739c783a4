//! `apply`, `reject` and `rollback`: what a person decides about a lesson.

use std::{cmp::Reverse, str::FromStr};

use kasper_core::engines::RulesFiles;
use kasper_report::{Changes, Decision, LessonChange};
use kasper_store::{Lesson, LessonState, Remedy};

use crate::{
    Error, Kasper,
    lessons::{WRITTEN_ALREADY, change, rejected},
};

/// Which lessons to apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The one with this number.
    Number(i64),
    /// The first missing rule on offer.
    First,
    /// All the missing rules on offer. A level is raised only by its number.
    All,
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match number(text) {
            Some(number) => Ok(Self::Number(number)),
            None if text.eq_ignore_ascii_case("all") => Ok(Self::All),
            None => Err(Error::Usage("give a lesson's number, as `kasper improve` shows it, or `all`".into())),
        }
    }
}

/// A lesson's number, with or without the brackets that reports put around it.
fn number(text: &str) -> Option<i64> {
    text.trim_matches(['[', ']', '#']).parse().ok()
}

impl Kasper {
    /// Carries lessons out: writes a missing rule, in the person's `words` if they give any, or raises an ignored one.
    pub fn apply(&self, choice: Choice, words: Option<&str>) -> Result<Changes, Error> {
        self.require_enabled()?;
        self.reconcile()?;
        let mut lessons = self.store.lessons()?;
        lessons.retain(|lesson| lesson.remedy == Remedy::Write);
        // What a pass has found since the person's last look is not what they mean.
        let has_seen = lessons.iter().any(|lesson| lesson.state == LessonState::Offered);
        lessons.retain(|lesson| lesson.state == if has_seen { LessonState::Offered } else { LessonState::Noticed });
        lessons.sort_by_key(|lesson| Reverse(lesson.suggestion.sessions));
        match choice {
            Choice::Number(number) => lessons = vec![self.lesson(number)?],
            Choice::First => lessons.truncate(1),
            Choice::All if words.is_some() => {
                return Err(Error::Usage("`--as` rewords one lesson; give its number".into()));
            }
            Choice::All => {}
        }
        let hosts = self.hosts_in_use()?;
        let mut changes = Changes::new(Decision::Applied, Vec::new());
        for lesson in &lessons {
            match self.apply_one(lesson, words, &hosts) {
                Ok(change) => changes.lessons.push(change),
                // One refusal must not hide that the others were written.
                Err(error @ (Error::Refused { .. } | Error::Usage(_))) if lessons.len() > 1 => {
                    changes.refused.push(format!("[{}] {error}", lesson.number))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(changes)
    }

    fn apply_one(&self, lesson: &Lesson, words: Option<&str>, hosts: &[RulesFiles]) -> Result<LessonChange, Error> {
        let refusal = |why: &str| Err(Error::Usage(format!("lesson {} is written already; {why}", lesson.number)));
        match (lesson.remedy, words) {
            _ if lesson.state == LessonState::Rejected => Err(rejected(lesson.number)),
            (Remedy::FindCheck, _) => refusal("it needs a check, which `kasper rules --suggest` can propose"),
            (_, Some(_)) if lesson.remedy != Remedy::Write || self.in_force()?.contains(&lesson.number) => {
                refusal("reword it in its file")
            }
            // Its entry may have been reworded since.
            (Remedy::Write, None) if self.in_force()?.contains(&lesson.number) => {
                Ok(change(lesson, [], vec![WRITTEN_ALREADY.into()]))
            }
            (Remedy::Write, _) => {
                let mut reworded = lesson.clone();
                reworded.suggestion.text = words.unwrap_or(&lesson.suggestion.text).trim().to_owned();
                self.write_lesson(&reworded, hosts, false)
            }
            (Remedy::Raise(..), _) => self.store.locked(|| {
                if lesson.state != LessonState::Applied {
                    self.store.set_applied(lesson, self.now)?;
                }
                Ok(change(lesson, [], Vec::new()))
            }),
        }
    }

    /// Turns a lesson down for good.
    pub fn reject(&self, number: i64) -> Result<Changes, Error> {
        self.reconcile()?;
        self.store.locked(|| {
            let lesson = self.lesson(number)?;
            if self.in_force()?.contains(&number) {
                return Err(Error::Usage(format!("lesson {number} is in force; `kasper rollback {number}` undoes it")));
            }
            self.store.decide(number, LessonState::Rejected, self.now)?;
            Ok(Changes::new(Decision::Rejected, vec![change(&lesson, [], Vec::new())]))
        })
    }

    /// Undoes one lesson, keeping the person's later edits: the one that `which` numbers, the latest that was
    /// learnt from the agent that it names, or the latest of all.
    pub fn rollback(&self, which: Option<&str>) -> Result<Changes, Error> {
        self.reconcile()?;
        let wanted = which.map(|which| self.lessons_meant_by(which)).transpose()?;
        self.store.locked(|| {
            let latest =
                self.in_force()?.into_iter().find(|number| wanted.as_ref().is_none_or(|it| it.contains(number)));
            match (latest, which) {
                (Some(number), _) => {
                    Ok(Changes::new(Decision::RolledBack, vec![self.take_out(number, LessonState::RolledBack)?]))
                }
                (None, None) => Ok(Changes::new(Decision::RolledBack, Vec::new())),
                (None, Some(which)) => Err(Error::Usage(format!(
                    "the rules files hold no entry for `{which}`; `kasper history` lists what was applied"
                ))),
            }
        })
    }

    /// The numbers of the lessons that are in force, the latest first.
    fn in_force(&self) -> Result<Vec<i64>, Error> {
        let written =
            self.store.edits()?.into_iter().filter(|edit| self.is_in_force(edit)).map(|it| (Some(it.stamp), it.lesson));
        let raised = self
            .store
            .lessons()?
            .into_iter()
            .filter(|it| it.state == LessonState::Applied && it.remedy.level().is_some());
        let mut all: Vec<_> = written.chain(raised.map(|lesson| (lesson.applied, lesson.number))).collect();
        all.sort();
        Ok(all.into_iter().rev().map(|(_, number)| number).collect())
    }

    /// The lesson that `which` numbers, or those with evidence from the agent that it names.
    fn lessons_meant_by(&self, which: &str) -> Result<Vec<i64>, Error> {
        let mut lessons = self.store.lessons()?;
        if let Some(lesson) = lessons.iter().find(|lesson| lesson.suggestion.id == which) {
            return Ok(vec![lesson.number]);
        }
        if let Some(number) = number(which) {
            return Ok(vec![self.lesson(number)?.number]);
        }
        let logs = self.known_logs()?;
        let of_agent: Vec<_> = logs
            .iter()
            .filter(|log| log.digest.agent().eq_ignore_ascii_case(which))
            .map(|log| &log.digest.info.id)
            .collect();
        lessons.retain(|lesson| lesson.suggestion.evidence.iter().any(|quote| of_agent.contains(&&quote.session)));
        Ok(lessons.iter().map(|lesson| lesson.number).collect())
    }
}
