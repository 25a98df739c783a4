//! The hosts' own programs as judges.

use std::iter;

use kasper_core::ports::ModelProgram;
use serde_json::{Deserializer, Value};

#[path = "claude_code/judge.rs"]
mod claude_code;
#[path = "codex/judge.rs"]
mod codex;
#[path = "gemini/judge.rs"]
mod gemini;
#[path = "opencode/judge.rs"]
mod opencode;

/// Each host's program that can serve as a model.
pub fn judge_programs() -> Vec<ModelProgram> {
    vec![claude_code::PROGRAM, codex::PROGRAM, gemini::PROGRAM, opencode::PROGRAM]
}

/// The JSON objects and arrays that begin a line of `printed`. Programs print warnings around them.
pub(crate) fn json_values(printed: &str) -> impl Iterator<Item = Value> {
    let mut rest = printed;
    iter::from_fn(move || {
        while !rest.is_empty() {
            let mut values = Deserializer::from_str(rest).into_iter();
            let value = if rest.starts_with(['{', '[']) { values.next().and_then(Result::ok) } else { None };
            rest = rest[values.byte_offset()..].split_once('\n').map_or("", |(_, next_line)| next_line);
            if value.is_some() {
                return value;
            }
        }
        None
    })
}

pub(crate) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
