//! Sessions written as short scripts, for the tests of engines.
//!
//! Each line is one step, numbered from 1:
//!
//! | Line | Meaning |
//! |---|---|
//! | `person: …`, `refusal: …` | a prompt; words typed while refusing a call |
//! | `agent: …`, `harness: …` | a reply; a notice from the host |
//! | `ok: COMMAND => OUTPUT`, `fail: …`, `stop: …` | a shell call that succeeds, fails or is refused |
//! | `edit: PATH` | an edit that succeeds |

use crate::{
    engines::{Observer, SavedState, StateError},
    session::{Action, Channel, Event, EventKind, FileChange, HarnessKind, Status, ToolCall, ToolResult},
};

/// The events of `script`. Blank lines are passed over, and a line of no known kind is a notice.
pub fn events(script: &str) -> Vec<Event<'_>> {
    let mut events = Vec::new();
    for (line, step) in script.lines().map(str::trim).filter(|line| !line.is_empty()).zip(1u32..) {
        let (who, rest) = line.split_once(": ").unwrap_or(("", line));
        let (subject, output) = rest.split_once(" => ").unwrap_or((rest, ""));
        let tool = |name: &'static str, action, status| {
            let call = ToolCall { id: step.to_string().into(), name: name.into(), input: subject.into(), action };
            let result = ToolResult { call: call.id.clone(), status, exit_code: None, output: output.into() };
            vec![EventKind::Call(call), EventKind::Result(result)]
        };
        let shell = |status| tool("shell", Action::Shell { command: subject.into(), cwd: None }, status);
        let kinds = match who {
            "person" => vec![EventKind::Person { text: rest.into(), channel: Channel::Prompt }],
            "refusal" => vec![EventKind::Person { text: rest.into(), channel: Channel::Refusal }],
            "agent" => vec![EventKind::Agent(rest.into())],
            "ok" => shell(Status::Succeeded),
            "fail" => shell(Status::Failed),
            "stop" => shell(Status::Stopped),
            "edit" => {
                let change = FileChange { path: subject.into(), old: "".into(), new: "".into() };
                tool("edit", Action::Edit { changes: vec![change] }, Status::Succeeded)
            }
            _ => vec![EventKind::Harness { text: rest.into(), kind: HarnessKind::Notice }],
        };
        events.extend(kinds.into_iter().map(|kind| Event::new(step, kind)));
    }
    events
}

/// What an engine finds in `script` when it is saved and restored around every event, as in a hook.
pub fn replay<Finding>(
    script: &str,
    watch: impl Fn(&SavedState) -> Result<Box<dyn Observer<Finding>>, StateError>,
) -> Result<Vec<Finding>, StateError> {
    let (mut state, mut found) = (SavedState::default(), Vec::new());
    for event in events(script) {
        let mut observer = watch(&state)?;
        found.extend(observer.observe(&event));
        state = observer.save();
    }
    Ok(found)
}
