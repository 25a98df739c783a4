//! Tells a correction from any other message. Only a person's own words are looked at.

use kasper_core::{
    engines::{Correction, Observer, SavedState},
    redact,
    session::{Channel, Event, EventKind},
};
use kasper_validate::grammar::Substitution;

/// A longer message is a task or a paste, whatever orders stand in it.
const MAX_BYTES: usize = 1000;
/// The most of a message that is searched for the person's own lines.
const MAX_SEARCHED: usize = 16 * 1024;

pub(crate) struct Corrections;

impl Observer<Correction> for Corrections {
    fn observe(&mut self, event: &Event<'_>) -> Vec<Correction> {
        let EventKind::Person { text, channel } = &event.kind else { return Vec::new() };
        let words = own_words(&text.head(MAX_SEARCHED));
        let stated = (words.len() <= MAX_BYTES).then(|| Substitution::parse(&words)).flatten();
        // What someone types while refusing a call is nearly always a correction.
        if stated.is_none() && (*channel != Channel::Refusal || words.is_empty()) {
            return Vec::new();
        }
        let text = redact::redact(&words).chars().take(MAX_BYTES).collect();
        vec![Correction {
            step: event.step,
            at: event.at,
            text,
            lasting: stated.is_some_and(|said| said.unconditional),
        }]
    }

    fn save(&self) -> SavedState {
        SavedState::default()
    }
}

/// `message` without what was pasted into it as a code block or a quotation.
fn own_words(message: &str) -> String {
    let mut fenced = false;
    let own = |line: &&str| {
        let fence = line.starts_with("```") || line.starts_with("~~~");
        fenced ^= fence;
        !(fenced || fence || line.is_empty() || line.starts_with('>'))
    };
    message.lines().map(str::trim).filter(own).collect::<Vec<_>>().join("\n")
}
