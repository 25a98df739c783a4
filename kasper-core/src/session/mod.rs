//! A session, whatever host ran it: a description and a stream of events.

mod counts;
mod event;
mod info;
mod text;
mod tool;

pub use counts::{Counts, Tokens};
pub use event::{Channel, Event, EventKind, HarnessKind, Sink, Step};
pub use info::{Role, SessionInfo};
pub use text::{Agent, Harness, Person, Text, Tool};
pub use tool::{Action, FileChange, Status, ToolCall, ToolResult};
