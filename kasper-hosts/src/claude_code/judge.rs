//! `claude -p` as a model.

use kasper_core::ports::{Invocation, ModelCall, ModelProgram, Output};

use crate::judges::{FILE_LIMIT, json_values, needs_opt_in, text};

const SYSTEM_FILE: &str = "system.md";

/// Parts of the names of Anthropic's models.
const FAMILIES: [&str; 4] = ["claude", "opus", "sonnet", "haiku"];

/// Variables that send requests to someone other than Anthropic.
const ENDPOINTS: [&str; 4] =
    ["ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];

pub(crate) const PROGRAM: ModelProgram = ModelProgram {
    host: "claude-code",
    program: "claude",
    provider: Some("anthropic"),
    login: "claude auth login",
    probe: |_| None,
    invoke,
    reply,
};

/// `--safe-mode` turns off hooks, rules files, plugins and MCP servers and, unlike `--bare`, keeps the login.
///
/// There is no `--json-schema`: it adds a tool, and retries that Kasper could neither count nor bound.
fn invoke(call: &ModelCall<'_>) -> Result<Invocation, String> {
    if !call.choice.opted_in && is_served_elsewhere(call) {
        return Err(needs_opt_in(PROGRAM.host, "this model is not Anthropic's, and `claude` would ask Anthropic here"));
    }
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

/// Logs name no endpoint. A foreign model had another, which only that shell or that project may have set.
fn is_served_elsewhere(call: &ModelCall<'_>) -> bool {
    let is_foreign = |model: &str| !FAMILIES.iter().any(|family| model.to_lowercase().contains(family));
    if !call.choice.model.as_deref().is_some_and(is_foreign) {
        return false;
    }
    let home = call.environment.folder("CLAUDE_CONFIG_DIR", ".claude");
    let settings = home.and_then(|home| call.files.read_text(&home.join("settings.json"), FILE_LIMIT).ok()?);
    let settings = settings.and_then(|settings| json_values(&settings).next()).unwrap_or_default();
    !ENDPOINTS.iter().any(|name| call.environment.get(name).is_some() || settings["env"].get(name).is_some())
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
