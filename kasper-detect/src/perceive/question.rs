//! What a call asks.

use std::borrow::Cow;

use kasper_core::{
    redact::redact,
    session::{Action, Agent, FileChange, Text, ToolCall},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Memory, Print, command, subject::Subject};

/// How much of an argument is compared, besides its length.
const COMPARED_BYTES: usize = 32 * 1024;
/// How much of a call is searched for its programs and its subject.
const SUBJECT_BYTES: usize = 1024;

/// Arguments that do not change what a call does. Models word them anew each time.
const ASIDES: &[&str] =
    &["description", "explanation", "intent", "justification", "nonce", "reason", "reasoning", "thought"];

const LOOKING: &[&str] = &[
    "cat", "describe", "extract", "fetch", "find", "get", "glob", "goto", "grep", "inspect", "list", "lookup", "open",
    "query", "read", "scroll", "search", "show", "view",
];
const CONSULTING: &[&str] = &["advis", "architect", "consult", "critic", "oracle", "review"];
const ON_SCREEN: &[&str] = &["browser", "chrome", "click", "computer", "image", "key", "mouse", "screenshot"];

/// What kind of thing the agent did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Class {
    /// Ran a command or a tool that may change something.
    #[default]
    Run,
    /// Read, searched or listed.
    Look,
    Edit,
    /// Asked another model for its view.
    Consult,
    /// Slept, or waited on a process that it had started.
    Wait,
    /// Wrote a to-do list.
    Plan,
    /// Asked the person.
    Ask,
    /// Said something, and made no call.
    Remark,
    /// Gave a reply that the host could not use.
    Unparsed,
}

/// Where a call's answer comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Source {
    /// A program.
    Shell,
    /// A tool that reads, searches or edits files.
    Files,
    /// A tool that works a screen, where what it did shows only in a picture.
    Screen,
    /// Any other tool, which may stand for a remote service.
    #[default]
    Service,
}

/// One call.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Question {
    pub class: Class,
    pub source: Source,
    /// Of the tool and the arguments that matter.
    pub print: Print,
    /// The first change that an edit makes, where the log spells it out.
    pub change: Option<Change>,
    pub subject: Subject,
    pub waits: bool,
    pub hides_exit: bool,
    /// Whether it fetches a file or a page, so that an empty answer means one that the log does not hold.
    pub fetches: bool,
}

/// A text of one file, and what took its place. Each fingerprint covers the path.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Change {
    pub file: Print,
    /// `None` when the whole file is written.
    pub from: Option<Print>,
    pub to: Print,
}

impl Question {
    /// Whether the answer is what files hold, and so no word of a tool's.
    pub fn shows_files(&self) -> bool {
        self.source == Source::Files || (self.source == Source::Shell && self.class == Class::Look)
    }

    pub fn of(call: &ToolCall<'_>, memory: &mut Memory) -> Self {
        match &call.action {
            Action::Edit { changes } if changes.iter().any(|edit| !edit.old.is_empty() || !edit.new.is_empty()) => {
                Self::edit(changes, memory)
            }
            Action::Shell { command, cwd } => {
                let command::Purpose { class, waits, hides_exit } = command::purpose(&command.head(SUBJECT_BYTES));
                let text = if waits { command::without_delays(&compared(command)) } else { compared(command) };
                let asked = Self::asking(class, &redact(cwd.as_deref().unwrap_or_default()), &text, memory);
                Self { source: Source::Shell, waits, hides_exit, ..asked }
            }
            Action::Read { path, offset, limit } => {
                let path = redact(path);
                let (print, subject) =
                    (memory.print([&*path, &format!("{offset:?}{limit:?}")]), Subject::of_file(&path, memory));
                Self { class: Class::Look, source: Source::Files, print, subject, fetches: true, ..Self::default() }
            }
            _ => {
                let arguments = arguments(&call.input);
                let fetches = call.action == Action::Web;
                Self {
                    source: source_of(call),
                    fetches,
                    ..Self::asking(class_of(call, &arguments), &call.name, &arguments, memory)
                }
            }
        }
    }

    fn edit(changes: &[FileChange<'_>], memory: &Memory) -> Self {
        let change = |edit: &FileChange<'_>| {
            let file = memory.print([&*redact(&edit.path)]);
            let content = |text| memory.print([&file.bytes(), compared(text).as_bytes()]);
            Change { file, from: (!edit.old.is_empty()).then(|| content(&edit.old)), to: content(&edit.new) }
        };
        let changes: Vec<_> = changes.iter().map(change).collect();
        let sides = changes.iter().flat_map(|change| [change.from.unwrap_or_default(), change.to]);
        let print = memory.print(sides.map(Print::bytes));
        Self { class: Class::Edit, source: Source::Files, print, change: changes.first().copied(), ..Self::default() }
    }

    fn asking(class: Class, context: &str, text: &str, memory: &mut Memory) -> Self {
        let subject = Subject::of(&text[..text.floor_char_boundary(SUBJECT_BYTES)], class, memory);
        Self { class, print: memory.print([context, text.trim()]), subject, ..Self::default() }
    }
}

/// `text`, redacted. Of a very long one only the ends are kept, and its length.
fn compared(text: &Text<'_, Agent>) -> String {
    let ends = text.ends(COMPARED_BYTES);
    let kept = redact(&ends);
    if text.stored_len() > COMPARED_BYTES { format!("{kept} {}", text.stored_len()) } else { kept.into_owned() }
}

/// A call's arguments, redacted, in the order of their names, and without asides unless those are all that it has.
fn arguments(input: &Text<'_, Agent>) -> String {
    let is_aside = |name: &str| ASIDES.contains(&name) || name.starts_with("timeout");
    let mut named: Map<String, Value> = serde_json::from_str(&input.head(COMPARED_BYTES)).unwrap_or_default();
    named.retain(|name, _| !is_aside(name));
    named.sort_keys();
    if named.is_empty() {
        return compared(input);
    }
    let line = |(name, value): (&String, &Value)| {
        format!("{name}={}\n", value.as_str().map_or_else(|| Cow::Owned(value.to_string()), Cow::Borrowed))
    };
    compared(&Text::new(named.iter().map(line).collect::<String>()))
}

/// The class of a call that is no command. A tool that no reader knows is told by its name.
fn class_of(call: &ToolCall<'_>, arguments: &str) -> Class {
    let consults = |name: &str| CONSULTING.iter().any(|stem| name.to_ascii_lowercase().contains(stem));
    match &call.action {
        Action::Read { .. } | Action::Search { .. } | Action::Web => Class::Look,
        Action::Edit { .. } => Class::Edit,
        Action::Poll => Class::Wait,
        Action::Plan => Class::Plan,
        Action::Ask => Class::Ask,
        // A sub-agent that is given work, and no question, may do something new under the same brief.
        Action::Delegate { agent } if agent.as_deref().is_some_and(consults) || arguments.contains('?') => {
            Class::Consult
        }
        Action::Other if is_named(call, LOOKING) => Class::Look,
        Action::Other if consults(&call.name) => Class::Consult,
        Action::Shell { .. } | Action::Delegate { .. } | Action::Other => Class::Run,
    }
}

fn source_of(call: &ToolCall<'_>) -> Source {
    match call.action {
        Action::Search { .. } | Action::Edit { .. } => Source::Files,
        _ if is_named(call, ON_SCREEN) => Source::Screen,
        _ => Source::Service,
    }
}

/// Whether one of `words` is a part of the tool's name.
fn is_named(call: &ToolCall<'_>, words: &[&str]) -> bool {
    call.name.split(['_', '-', '.']).any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
}
