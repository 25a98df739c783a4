//! Follows a session, and notes what a lesson could rest on. Only a person's own words can be a remark.

mod cues;
mod own_words;
mod recovery;
mod standing;
mod stating;
mod weights;

use kasper_core::{
    Fingerprint,
    engines::{Note, Observer, Occasion, Remark, SavedState, StateError},
    redact::redact,
    session::{Action, Channel, Event, EventKind, Person, Step, Text},
};
use serde::{Deserialize, Serialize};

pub use self::cues::{Cues, THRESHOLD};
use self::{
    cues::Cue,
    own_words::{is_disowned, is_impersonal, own_words},
    recovery::Recoveries,
    stating::Stated,
};
pub(crate) use self::{
    standing::{aside_in, is_for_now, is_standing},
    stating::allows,
};
use crate::{choice::substitutes, words::words};

/// The most of a message that is searched for the person's own lines.
const MAX_SEARCHED: usize = 16 * 1024;
/// The bytes of those that are read and kept. A longer message is a task, whatever orders stand in it.
const MAX_KEPT: usize = 1000;
/// The bytes in which a correction shows.
const OPENING_BYTES: usize = 300;
/// The bytes of the agent's words, at their start or end, that are context.
const CONTEXT_BYTES: usize = 200;

/// Notes the remarks and recoveries of one session.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Listener {
    has_begun: bool,
    /// What has happened since the person's last words.
    since: Since,
    /// The programs that the agent has started in that time, of those that have substitutes.
    ran: Vec<String>,
    latest: Option<Turn>,
    recoveries: Recoveries,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Since {
    answer: bool,
    change: bool,
    question: bool,
    interrupt: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Turn {
    step: Step,
    words: Fingerprint,
    cues: Cues,
    corrects: bool,
}

impl Listener {
    /// Goes on from `state`.
    pub fn resume(state: &SavedState) -> Result<Self, StateError> {
        state.restore()
    }

    /// The hints of the latest remark so far, for fitting their weights.
    pub fn latest_cues(&self) -> Option<Cues> {
        self.latest.map(|turn| turn.cues)
    }

    fn remark(&mut self, event: &Event<'_>, text: &Text<'_, Person>, channel: Channel) -> Option<Remark> {
        let message = text.head(MAX_SEARCHED);
        let message = match channel {
            // A command's name is the host's word, and `!` runs a shell.
            Channel::Command => message.strip_prefix('/')?.split_once(char::is_whitespace)?.1,
            _ => &message,
        };
        let own = own_words(message);
        let text = Text::<Person>::new(redact(&own)).head(MAX_KEPT).into_owned();
        let (all_words, print) = (words(&text), Fingerprint::of(&text));
        let is_resent = !self.since.answer && self.latest.is_some_and(|latest| latest.words == print);
        if all_words.is_empty() || is_resent {
            return None;
        }

        let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
        let first_words = &all_words[..all_words.partition_point(|word| word.span.end <= opening.len())];
        let mut cues = Cues::in_wording(opening, first_words);
        for (cue, holds) in [
            (Cue::Long, own.len() > OPENING_BYTES),
            (Cue::Impersonal, is_impersonal(&text, first_words)),
            (Cue::Refusal, channel == Channel::Refusal),
            (Cue::MidTurn, channel == Channel::MidTurn),
            (Cue::Opening, !self.has_begun),
            (Cue::AfterInterrupt, self.since.interrupt),
            (Cue::AfterChange, self.since.change),
            (Cue::AfterQuestion, self.since.question),
            (Cue::AfterCorrection, self.latest.is_some_and(|latest| latest.corrects)),
        ] {
            cues.set(cue, holds);
        }

        let is_own = !cues.has(Cue::Impersonal) && !cues.has(Cue::OwnsSlip) && !is_disowned(&text, &all_words);
        let is_evidence = is_own && own.len() <= MAX_KEPT;
        let Stated { checks: states, is_plain } =
            if is_evidence { Stated::of(&text, &all_words, &self.ran) } else { Stated::default() };
        // In a long message, "always" is mostly said of the code.
        let lasting = !states.is_empty() || (is_evidence && !cues.has(Cue::Long) && standing::lasts(&all_words));
        let corrects = cues.is_correction() || !states.is_empty() || (lasting && self.has_begun);
        let occasion = match (self.has_begun, self.since.change) {
            (false, _) => Occasion::Opening,
            (_, true) => Occasion::Change,
            _ => Occasion::Other,
        };
        // Words sent before any answer follow the same change as those before them.
        self.since = Since { change: self.since.change && !self.since.answer, ..Since::default() };
        self.ran.clear();
        self.latest = Some(Turn { step: event.step, words: print, cues, corrects });
        let text = if is_evidence || corrects { text } else { opening.to_owned() };
        Some(Remark {
            step: event.step,
            at: event.at,
            text,
            occasion,
            corrects,
            lasting,
            is_evidence,
            states,
            is_plain,
        })
    }

    fn note_programs(&mut self, line: &str) {
        for program in line.split("&&").filter_map(|command| command.split_whitespace().next()) {
            if !self.ran.iter().any(|known| known == program) && substitutes(program).is_some() {
                self.ran.push(program.into());
            }
        }
    }

    /// Whether the agent's `answer` shows that the latest remark was a correction after all.
    fn answered(&mut self, answer: &str) -> Option<Step> {
        let turn = self.latest.as_mut()?;
        turn.cues = turn.cues.with_answer(&words(answer));
        let turns_out = !turn.corrects && turn.cues.is_correction();
        turn.corrects |= turns_out;
        turns_out.then_some(turn.step)
    }
}

impl Observer<Note> for Listener {
    fn observe(&mut self, event: &Event<'_>) -> Vec<Note> {
        let mut note = self.recoveries.observe(event).map(Note::Recovery);
        match &event.kind {
            EventKind::Person { text, channel } => note = self.remark(event, text, *channel).map(Note::Remark),
            EventKind::Agent(text) => {
                if !std::mem::replace(&mut self.since.answer, true) {
                    note = self.answered(&text.head(CONTEXT_BYTES)).map(Note::Corrected);
                }
                let ends = text.ends(2 * CONTEXT_BYTES);
                self.since.question =
                    ends[ends.floor_char_boundary(ends.len().saturating_sub(CONTEXT_BYTES))..].contains('?');
                self.has_begun = true;
            }
            EventKind::Call(call) | EventKind::DelegatedCall(call) => {
                self.since.change |= matches!(call.action, Action::Edit { .. });
                if let Action::Shell { command, .. } = &call.action {
                    self.note_programs(&command.head(CONTEXT_BYTES));
                }
                self.since.question = false;
                self.has_begun = true;
            }
            EventKind::Interrupt => self.since.interrupt = true,
            _ => {}
        }
        Vec::from_iter(note)
    }

    fn save(&self) -> SavedState {
        SavedState::of(&Self { recoveries: self.recoveries.redacted(), ran: self.ran.clone(), ..*self })
    }
}
