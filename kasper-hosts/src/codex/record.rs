//! One line of a Codex rollout, parsed no further than needed.

use std::borrow::Cow;

use serde::de::MapAccess;

use crate::json::{Fields, Nested, Object, read_fields};

/// The `event_msg` types that are read. The others repeat a `response_item` for the screen.
const TELLING_EVENTS: &[&str] = &[
    "user_message",
    "item_completed",
    "patch_apply_end",
    "token_count",
    "task_started",
    "task_complete",
    "turn_started",
    "turn_complete",
    "turn_aborted",
];

/// Whether records or response items of this type hold nothing of the conversation.
fn is_bookkeeping(kind: &str) -> bool {
    matches!(
        kind,
        "world_state"
            | "token_usage_record"
            | "inter_agent_communication_metadata"
            | "reasoning"
            | "additional_tools"
            | "ghost_snapshot"
            | "compaction"
            | "compaction_summary"
    )
}

#[derive(Default)]
pub(super) struct Record<'a> {
    /// The members around the payload. In the earliest rollouts, they are the item itself.
    pub envelope: Object<'a>,
    pub payload: Object<'a>,
    pub has_payload: bool,
    /// The `item` of an `item_completed` event.
    pub item: Object<'a>,
    /// Whether it is known to be of no use, and so was not read to its end.
    pub is_bookkeeping: bool,
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut record = Self::default();
        read_fields(line, &mut record).then_some(record)
    }
}

impl<'a> Fields<'a> for Record<'a> {
    fn field<A: MapAccess<'a>>(&mut self, key: Cow<'a, str>, map: &mut A) -> Result<(), A::Error> {
        if key == "payload" {
            self.has_payload = true;
            return map.next_value_seed(Nested(&mut Payload(self)));
        }
        let (names_type, is_state) = (key == "type", key == "record_type");
        self.envelope.field(key, map)?;
        self.is_bookkeeping = is_state || names_type && is_bookkeeping(self.envelope["type"].tag());
        Ok(())
    }

    fn is_settled(&self) -> bool {
        self.is_bookkeeping
    }
}

struct Payload<'r, 'a>(&'r mut Record<'a>);

impl<'a> Fields<'a> for Payload<'_, 'a> {
    fn field<A: MapAccess<'a>>(&mut self, key: Cow<'a, str>, map: &mut A) -> Result<(), A::Error> {
        let record = &mut *self.0;
        if key == "item" {
            return map.next_value_seed(Nested(&mut record.item));
        }
        let names_type = key == "type";
        record.payload.field(key, map)?;
        if names_type {
            let (layer, kind) = (record.envelope["type"].tag(), record.payload["type"].tag());
            record.is_bookkeeping = is_bookkeeping(kind) || layer == "event_msg" && !TELLING_EVENTS.contains(&kind);
        }
        Ok(())
    }

    fn is_settled(&self) -> bool {
        self.0.is_bookkeeping
    }
}
