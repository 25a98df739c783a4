//! The messages of opencode 1.x, each of which has parts.

use kasper_core::session::{HarnessKind, Status, Tokens};

use super::session::{REFUSED, Session, refusal_words, tokens};
use crate::{
    json::Object,
    translate::{Events, status_of},
};

const BOOKKEEPING: &[&str] =
    &["reasoning", "step-start", "step-finish", "patch", "snapshot", "file", "agent", "retry", "subtask"];

pub(super) fn message(session: &mut Session, info: &Object<'_>, parts: &[Object<'_>], events: &mut Events<'_>) {
    let content = parts.iter().find(|part| matches!(part["type"].tag(), "text" | "tool"));
    session.stamp(info, content.map(|part| part.first(&["text", "callID"])).unwrap_or_default(), events);
    match info["role"].tag() {
        "user" => user(session, parts, events),
        "assistant" => assistant(session, info, parts, events),
        _ => events.unknown(),
    }
}

/// Takes a message whose parts are stored apart from it, so that each can be damaged alone.
pub(super) fn stored_message(session: &mut Session, info: &str, parts: &[String], events: &mut Events<'_>) {
    let mut parse = |json| {
        Object::parse(json).or_else(|| {
            events.torn();
            None
        })
    };
    if let Some(info) = parse(info) {
        let parts: Vec<_> = parts.iter().filter_map(|part| parse(part)).collect();
        message(session, &info, &parts, events);
    }
}

fn user(session: &mut Session, parts: &[Object<'_>], events: &mut Events<'_>) {
    let is_typed =
        |part: &&Object<'_>| part["type"].tag() == "text" && !part["synthetic"].is_true() && !part["ignored"].is_true();
    let typed: Vec<_> = parts.iter().filter(is_typed).map(|part| part["text"].string()).collect();
    if !typed.is_empty() {
        session.prompt(&typed.join("\n"), events);
    }
    for part in parts {
        match part["type"].tag() {
            "text" if part["synthetic"].is_true() => events.notice(part["text"].text()),
            "text" => {}
            kind => other_part(kind, events),
        }
    }
}

fn assistant(session: &mut Session, info: &Object<'_>, parts: &[Object<'_>], events: &mut Events<'_>) {
    let is_summary = info["summary"].is_true();
    let is_aborted = info["error"].get("name").tag() == "MessageAbortedError";
    if !is_summary {
        session.reply(info, info["providerID"], info["modelID"], events);
    }
    let mut awaits_results = false;
    for (index, part) in parts.iter().enumerate() {
        match part["type"].tag() {
            "text" if is_summary => events.harness(part["text"].text(), HarnessKind::Summary),
            "text" if part["synthetic"].is_true() || part["ignored"].is_true() => events.notice(part["text"].text()),
            "text" => events.agent(part["text"].text()),
            "tool" => awaits_results |= tool(part, index, is_aborted, events),
            kind => other_part(kind, events),
        }
    }
    events.usage(usage(&info["tokens"].object()));

    let has_ended = info["time"].get("completed").exists() || info["finish"].exists();
    if is_aborted {
        session.interrupt(events);
    } else if info["error"].exists() || has_ended && !awaits_results && !is_summary {
        events.turn_end();
    }
}

/// Reasoning was part of the output at first. Where it is not, the total is more than the other amounts.
fn usage(logged: &Object<'_>) -> Tokens {
    tokens(logged, logged["total"].count() > tokens(logged, false).total())
}

fn other_part(kind: &str, events: &mut Events<'_>) {
    if kind == "compaction" {
        events.compaction();
    } else if !BOOKKEEPING.contains(&kind) {
        events.unknown();
    }
}

/// Emits a call and its result, and says whether the turn goes on after it.
fn tool(part: &Object<'_>, index: usize, is_aborted: bool, events: &mut Events<'_>) -> bool {
    let (id, name, state) = (events.call_id(part["callID"], index), part["tool"].string(), part["state"].object());
    events.call(&id, &name, state["input"]);
    match state["status"].tag() {
        "completed" => {
            let exit = state["metadata"].get("exit");
            let code = exit.exit_code();
            let status = match exit.raw() {
                _ if name == "invalid" => Status::Failed,
                "null" if is_aborted || state["output"].tag().contains(r"\nUser aborted the command\n</") => {
                    Status::Stopped
                }
                // It was killed at its time limit.
                "null" => Status::Unknown,
                _ => status_of(code, Status::Succeeded),
            };
            events.result(&id, status, code, state["output"].text());
        }
        "error" => {
            let error = state["error"].string();
            let error = error.strip_prefix("Error: ").filter(|rest| rest.starts_with(REFUSED)).unwrap_or(&error);
            let is_stopped = error.starts_with(REFUSED) || is_aborted && error == "Tool execution aborted";
            if error.starts_with(REFUSED) {
                events.permission(&id, false);
            }
            events.result(&id, if is_stopped { Status::Stopped } else { Status::Failed }, None, error.into());
            refusal_words(&name, error, events);
            return !error.starts_with(REFUSED) || error.contains("feedback");
        }
        _ => {}
    }
    true
}
