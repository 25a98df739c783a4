//! Turns Claude Code's records into events.

use kasper_core::{
    engines::SavedState,
    session::{Role, Tokens},
};
use serde::{Deserialize, Serialize};

use super::{
    delegated, prompts,
    queue::Queue,
    record::{Record, is_bookkeeping},
    results::Calls,
};
use crate::{
    json::Json,
    read::LineReader,
    translate::{Events, Recent, identity},
};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Reader {
    is_described: bool,
    /// The tokens counted so far for each recent reply. Every line of a reply repeats them, and they grow.
    counted: Recent<Tokens, 8>,
    calls: Calls,
    queue: Queue,
}

impl LineReader for Reader {
    fn line(&mut self, line: &str, events: &mut Events<'_>) -> Option<()> {
        let record = Record::parse(line, self.is_described)?;
        let read = match record.kind.tag() {
            "user" => Self::user,
            "assistant" => Self::assistant,
            "system" => Self::system,
            "attachment" => Self::attachment,
            "queue-operation" => Self::queue_operation,
            kind => {
                if kind == "progress" {
                    self.calls.progress(line);
                    delegated::read(line, events);
                } else if !is_bookkeeping(kind) {
                    events.unknown();
                }
                return Some(());
            }
        };
        events.at = record.timestamp.time();
        events.record = identity(record.uuid, record.timestamp);
        if record.kind.tag() != "queue-operation" {
            self.describe(&record, events);
        }
        read(self, &record, events);
        Some(())
    }

    fn save(&self) -> Option<SavedState> {
        self.queue.is_empty().then(|| SavedState::of(self))
    }
}

impl Reader {
    fn describe(&mut self, record: &Record<'_>, events: &mut Events<'_>) {
        let info = events.info();
        if !self.is_described {
            self.is_described = true;
            if record.is_sidechain.is_true() {
                let agent = record.agent_id.string();
                info.role = if agent.starts_with("acompact-") { Role::Housekeeping } else { Role::Subagent };
                info.parent = record.session_id.owned();
                info.id = if agent.is_empty() { String::new() } else { format!("agent-{agent}") };
            } else if record.entrypoint.tag().starts_with("sdk") || record.prompt_source.tag() == "sdk" {
                info.role = Role::Headless;
            }
        }
        if info.cwd.is_none() {
            (info.cwd, info.branch) = (record.cwd.owned(), record.git_branch.owned());
        }
        // A session that continues another opens with records under the other's id.
        if info.parent.is_none()
            && !record.is_sidechain.is_true()
            && let Some(id) = record.session_id.name().filter(|id| *id != info.id)
        {
            let earlier = std::mem::replace(&mut info.id, id.into_owned());
            info.forked_from = Some(earlier).filter(|earlier| !earlier.is_empty());
        }
    }

    fn user(&mut self, record: &Record<'_>, events: &mut Events<'_>) {
        for block in record.message.blocks.iter().filter(|block| block.kind.tag() == "tool_result") {
            self.calls.result(record, block, events);
        }
        if prompts::read(record, events) {
            self.queue.turn = events.record;
        }
    }

    fn assistant(&mut self, record: &Record<'_>, events: &mut Events<'_>) {
        let message = &record.message;
        let texts = message.blocks.iter().filter(|block| block.kind.tag() == "text");
        // Claude Code reports its own errors as replies of this model.
        if message.model.tag() == "<synthetic>" {
            texts.for_each(|block| events.notice(block.text.text()));
            return events.turn_end();
        }
        let is_main_thread = !record.is_sidechain.is_true() || events.info().parent.is_some();
        if is_main_thread {
            events.answered_by(Json::default(), message.model);
        }

        events.agent(message.text.as_deref().unwrap_or_default().into());
        for (index, block) in message.blocks.iter().enumerate() {
            match block.kind.tag() {
                "text" if is_main_thread => events.agent(block.text.text()),
                "tool_use" => self.calls.call(record, block, index, events),
                _ => {}
            }
        }
        let unseen = self.uncounted(message.id.tag(), message.usage);
        events.usage(unseen);
        // Every line of the last reply has this reason, the one with its reasoning too.
        let has_text = message.text.is_some() || texts.count() > 0;
        if is_main_thread && has_text && message.stop_reason.tag() == "end_turn" {
            events.turn_end();
        }
    }

    /// The part of a reply's `usage` that its earlier lines did not report.
    fn uncounted(&mut self, reply: &str, usage: Tokens) -> Tokens {
        if reply.is_empty() {
            return usage;
        }
        let mut counted = self.counted.take(reply).unwrap_or_default();
        let more = usage.saturating_since(counted);
        counted += more;
        self.counted.note(reply, counted);
        more
    }

    fn system(&mut self, record: &Record<'_>, events: &mut Events<'_>) {
        match record.subtype.tag() {
            "compact_boundary" => events.compaction(),
            "turn_duration" | "stop_hook_summary" => events.turn_end(),
            _ => {}
        }
    }

    fn attachment(&mut self, record: &Record<'_>, events: &mut Events<'_>) {
        let attachment = record.attachment.object();
        match attachment["type"].tag() {
            "queued_command" => {
                let text = attachment["prompt"].content();
                let is_typed = matches!(attachment["commandMode"].tag(), "prompt" | "")
                    && !attachment["isMeta"].is_true()
                    && prompts::is_from_person(attachment["origin"]);
                if is_typed { self.queue.attached(&text.get(), events) } else { events.notice(text) }
            }
            "instructions" => {
                for path in attachment["removed"].items() {
                    events.rules(path.string(), "".into());
                }
                for file in attachment["files"].objects() {
                    events.rules(file["path"].string(), file["content"].text());
                }
            }
            "nested_memory" => events.rules(attachment["path"].string(), attachment["content"].get("content").text()),
            "hook_additional_context" => events.notice(attachment["content"].content()),
            "hook_blocking_error" => events.notice(attachment["blockingError"].get("blockingError").text()),
            _ => {}
        }
    }

    fn queue_operation(&mut self, record: &Record<'_>, events: &mut Events<'_>) {
        let content = record.content.content::<()>();
        self.queue.apply(record.operation.tag(), &content.get(), events);
    }
}
