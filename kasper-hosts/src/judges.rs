//! The hosts' own programs as judges.

use std::iter;

use kasper_core::ports::ModelProgram;
use serde_json::{Deserializer, Value};

use crate::{claude_code, codex, gemini, opencode};

/// Each host's program that can serve as a model.
pub fn judge_programs() -> Vec<ModelProgram> {
    vec![claude_code::judge::PROGRAM, codex::judge::PROGRAM, gemini::judge::PROGRAM, opencode::judge::PROGRAM]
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

#[cfg(test)]
mod tests {
    use std::path::Path;

    use kasper_core::ports::{Invocation, ModelCall, ModelChoice, Output, Request};

    use super::*;

    const CODEX: [&str; 3] = [
        "hooks  stable  true\nshell_tool  stable  true\nfast_mode  stable  true\n",
        r#"[{"name": "docs.search"}, {"name": "db"}]"#,
        r#"{"models": [{"slug": "big", "tool_mode": "code_mode_only", "apply_patch_tool_type": "freeform"}]}"#,
    ];

    fn program(name: &str) -> ModelProgram {
        judge_programs().into_iter().find(|program| program.program == name).unwrap()
    }

    /// The call to `name`, whose probes print `printed`.
    fn invoke(name: &str, printed: &[&str], provider: Option<&str>, model: Option<&str>) -> Result<Invocation, String> {
        let (program, mut probed) = (program(name), Vec::new());
        while (program.probe)(&probed).is_some() {
            probed.push(printed[probed.len()].to_owned());
        }
        let request = Request { system: "SYSTEM ".into(), prompt: "PROMPT $skill".into(), schema: Value::Null };
        let choice = ModelChoice { provider: provider.map(Into::into), model: model.map(Into::into) };
        (program.invoke)(&ModelCall {
            request: &request,
            choice: &choice,
            folder: Path::new("/judge"),
            probed: &probed,
        })
    }

    #[test]
    #[cfg(unix)]
    fn each_program_is_run_without_tools_hooks_or_servers() {
        for (snapshot, name, printed) in [
            ("claude", "claude", &[][..]),
            ("codex", "codex", &CODEX),
            ("gemini", "gemini", &[]),
            ("opencode_1", "opencode", &["1.19.5\n", "{\n \"mcp\": {\"db\": {}}\n}"]),
            ("opencode_2", "opencode", &["opencode v2.2.5\n", r#"[{"info": {"mcp": {"servers": {"db": {}}}}}]"#]),
        ] {
            insta::assert_debug_snapshot!(snapshot, invoke(name, printed, Some("vendor"), Some("big")).unwrap());
        }
    }

    #[test]
    fn codex_is_not_run_unless_all_its_tools_could_be_listed() {
        for unreadable in 0..CODEX.len() {
            let mut printed = CODEX;
            printed[unreadable] = "something else";
            assert!(invoke("codex", &printed, None, None).unwrap_err().contains("does not list its tools"));
        }
    }

    #[test]
    fn opencode_never_picks_a_provider_itself() {
        let invoke = |provider, model| invoke("opencode", &["1.19.5", "{}"], provider, model);
        assert!(
            invoke(None, None).is_err() && invoke(Some("vendor"), None).is_err() && invoke(None, Some("big")).is_err()
        );
        assert_eq!(invoke(None, Some("vendor/org/big")).unwrap(), invoke(Some("vendor"), Some("org/big")).unwrap());
    }

    #[test]
    fn replies_and_failures_are_told_apart_among_warnings() {
        for (name, printed, expected) in [
            ("claude", r#"{"type":"result","is_error":false,"result":"A"}"#, Ok("A")),
            ("claude", r#"[{"type":"system"},{"type":"result","result":"A"}]"#, Ok("A")),
            ("claude", r#"{"type":"result","subtype":"success","is_error":true,"result":"no login"}"#, Err("no login")),
            ("codex", r#"{"type":"item.completed","item":{"type":"agent_message","text":"A"}}"#, Ok("A")),
            ("codex", r#"{"type":"item.completed","item":{"type":"reasoning","text":"A"}}"#, Err("")),
            ("codex", r#"{"type":"turn.failed","error":{"message":"status 401"}}"#, Err("status 401")),
            ("gemini", "{\n  \"response\": \"A\"\n}", Ok("A")),
            ("gemini", r#"{"error":{"message":"bad token","code":401}}"#, Err("bad token (401)")),
            ("opencode", r#"{"type":"text","part":{"text":"A"}}"#, Ok("A")),
            ("opencode", r#"{"data":{"text":"A"}}"#, Ok("A")),
            ("opencode", r#"{"type":"error","error":{"name":"E","data":{"statusCode":401}}}"#, Err("E: 401")),
            ("opencode", r#"{"_tag":"E","status":429,"message":"slow"}"#, Err("E: 429: slow")),
        ] {
            let output = Output { stdout: format!("[warn] {{é\n{printed}\n{{\"torn"), ..Output::default() };
            assert_eq!((program(name).reply)(&output), expected.map(Into::into).map_err(Into::into), "{printed}");
        }
    }
}
