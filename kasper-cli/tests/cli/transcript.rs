//! Writes a script of `kasper_core::script` as Claude Code would log it.

use std::path::Path;

use kasper_core::{
    Timestamp, script,
    session::{Action, EventKind, Status},
};
use kasper_native::Native;
use serde_json::json;

const DAY: i64 = 24 * 60 * 60 * 1000;

pub fn day(days_ago: i64) -> Timestamp {
    Timestamp::from_millis((Native::now().millis() / DAY - days_ago) * DAY)
}

pub fn lines(id: &str, cwd: &Path, days_ago: i64, session: &str) -> String {
    let line = |(event, number): (kasper_core::session::Event<'_>, i64)| {
        let (role, block) = match event.kind {
            EventKind::Person { text, .. } => ("user", json!({ "type": "text", "text": text })),
            EventKind::Agent(text) => ("assistant", json!({ "type": "text", "text": text })),
            EventKind::Call(call) => {
                let Action::Shell { command, .. } = call.action else { panic!("only shell calls are written") };
                (
                    "assistant",
                    json!({ "type": "tool_use", "id": call.id, "name": "Bash", "input": { "command": command } }),
                )
            }
            EventKind::Result(result) => {
                let failed = result.status == Status::Failed;
                let content = format!("{}{}", if failed { "Exit code 1\n" } else { "" }, result.output.get());
                (
                    "user",
                    json!({ "type": "tool_result", "tool_use_id": result.call, "content": content, "is_error": failed }),
                )
            }
            other => panic!("not written: {other:?}"),
        };
        let (uuid, at) = (format!("{id}-{number}"), Timestamp::from_millis(day(days_ago).millis() + 1000 * number));
        let message = json!({ "id": uuid, "role": role, "content": [block] });
        format!(
            "{}\n",
            json!({ "type": role, "sessionId": id, "uuid": uuid, "timestamp": at, "cwd": cwd, "message": message })
        )
    };
    script::events(session).into_iter().zip(1..).map(line).collect()
}
