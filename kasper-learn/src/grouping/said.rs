//! The remarks that may found a lesson.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
    time::Duration,
};

use kasper_core::engines::{Occasion, Record, Remark, Rule};

use super::Sighting;
use crate::{
    noting::is_standing,
    orders::{Clause, clauses},
    words::{Word, sentences, wording, words},
};

/// Nobody types this many bytes twice alike. Within [`RESENT_WITHIN`] that is a prompt sent again in a new session.
const RESENT_BYTES: usize = 200;
const RESENT_WITHIN: Duration = Duration::from_secs(6 * 60 * 60);

/// A report may cut a quote short soon after this.
const LATE_BYTES: usize = 80;

/// A remark in its session.
#[derive(Clone, Copy)]
pub(crate) struct Said<'a> {
    pub record: &'a Record<'a>,
    pub remark: &'a Remark,
}

/// One clause of a remark.
pub(crate) struct Part<'a> {
    pub said: Said<'a>,
    pub clause: Clause,
}

/// Oldest first. What quotes one of `rules` is no evidence for it.
pub(crate) fn said_in<'a>(records: &'a [Record<'a>], rules: &[Rule]) -> Vec<Said<'a>> {
    let remarks = |record: &'a Record<'a>| record.notes.remarks.iter().map(move |remark| Said { record, remark });
    let mut said: Vec<_> = records.iter().flat_map(remarks).filter(|said| said.remark.is_evidence).collect();
    said.sort_by_key(|said| (said.remark.at, said.record.session, said.remark.step));

    let written = LazyCell::new(|| rules.iter().map(|rule| wording(&rule.text)).collect::<HashSet<_>>());
    let mut sent = HashMap::new();
    said.retain(|Said { remark: Remark { text, at, .. }, .. }| {
        let quotes_rule = !rules.is_empty() && text.lines().any(|line| written.contains(&wording(line)));
        let at = at.unwrap_or_default();
        let before = (text.len() >= RESENT_BYTES).then(|| sent.insert(text, at)).flatten();
        !quotes_rule && before.is_none_or(|before| at.saturating_since(before) > RESENT_WITHIN)
    });
    said
}

impl<'a> Said<'a> {
    pub fn sighting(&self) -> Sighting<'a> {
        let Remark { step, at, text, .. } = self.remark;
        Sighting::new(self.record, *step, *at, text)
    }

    pub fn clauses(&self) -> impl Iterator<Item = Part<'a>> + use<'a> {
        let said = *self;
        clauses(&said.remark.text).into_iter().map(move |clause| Part { said, clause })
    }

    /// Whether it chooses or bans a command. As a mere request it would escape a reversal.
    pub fn chooses_commands(&self) -> bool {
        self.remark.states.iter().any(|check| check.starts_with("Use ") || check.starts_with("Never run "))
    }

    /// Whether it says how the agent should work. What opens a session is a task, unless it is meant to last.
    pub fn is_feedback(&self) -> bool {
        self.remark.occasion != Occasion::Opening || self.remark.lasting
    }
}

impl<'a> Part<'a> {
    /// Whether it stands in a sentence that is meant to last.
    pub fn is_rule(&self) -> bool {
        let holds_it = |sentence: &&[Word]| sentence.iter().any(|word| word.span.start == self.clause.span.start);
        self.said.remark.lasting && sentences(&words(&self.said.remark.text)).find(holds_it).is_some_and(is_standing)
    }

    /// Quoted from the clause on, if that stands late in its remark.
    pub fn sighting(&self) -> Sighting<'a> {
        let start = if self.clause.object > LATE_BYTES { self.clause.span.start } else { 0 };
        Sighting { quote: self.said.remark.text[start..].into(), ..self.said.sighting() }
    }

    pub fn text(&self) -> &'a str {
        &self.said.remark.text[self.clause.span.clone()]
    }
}
