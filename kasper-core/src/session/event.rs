//! One thing that happened in a session.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Agent, Harness, Person, Text, Tokens, ToolCall, ToolResult};
use crate::{Fingerprint, Timestamp};

/// Where a person would look: the line of a JSONL log, the `step_id` in ATIF, otherwise the message's number.
pub type Step = u32;

/// One thing that happened. It borrows from the reader's buffer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event<'a> {
    /// Its place in the log. Several events may share one.
    pub step: Step,
    /// The record's own time, if it has one.
    pub at: Option<Timestamp>,
    /// The identity of its record, where the host keeps one. A fork's copy has the same; unrelated records never do.
    pub record: Option<Fingerprint>,
    /// What happened.
    pub kind: EventKind<'a>,
}

impl<'a> Event<'a> {
    /// An event with no time and no identity.
    pub fn new(step: Step, kind: EventKind<'a>) -> Self {
        Self { step, at: None, record: None, kind }
    }
}

/// What can happen in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind<'a> {
    /// A person sent something.
    Person {
        /// Their own words, without what the host wrapped around them. Empty for a bare image or approved plan.
        text: Text<'a, Person>,
        /// How they sent it.
        channel: Channel,
    },
    /// The agent said something to the person. Its private reasoning is left out.
    Agent(Text<'a, Agent>),
    /// The host put text into the conversation.
    Harness {
        /// What was inserted.
        text: Text<'a, Harness>,
        /// Why.
        kind: HarnessKind,
    },
    /// The agent called a tool.
    Call(ToolCall<'a>),
    /// A call ended.
    Result(ToolResult<'a>),
    /// A sub-agent called a tool. It is logged here too, but belongs to the sub-agent's own counts.
    DelegatedCall(ToolCall<'a>),
    /// A sub-agent's call ended.
    DelegatedResult(ToolResult<'a>),
    /// The person answered the host's own question whether a call may run.
    Permission {
        /// The [`ToolCall::id`].
        call: Cow<'a, str>,
        /// Whether they allowed it.
        granted: bool,
    },
    /// Where the agent works from here on. It comes before the first call, and again after each move that the log shows.
    Place {
        /// The folder in which a command would run.
        cwd: Option<Cow<'a, str>>,
        /// The git branch.
        branch: Option<Cow<'a, str>>,
    },
    /// The host loaded a rules file, and logged its content.
    Rules {
        /// The file, as far as the log names it.
        path: Cow<'a, str>,
        /// Its content at the time.
        text: Text<'a, Harness>,
    },
    /// Tokens spent since the last such event.
    Usage(Tokens),
    /// The agent handed control back. Not every host logs this.
    TurnEnd,
    /// A person broke the turn off.
    Interrupt,
    /// The history was summarised.
    Compaction,
}

/// How a person's words reached the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// As the prompt that starts a turn.
    Prompt,
    /// While the agent was working.
    MidTurn,
    /// As a slash command. The text is `/name arguments`.
    Command,
    /// While refusing a call. This is no prompt of its own.
    Refusal,
}

/// Why the host inserted a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HarnessKind {
    /// The task, in words that no person typed: a parent's brief to its sub-agent, or an approved plan.
    Brief,
    /// The summary that replaced earlier history.
    Summary,
    /// The answer to a reply in which the host found no call that it could run.
    Rejection,
    /// Anything else: reminders, skill bodies, notices, hook output, Kasper's own messages.
    Notice,
}

/// Takes a session's events in order.
pub trait Sink {
    /// Takes the next event.
    fn event(&mut self, event: &Event<'_>);
}

impl<F: FnMut(&Event<'_>)> Sink for F {
    fn event(&mut self, event: &Event<'_>) {
        self(event);
    }
}
