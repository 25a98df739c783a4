//! Tells what a person typed from all else that Claude Code logs as a `user` record.

use std::borrow::Cow;

use kasper_core::session::{Channel, HarnessKind};

use super::record::Record;
use crate::{
    json::Json,
    translate::{
        Events,
        markup::{inside, starts_with_any, without},
    },
};

/// Texts that start like this are the host's from start to end.
const NOTICES: &[&str] = &[
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<bash-notification>",
    "<task-notification>",
    "<agent-notification>",
    "<teammate-message",
    "<channel source=",
    "Operation stopped by hook:",
    "Stop hook feedback:",
];

/// Blocks that the host, or an editor around it, puts before and after the person's words.
const WRAPPERS: &[&str] = &[
    "system-reminder",
    "system_instruction",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-prompt-submit-hook",
    "session-start-hook",
];

pub(super) const INTERRUPT: &str = "[Request interrupted by user";
const SUMMARY: &str = "This session is being continued from a previous conversation";
const APPROVED_PLAN: &str = "Implement the following plan:";

/// Whether the `origin` of a message allows that a person sent it. Older versions log none.
pub(super) fn is_from_person(origin: Json<'_>) -> bool {
    matches!(origin.get("kind").tag(), "human" | "")
}

/// The person's own words in `text`, or `None` if all of it is the host's.
pub(super) fn typed(text: &str) -> Option<Cow<'_, str>> {
    let words = without(text, WRAPPERS);
    let only_wrappers = words.is_empty() && !text.trim().is_empty();
    (!only_wrappers && !starts_with_any(&words, NOTICES)).then_some(words)
}

/// Emits the text of a `user` record, and says whether it starts a turn.
pub(super) fn read(record: &Record<'_>, events: &mut Events<'_>) -> bool {
    let message = &record.message;
    let blocks = message.blocks.iter().filter(|block| block.kind.tag() == "text").map(|block| block.text.string());
    let texts: Vec<_> = message.text.as_deref().map(Cow::from).into_iter().chain(blocks).collect();
    let has_block = |kinds: &[&str]| message.blocks.iter().any(|block| kinds.contains(&block.kind.tag()));
    let has_attachment = has_block(&["image", "document"]);
    if texts.is_empty() && !has_attachment {
        return false;
    }
    let whole = texts.join("\n");

    if record.is_compact_summary.is_true() || whole.starts_with(SUMMARY) {
        events.harness(whole.into(), HarnessKind::Summary);
    } else if texts.iter().any(|text| text.starts_with(INTERRUPT)) {
        events.interrupt();
    } else if record.is_meta.is_true()
        || has_block(&["tool_result"])
        || !is_from_person(record.origin)
        || record.prompt_source.tag() == "system"
        || starts_with_any(&whole, NOTICES)
    {
        events.notice(whole.into());
    } else if record.is_sidechain.is_true() && events.info().parent.is_none() {
        // Old versions log a sub-agent inside its parent's file.
        events.notice(whole.into());
    } else {
        let words: Vec<_> = texts.iter().filter_map(|text| typed(text)).collect();
        if !words.is_empty() || has_attachment {
            prompt(words.join("\n").trim(), record.plan_content.exists(), events);
            return true;
        }
        events.notice(whole.into());
    }
    false
}

fn prompt(words: &str, is_plan: bool, events: &mut Events<'_>) {
    if is_plan || words.starts_with(APPROVED_PLAN) {
        events.approved_plan(words);
    } else if starts_with_any(words, &["<command-name>", "<command-message>"]) {
        let name = inside(words, "command-name").or_else(|| inside(words, "command-message")).unwrap_or_default();
        let arguments = inside(words, "command-args").unwrap_or_default();
        events.person(&format!("/{} {}", name.trim().trim_start_matches('/'), arguments.trim()), Channel::Command);
    } else if let Some(command) = inside(words, "bash-input").filter(|_| words.starts_with("<bash-input>")) {
        events.person(&format!("!{command}"), Channel::Command);
    } else {
        let note = inside(words, "user-memory-input").filter(|_| words.starts_with("<user-memory-input>"));
        events.person(note.unwrap_or(words), Channel::Prompt);
    }
}
