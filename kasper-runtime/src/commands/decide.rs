//! `apply`, `reject` and `rollback`: what a person decides about a lesson.

use std::str::FromStr;

use kasper_core::engines::{Entry, RulesFiles};
use kasper_report::{Changes, Decision, LessonChange};
use kasper_store::{EditRecord, Lesson, LessonState};

use crate::{
    Error, Kasper,
    editing::{Plan, Rewrite},
};

/// Which lessons to apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The one with this number.
    Number(i64),
    /// The first on offer.
    First,
    /// All on offer.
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
    /// Writes lessons into the rules files that the project's hosts read.
    pub fn apply(&self, choice: Choice) -> Result<Changes, Error> {
        self.require_enabled()?;
        self.reconcile()?;
        let offered = self.store.lessons()?.into_iter().filter(|lesson| lesson.state == LessonState::Offered);
        let lessons = match choice {
            Choice::Number(number) => vec![self.lesson(number)?],
            Choice::First => {
                offered.min_by_key(|lesson| std::cmp::Reverse(lesson.suggestion.sessions)).into_iter().collect()
            }
            Choice::All => offered.collect(),
        };
        let hosts = self.hosts_in_use()?;
        let mut changes = Changes::new(Decision::Applied, Vec::new());
        for lesson in &lessons {
            match self.apply_one(lesson, &hosts) {
                Ok(change) => changes.lessons.push(change),
                // One refusal must not hide that the others were written.
                Err(error @ Error::Refused { .. }) if lessons.len() > 1 => {
                    changes.refused.push(format!("[{}] {error}", lesson.number))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(changes)
    }

    fn apply_one(&self, lesson: &Lesson, hosts: &[RulesFiles]) -> Result<LessonChange, Error> {
        let number = lesson.number;
        let record = |entry: &Entry, plan: &Plan, done| -> Result<(), Error> {
            let earlier = self.store.edits()?;
            for Rewrite { file, before, .. } in &plan.rewrites {
                let created = before.is_none()
                    || earlier.iter().any(|edit| edit.file == *file && edit.created && self.is_in_force(edit));
                self.store.put_edit(&EditRecord {
                    stamp: entry.stamp,
                    file: file.clone(),
                    lesson: number,
                    created,
                    done,
                })?;
            }
            Ok(())
        };
        // The intent is committed first, so that a crash after the write can be made good.
        let entry = self.store.locked(|| {
            if self.lesson(number)?.state == LessonState::Rejected {
                return Err(Error::Usage(format!(
                    "lesson {number} was rejected, and stays so; to have that rule, write it by hand"
                )));
            }
            let entry = Entry { stamp: self.fresh_stamp()?, text: lesson.suggestion.text.clone() };
            record(&entry, &self.plan_addition(&entry, hosts)?, false)?;
            Ok(entry)
        })?;
        self.store.locked(|| {
            let mut plan = self.plan_addition(&entry, hosts)?;
            plan.rewrites.iter().try_for_each(|rewrite| self.write(rewrite))?;
            record(&entry, &plan, true)?;
            self.store.decide(number, LessonState::Applied, self.now)?;
            if plan.rewrites.is_empty() {
                plan.warnings.push("It is in the rules file already, so nothing changed.".into());
            }
            Ok(change(lesson, &plan.rewrites, plan.warnings))
        })
    }

    /// Turns a lesson down for good.
    pub fn reject(&self, number: i64) -> Result<Changes, Error> {
        self.reconcile()?;
        self.store.locked(|| {
            let lesson = self.lesson(number)?;
            if self.store.edits()?.iter().any(|edit| edit.lesson == number && self.is_in_force(edit)) {
                return Err(Error::Usage(format!(
                    "lesson {number} is in the rules file; `kasper rollback {number}` takes it out"
                )));
            }
            self.store.decide(number, LessonState::Rejected, self.now)?;
            Ok(Changes::new(Decision::Rejected, vec![change(&lesson, &[], Vec::new())]))
        })
    }

    /// Takes out one lesson, keeping the person's later edits: the one that `which` numbers, the latest that was
    /// learnt from the agent that it names, or the latest of all.
    pub fn rollback(&self, which: Option<&str>) -> Result<Changes, Error> {
        self.reconcile()?;
        let wanted = which.map(|which| self.lessons_meant_by(which)).transpose()?;
        self.store.locked(|| {
            let mut edits = self.store.edits()?;
            edits.retain(|edit| {
                wanted.as_ref().is_none_or(|wanted| wanted.contains(&edit.lesson)) && self.is_in_force(edit)
            });
            let Some(latest) = edits.first().map(|edit| edit.lesson) else {
                return match which {
                    None => Ok(Changes::new(Decision::RolledBack, Vec::new())),
                    Some(which) => Err(Error::Usage(format!(
                        "the rules files hold no entry for `{which}`; `kasper history` lists what was applied"
                    ))),
                };
            };
            edits.retain(|edit| edit.lesson == latest);

            // Every file is checked before any is written.
            edits.iter().try_for_each(|edit| self.plan_removal(edit).map(drop))?;
            let mut rewrites = Vec::new();
            for edit in &edits {
                if let Some(rewrite) = self.plan_removal(edit)? {
                    self.write(&rewrite)?;
                    rewrites.push(rewrite);
                }
                self.store.remove_edit(edit)?;
            }
            self.store.decide(latest, LessonState::RolledBack, self.now)?;
            Ok(Changes::new(Decision::RolledBack, vec![change(&self.lesson(latest)?, &rewrites, Vec::new())]))
        })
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

    fn lesson(&self, number: i64) -> Result<Lesson, Error> {
        let found = self.store.lessons()?.into_iter().find(|lesson| lesson.number == number);
        found.ok_or_else(|| Error::Usage(format!("there is no lesson {number}; `kasper improve` lists them")))
    }
}

fn change(lesson: &Lesson, rewrites: &[Rewrite], warnings: Vec<String>) -> LessonChange {
    let diffs = rewrites.iter().map(Rewrite::diff).collect();
    LessonChange { number: lesson.number, text: lesson.suggestion.text.clone(), diffs, warnings }
}
