//! Scripted sessions, one a day.

use kasper_core::{
    Timestamp,
    engines::{Criteria, Learner, Notes, Record, Rule, Suggestion, Validator},
    script,
};
use kasper_learn::RecurrenceLearner;
use kasper_validate::ProseValidator;

pub const DAY: i64 = 24 * 60 * 60 * 1000;
pub const CRITERIA: Criteria<'static> = Criteria { min_sessions: 2, decay: None, rules: &[], paraphrases: &[] };

pub fn notes(session: &str) -> Notes {
    let mut notes = Notes::default();
    script::replay(session, |state| RecurrenceLearner.watch(state)).unwrap().into_iter().for_each(|it| notes.add(it));
    notes
}

/// A session in which the person answers a change with `words`.
pub fn reply(words: &str) -> String {
    format!("person: build the cart\nedit: cart.ts => x\nagent: Done.\nperson: {words}")
}

pub fn rules(markdown: &str) -> Vec<Rule> {
    ProseValidator::default().rules("AGENTS.md", markdown)
}

pub struct History(pub Vec<(String, Notes)>);

impl History {
    pub fn of<S: AsRef<str>>(sessions: impl IntoIterator<Item = S>) -> Self {
        let dated = |(session, day): (S, i64)| {
            let mut notes = notes(session.as_ref());
            notes.remarks.iter_mut().for_each(|remark| remark.at = Some(Timestamp::from_millis(day * DAY)));
            (format!("s{day}"), notes)
        };
        Self(sessions.into_iter().zip(0..).map(dated).collect())
    }

    pub fn of_replies(replies: &[&str]) -> Self {
        Self::of(replies.iter().map(|words| reply(words)))
    }

    pub fn records(&self) -> Vec<Record<'_>> {
        let all = self.0.iter();
        all.map(|(id, notes)| Record { session: id, origin: id, agent: None, is_vouched: true, notes, faults: vec![] })
            .collect()
    }

    pub fn suggest(&self, criteria: &Criteria<'_>) -> Vec<Suggestion> {
        RecurrenceLearner.suggest(&self.records(), criteria)
    }

    pub fn lessons(&self) -> Vec<String> {
        self.suggest(&CRITERIA).into_iter().map(|lesson| lesson.text).collect()
    }
}
