//! Turns Cursor's lines into events.

use kasper_core::{engines::SavedState, session::Channel};

use crate::{
    json::{Json, Object},
    read::LineReader,
    translate::Events,
};

/// Cursor writes this in the person's place when they approve a plan.
const APPROVED_PLAN: &str = "Implement the plan as specified, it is attached for your reference.";

pub(super) struct Reader;

impl LineReader for Reader {
    fn line(&mut self, line: &str, events: &mut Events<'_>) -> Option<()> {
        let record = Object::parse(line)?;
        let content = record["message"].get("content");
        match record.first(&["role", "type"]).tag() {
            "user" => prompt(&content.content::<()>().get(), events),
            "assistant" => reply(content, events),
            "turn_ended" => events.turn_end(),
            _ => events.unknown(),
        }
        Some(())
    }

    fn save(&self) -> Option<SavedState> {
        Some(SavedState::default())
    }
}

/// The query comes last. Attached files and skills stand before it, and may hold its tags too.
fn prompt(text: &str, events: &mut Events<'_>) {
    let Some((attached, query)) = text.rsplit_once("<user_query>") else { return events.notice(text.into()) };
    let words = query.split("</user_query>").next().unwrap_or_default().trim();
    events.notice(attached.trim().into());
    if words.contains(APPROVED_PLAN) { events.approved_plan(words) } else { events.person(words, Channel::Prompt) }
}

fn reply(content: Json<'_>, events: &mut Events<'_>) {
    events.agent(content.text());
    let mut has_calls = false;
    for (index, block) in content.objects().enumerate() {
        match block["type"].tag() {
            // The mark stands for reasoning that was left out.
            "text" => events.agent(block["text"].string().trim_end_matches("[REDACTED]").trim_end().into()),
            "tool_use" => {
                has_calls = true;
                events.call(&events.call_id(block["id"], index), &block["name"].string(), block["input"]);
            }
            _ => {}
        }
    }
    if !has_calls {
        events.turn_end();
    }
}
