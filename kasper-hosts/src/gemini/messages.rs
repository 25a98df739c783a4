//! Turns one of Gemini's messages into events.

use kasper_core::session::{Channel, HarnessKind, Status};

use crate::{
    json::{Json, Object},
    translate::{Events, exit_code, identity, markup::starts_with_any, status_of, tokens_including_cache},
};

/// How the texts start that Gemini sends in the person's name.
const NOTICES: &[&str] = &[
    "<session_context>",
    "This is the Gemini CLI. We are setting up the context",
    "System: Please continue.",
    "System: Potential loop detected",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:",
];
/// The contents of each `@path` in a prompt follow this line.
const REFERENCED_FILES: &str = "--- Content from referenced files ---";

pub(super) fn read(message: &Object<'_>, events: &mut Events<'_>) {
    events.at = message["timestamp"].time();
    events.record = identity(message["id"], message["timestamp"]);
    match message["type"].tag() {
        "user" => user(message, events),
        "gemini" => reply(message, events),
        "info" if message["content"].content::<()>().get().starts_with("Request cancelled.") => events.interrupt(),
        "info" | "warning" | "error" => {}
        _ => events.unknown(),
    }
}

fn user(message: &Object<'_>, events: &mut Events<'_>) {
    let parts: Vec<_> = message["content"].objects().collect();
    if parts.iter().any(|part| part["functionResponse"].exists()) {
        return;
    }
    let sent = text_of(message["content"]);
    let (sent, hook_context) = split_hook_context(sent.split(REFERENCED_FILES).next().unwrap_or_default());
    // A custom command is sent expanded, and shown as typed.
    let shown = split_hook_context(&text_of(message["displayContent"])).0;
    let words = if shown.trim().is_empty() { sent.trim() } else { shown.trim() };

    if words.starts_with("<state_snapshot>") {
        events.harness(words.into(), HarnessKind::Summary);
    } else if starts_with_any(words, NOTICES) {
        events.notice(words.into());
    } else if !words.is_empty() || parts.iter().any(|part| part.first(&["inlineData", "fileData"]).exists()) {
        let is_command = words.starts_with('/') && words != sent.trim();
        events.person(words, if is_command { Channel::Command } else { Channel::Prompt });
    }
    events.notice(hook_context.into());
}

/// A content's text, without the model's thoughts.
fn text_of(content: Json<'_>) -> String {
    let parts = if content.is_array() { content.items() } else { vec![content] };
    let texts = parts.into_iter().filter_map(|part| match part.object() {
        _ if part.is_string() => Some(part.string()),
        part if part["thought"].is_true() => None,
        part => Some(part["text"].string()),
    });
    texts.collect()
}

/// `text` without its `<hook_context>` blocks, and their content. They stand before and after a prompt.
fn split_hook_context(text: &str) -> (String, String) {
    let mut pieces = text.split("<hook_context>");
    let (mut rest, mut contexts) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
    for piece in pieces {
        let (context, after) = piece.rsplit_once("</hook_context>").unwrap_or((piece, ""));
        contexts.push(context);
        rest += after;
    }
    (rest, contexts.join("\n"))
}

fn reply(message: &Object<'_>, events: &mut Events<'_>) {
    events.answered_by(Json::default(), message["model"]);
    let text = text_of(message["content"]);
    events.agent(text.trim().into());

    let calls = message["toolCalls"].items();
    for (index, call) in calls.iter().map(|call| call.object()).enumerate() {
        let id = events.call_id(call["id"], index);
        events.call(&id, &call["name"].string(), call["args"]);
        result(&id, &call, events);
    }

    let tokens = message["tokens"].object();
    let input = tokens["input"].count().saturating_add(tokens["tool"].count());
    let output = tokens["output"].count().saturating_add(tokens["thoughts"].count());
    events.usage(tokens_including_cache(input, tokens["cached"].count(), 0, output));
    if calls.is_empty() && !text.trim().is_empty() {
        events.turn_end();
    }
}

fn result(id: &str, call: &Object<'_>, events: &mut Events<'_>) {
    let logged = match call["status"].tag() {
        "success" => Status::Succeeded,
        "error" => Status::Failed,
        "cancelled" => Status::Stopped,
        _ => return,
    };
    let response = call["result"].objects().map(|part| part["functionResponse"]).find(|part| part.exists());
    let response = response.unwrap_or_default().get("response").object();
    let text = response.first(&["output", "error"]).or(call["resultDisplay"]).string();

    let output = without_wrappers(&text);
    let (code, output) = if call["name"].tag() == "run_shell_command" { split_shell(output) } else { (None, output) };
    let status = if logged == Status::Succeeded { status_of(code, logged) } else { logged };
    events.result(id, status, code, output.into());
}

fn without_wrappers(output: &str) -> &str {
    let context = output.strip_suffix("</hook_context>").and_then(|rest| rest.rsplit_once("\n\n<hook_context>"));
    let output = context.map_or(output, |(before, _)| before);
    let inner =
        output.strip_prefix("<untrusted_context>\n").and_then(|rest| rest.strip_suffix("\n</untrusted_context>"));
    inner.unwrap_or(output)
}

/// A command's exit code, which only its output tells, and the output without the lines around it.
fn split_shell(text: &str) -> (Option<i32>, &str) {
    const TRAILER: &[&str] = &["Error: (none)", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "];
    let code = text.lines().rev().find_map(|line| exit_code(line.strip_prefix("Exit Code: ")?));
    let mut output = text;
    while let Some((before, last)) = output.rsplit_once('\n')
        && starts_with_any(last, TRAILER)
    {
        output = before;
    }
    let after_echo = output.strip_prefix("Command: ").and_then(|rest| Some(rest.split_once("\nOutput: ")?.1));
    (code, after_echo.or(output.strip_prefix("Output: ")).unwrap_or(output))
}
