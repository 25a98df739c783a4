//! Turns pi's entries into events.

use kasper_core::{
    Fingerprint,
    engines::SavedState,
    session::{Channel, HarnessKind, Status, Tokens},
};

use crate::{
    json::Object,
    read::LineReader,
    translate::{Events, exit_code, identity, markup::without},
};

pub(super) struct Reader;

impl LineReader for Reader {
    fn line(&mut self, line: &str, events: &mut Events<'_>) -> Option<()> {
        let entry = Object::parse(line)?;
        events.at = entry["timestamp"].time();
        events.record = identity(entry["id"], entry["timestamp"]);
        match entry["type"].tag() {
            "session" => describe(&entry, events),
            "message" => {
                let fields = entry["message"].object();
                // The first format has no ids. A branch copies the message whole, with its own time in it.
                if events.record.is_none() && fields["timestamp"].exists() {
                    events.record = Some(Fingerprint::of(entry["message"].raw()));
                }
                message(&fields, events);
            }
            "compaction" => {
                events.compaction();
                events.harness(entry["summary"].text(), HarnessKind::Summary);
            }
            "branch_summary" => events.harness(entry["summary"].text(), HarnessKind::Summary),
            "custom_message" => events.notice(entry["content"].content()),
            "model_change" | "thinking_level_change" | "custom" | "label" | "session_info" => {}
            _ => events.unknown(),
        }
        Some(())
    }

    fn save(&self) -> Option<SavedState> {
        Some(SavedState::default())
    }
}

fn describe(header: &Object<'_>, events: &mut Events<'_>) {
    let info = events.info();
    if info.id.is_empty() {
        info.id = header["id"].string().into_owned();
        info.cwd = header["cwd"].owned();
        // The origin is named by its file, `<time>_<id>.jsonl`.
        let origin = header.first(&["parentSession", "branchedFrom"]).string();
        info.forked_from = origin.strip_suffix(".jsonl").and_then(|path| Some(path.rsplit_once('_')?.1.to_owned()));
    }
}

fn message(message: &Object<'_>, events: &mut Events<'_>) {
    match message["role"].tag() {
        "user" => {
            let text = message["content"].content::<()>();
            events.person(&without(&text.get(), &["skill", "file"]), Channel::Prompt);
        }
        "assistant" => reply(message, events),
        "toolResult" => result(message, events),
        "custom" | "hookMessage" => events.notice(message["content"].content()),
        // A command that the person ran with `!`.
        "bashExecution" => {}
        _ => events.unknown(),
    }
}

fn reply(message: &Object<'_>, events: &mut Events<'_>) {
    events.answered_by(message["provider"], message["model"]);
    for (index, block) in message["content"].objects().enumerate() {
        match block["type"].tag() {
            "text" => events.agent(block["text"].text()),
            "toolCall" => events.call(&events.call_id(block["id"], index), &block["name"].string(), block["arguments"]),
            _ => {}
        }
    }
    let usage = message["usage"].object();
    let [input, cache_read, cache_write, output] =
        ["input", "cacheRead", "cacheWrite", "output"].map(|key| usage[key].count());
    events.usage(Tokens { input, cache_read, cache_write, output });
    match message["stopReason"].tag() {
        "aborted" => events.interrupt(),
        "stop" | "length" | "error" => events.turn_end(),
        _ => {}
    }
}

fn result(message: &Object<'_>, events: &mut Events<'_>) {
    let (id, output) = (message["toolCallId"].id(), message["content"].content());
    if !message["isError"].is_true() {
        return events.result(&id, Status::Succeeded, None, output);
    }
    let error = output.get();
    let error = error.trim_end();
    if let Some(output) = error.strip_suffix("Command aborted") {
        return events.result(&id, Status::Stopped, None, output.trim_end().into());
    }
    let exit =
        error.rsplit_once("Command exited with code ").and_then(|(output, code)| Some((output, exit_code(code)?)));
    let output = exit.map_or(error, |(output, _)| output.trim_end());
    events.result(&id, Status::Failed, exit.map(|(_, code)| code), output.into());
}
