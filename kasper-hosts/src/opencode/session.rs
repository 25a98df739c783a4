//! What the messages of both product lines have in common.

use kasper_core::{
    Fingerprint, Timestamp,
    session::{Channel, Role, SessionInfo, Tokens},
};

use crate::{
    json::{Json, Object},
    translate::{Events, markup::without},
};

/// How the error starts when a person refuses a call.
pub(super) const REFUSED: &str = "The user rejected permission";
const REFUSED_WITH_WORDS: &str =
    "The user rejected permission to use this specific tool call with the following feedback: ";

/// The tools whose errors opencode words itself. Any other could throw one that reads like a refusal.
const BUILT_IN_TOOLS: &[&str] = &[
    "bash",
    "shell",
    "read",
    "edit",
    "multiedit",
    "write",
    "patch",
    "apply_patch",
    "grep",
    "glob",
    "list",
    "webfetch",
    "skill",
    "todowrite",
];

/// One session, as its messages go by.
#[derive(Default)]
pub(super) struct Session {
    /// When the first message was written.
    opened: Option<Timestamp>,
    /// When the last reply ended. A prompt from before then was typed in mid-turn.
    replied: Option<Timestamp>,
    is_prompted: bool,
    /// Whether this turn's interrupt has been emitted. 2.x may log it twice.
    is_interrupted: bool,
}

impl Session {
    /// Starts a session from its `info`, as an export or the older folders have it.
    pub fn from_info(fields: &Object<'_>, events: &mut Events<'_>) -> Self {
        let info = SessionInfo {
            id: fields["id"].string().into_owned(),
            parent: fields["parentID"].owned(),
            forked_from: fields["fork"].get("sessionID").owned(),
            cwd: fields["directory"].or(fields["location"].get("directory")).owned(),
            ..SessionInfo::default()
        };
        Self::new(info, events)
    }

    pub fn new(info: SessionInfo, events: &mut Events<'_>) -> Self {
        let role = if info.parent.is_some() { Role::Subagent } else { Role::Interactive };
        *events.info() = SessionInfo { role, ..info };
        Self::default()
    }

    /// Sets the time and identity of a message, given its first text or call id.
    ///
    /// A fork gives its copies new ids but keeps times and content, so the identity is made of those.
    pub fn stamp(&mut self, message: &Object<'_>, content: Json<'_>, events: &mut Events<'_>) {
        events.at = message["time"].get("created").time();
        self.opened = self.opened.or(events.at);
        events.record = self.opened.zip(events.at).map(|(opened, at)| {
            Fingerprint::of(&*content.string()).and(opened.millis().to_le_bytes()).and(at.millis().to_le_bytes())
        });
    }

    pub fn prompt(&mut self, text: &str, events: &mut Events<'_>) {
        let is_first = !std::mem::replace(&mut self.is_prompted, true);
        self.is_interrupted = false;
        let unquoted = from_command_line(text);
        if is_first && unquoted.is_some() && events.info().role == Role::Interactive {
            events.info().role = Role::Headless;
        }
        let text = unquoted.as_deref().filter(|_| events.info().role != Role::Interactive).unwrap_or(text);
        let words = without(text, &["system-reminder"]);
        if words.is_empty() && !text.trim().is_empty() {
            return events.notice(text.into());
        }
        let is_mid_turn = events.at.zip(self.replied).is_some_and(|(sent, replied)| sent < replied);
        events.person(&words, if is_mid_turn { Channel::MidTurn } else { Channel::Prompt });
    }

    /// Notes who wrote a reply, and until when.
    pub fn reply(&mut self, message: &Object<'_>, provider: Json<'_>, model: Json<'_>, events: &mut Events<'_>) {
        self.replied = message["time"].get("completed").time();
        events.answered_by(provider, model);
        if let Some(agent) = message.first(&["agent", "mode"]).owned() {
            events.info().agent = Some(agent);
        }
    }

    pub fn interrupt(&mut self, events: &mut Events<'_>) {
        self.replied = None;
        if !std::mem::replace(&mut self.is_interrupted, true) {
            events.interrupt();
        }
    }
}

/// The argument of `opencode run "two words"`, which is stored with the quotation marks.
fn from_command_line(text: &str) -> Option<String> {
    let inner = text.trim_end().strip_prefix('"')?.strip_suffix('"')?;
    (inner.contains(' ') && !inner.replace("\\\"", "").contains('"')).then(|| inner.replace("\\\"", "\""))
}

/// Emits the words in `error`, if it is a person's refusal of a call to `tool`.
pub(super) fn refusal_words(tool: &str, error: &str, events: &mut Events<'_>) {
    if let Some(words) = error.strip_prefix(REFUSED_WITH_WORDS).filter(|_| BUILT_IN_TOOLS.contains(&tool)) {
        events.person(words, Channel::Refusal);
    }
}

/// A reply's tokens, given whether its version counts reasoning apart from the rest of the output.
pub(super) fn tokens(tokens: &Object<'_>, is_reasoning_apart: bool) -> Tokens {
    let cache = tokens["cache"].object();
    let reasoning = if is_reasoning_apart { tokens["reasoning"].count() } else { 0 };
    Tokens {
        input: tokens["input"].count(),
        cache_read: cache["read"].count(),
        cache_write: cache["write"].count(),
        output: tokens["output"].count().saturating_add(reasoning),
    }
}
