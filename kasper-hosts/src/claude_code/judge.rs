//! `claude -p` as a model.

use kasper_core::ports::{Invocation, ModelCall, ModelProgram, Output};

use crate::judges::{json_values, text};

const SYSTEM_FILE: &str = "system.md";

pub(crate) const PROGRAM: ModelProgram = ModelProgram {
    host: "claude-code",
    program: "claude",
    provider: Some("anthropic"),
    can_act: None,
    login: "claude auth login",
    probe: |_| None,
    invoke,
    reply,
};

/// `--safe-mode` turns off hooks, rules files, plugins and MCP servers and, unlike `--bare`, keeps the login.
///
/// There is no `--json-schema`: it adds a tool, and retries that Kasper could neither count nor bound.
fn invoke(call: &ModelCall<'_>) -> Result<Invocation, String> {
    let mut run = Invocation::of(&[
        "--print",
        "--safe-mode",
        "--tools=",
        "--strict-mcp-config",
        "--disable-slash-commands",
        "--no-session-persistence",
        "--output-format=json",
        &format!("--system-prompt-file={}", call.path(SYSTEM_FILE)),
    ])
    .with_env(&[("CLAUDE_CODE_MAX_RETRIES", "0")]);
    run.args.extend(call.choice.model.iter().map(|model| format!("--model={model}")));
    run.files.push((SYSTEM_FILE, call.request.system.clone()));
    Ok(Invocation { stdin: call.request.prompt.clone(), ..run })
}

/// A failure has the subtype `success` too: only `is_error` tells. With `verbose` set, the result ends a list.
fn reply(output: &Output) -> Result<String, String> {
    let records =
        json_values(&output.stdout).flat_map(|value| value.as_array().cloned().unwrap_or_else(|| vec![value]));
    let result = records.filter(|record| record["type"] == "result").last().unwrap_or_default();
    match text(&result["result"]) {
        Some(reply) if result["is_error"] != true => Ok(reply),
        failure => Err(failure.or_else(|| text(&result["errors"][0])).unwrap_or_default()),
    }
}
