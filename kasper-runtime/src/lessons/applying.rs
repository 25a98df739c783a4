//! Writes a lesson into its files and takes it out again, keeping the store in step.

use kasper_core::engines::{Entry, RulesFiles};
use kasper_report::LessonChange;
use kasper_store::{EditRecord, Lesson, LessonState};

use super::planning::Plan;
use crate::{Error, Kasper, editing::Rewrite};

pub(crate) const WRITTEN_ALREADY: &str = "It is in the rules file already, so nothing changed.";

impl Kasper {
    pub(crate) fn lesson(&self, number: i64) -> Result<Lesson, Error> {
        let found = self.store.lessons()?.into_iter().find(|lesson| lesson.number == number);
        found.ok_or_else(|| Error::Usage(format!("there is no lesson {number}; `kasper improve` lists them")))
    }

    /// Writes `lesson` in its present words. `unasked`, it overrides neither a person's decision nor their entry.
    pub(crate) fn write_lesson(
        &self,
        lesson: &Lesson,
        hosts: &[RulesFiles],
        unasked: bool,
    ) -> Result<LessonChange, Error> {
        let (number, text) = (lesson.number, &lesson.suggestion.text);
        self.vet(text)
            .map_err(|cause| Error::Usage(format!("that cannot be a rule: {cause}; give other words with `--as`")))?;
        let plan = |entry: &Entry| {
            match self.lesson(number)?.state {
                state if state.is_pending() => {}
                LessonState::Rejected => return Err(rejected(number)),
                _ if unasked => return Err(Error::Usage("it has left the queue".into())),
                _ => {}
            }
            let (plan, known) =
                (self.plan_addition(entry, lesson.suggestion.agent.as_deref(), hosts)?, self.store.lessons()?);
            let is_ours =
                |old: &Entry| known.iter().any(|it| it.applied == Some(old.stamp) && it.suggestion.text == old.text);
            match plan.rewrites.iter().filter_map(|(_, replaced)| replaced.as_ref()).all(is_ours) || !unasked {
                true => Ok(plan),
                false => Err(Error::Usage(format!(
                    "it reverses someone else's entry; `kasper apply {number}` replaces that"
                ))),
            }
        };
        // The intent is committed first, so that a crash after the write can be made good.
        let entry = self.store.locked(|| {
            let entry = Entry { stamp: self.fresh_stamp()?, text: text.clone() };
            let mut failed = self.store.edits()?;
            failed.retain(|old| old.lesson == number && !old.done && !self.is_in_force(old));
            failed.iter().try_for_each(|old| self.store.remove_edit(old))?;
            self.record(number, &entry, &plan(&entry)?, false).map(|()| entry)
        })?;
        let done = self.store.locked(|| {
            let mut plan = plan(&entry)?;
            plan.rewrites.iter().try_for_each(|(rewrite, _)| self.write(rewrite))?;
            self.record(number, &entry, &plan, true)?;
            if plan.rewrites.is_empty() {
                plan.warnings.push(WRITTEN_ALREADY.into());
            }
            if !plan.rewrites.is_empty() || lesson.state != LessonState::Applied {
                self.store.set_applied(lesson, entry.stamp)?;
            }
            self.mark(plan.rewrites.iter().filter_map(|(_, old)| old.as_ref()), LessonState::Superseded)?;
            Ok::<_, Error>(change(lesson, plan.rewrites.iter().map(|(rewrite, _)| rewrite), plan.warnings))
        })?;
        // Whatever becomes of the file, it is then known from when the rule held.
        self.chronicle(&self.rulebook(), true).map(|_| done)
    }

    fn record(&self, lesson: i64, entry: &Entry, plan: &Plan, done: bool) -> Result<(), Error> {
        let earlier = self.store.edits()?;
        for (Rewrite { file, before, .. }, replaced) in &plan.rewrites {
            let is_created = |edit: &EditRecord| {
                edit.file == *file && edit.created && (edit.stamp == entry.stamp || self.is_in_force(edit))
            };
            let (created, replaced) = (before.is_none() || earlier.iter().any(is_created), replaced.clone());
            self.store.put_edit(&EditRecord {
                stamp: entry.stamp,
                file: file.clone(),
                lesson,
                created,
                done,
                replaced,
            })?;
        }
        Ok(())
    }

    /// Takes lesson `number` out of force, keeping the person's later edits. A rollback restores what it replaced.
    ///
    /// The caller holds the store's lock.
    pub(crate) fn take_out(&self, number: i64, state: LessonState) -> Result<LessonChange, Error> {
        let mut edits = self.store.edits()?;
        edits.retain(|edit| edit.lesson == number && self.is_in_force(edit));
        let restored = |edit: &EditRecord| edit.replaced.clone().filter(|_| state == LessonState::RolledBack);

        // Every file is checked before any is written.
        edits.iter().try_for_each(|edit| self.plan_removal(edit, restored(edit).as_ref()).map(drop))?;
        let (mut lesson, mut rewrites, mut warnings) = (self.lesson(number)?, Vec::new(), Vec::new());
        if let Some(reworded) =
            edits.iter().filter_map(|edit| self.entry(edit)).find(|it| it.text != lesson.suggestion.text)
        {
            lesson.suggestion.text = reworded.text;
            self.store.set_applied(&lesson, reworded.stamp)?;
            warnings.push("It had been reworded. Those words are kept for `kasper apply`.".into());
        }
        for edit in &edits {
            if let Some(rewrite) = self.plan_removal(edit, restored(edit).as_ref())? {
                self.write(&rewrite)?;
                rewrites.push(rewrite);
            }
            self.store.remove_edit(edit)?;
            self.mark(restored(edit).iter(), LessonState::Applied)?;
        }
        self.store.decide(number, state, self.now)?;
        Ok(change(&lesson, &rewrites, warnings))
    }

    /// Puts the lessons that wrote `entries` in `state`.
    pub(crate) fn mark<'a>(&self, entries: impl Iterator<Item = &'a Entry>, state: LessonState) -> Result<(), Error> {
        for entry in entries {
            for lesson in self.store.lessons()?.iter().filter(|lesson| lesson.applied == Some(entry.stamp)) {
                let at = if state == LessonState::Applied { entry.stamp } else { self.now };
                self.store.decide(lesson.number, state, at)?;
            }
        }
        Ok(())
    }
}

pub(crate) fn rejected(number: i64) -> Error {
    Error::Usage(format!("lesson {number} was rejected, and stays so; to have that rule, write it by hand"))
}

pub(crate) fn change<'a>(
    lesson: &Lesson,
    rewrites: impl IntoIterator<Item = &'a Rewrite>,
    warnings: Vec<String>,
) -> LessonChange {
    let (number, text, level) = (lesson.number, lesson.suggestion.text.clone(), lesson.remedy.level());
    LessonChange { number, text, level, diffs: rewrites.into_iter().map(Rewrite::diff).collect(), warnings }
}
