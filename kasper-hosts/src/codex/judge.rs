//! `codex exec` as a model.
//!
//! No flag removes Codex's tools. Some come from features, some from MCP servers, and `apply_patch`, code mode and
//! sub-agents from the model's entry in the catalog. So all three are listed first, and then turned off one by one.

use kasper_core::ports::{Invocation, ModelCall, ModelProgram, Output};
use serde_json::{Value, json};

use crate::judges::{json_values, text};

const SYSTEM_FILE: &str = "system.md";
const CATALOG_FILE: &str = "models.json";

const PROBES: [&[&str]; 3] = [&["features", "list"], &["mcp", "list", "--json"], &["debug", "models"]];

/// Features that add a tool, run the user's code, or wait for a server without end.
const FEATURES: &[&str] = &[
    "apps",
    "browser_use",
    "code_mode",
    "code_mode_only",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "js_repl",
    "memories",
    "multi_agent",
    "multi_agent_v2",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "unified_exec",
    "view_image",
];

const SETTINGS: &[&str] = &[
    r#"web_search="disabled""#,
    "tools.update_plan.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "notify=[]",
    "project_doc_max_bytes=0",
    r#"developer_instructions="""#,
    "skills.include_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
];

pub(crate) const PROGRAM: ModelProgram = ModelProgram {
    host: "codex",
    program: "codex",
    provider: Some("openai"),
    can_act: None,
    login: "codex login",
    probe: |done| PROBES.get(done.len()).map(|args| Invocation::of(args)),
    invoke,
    reply,
};

fn invoke(call: &ModelCall<'_>) -> Result<Invocation, String> {
    let unknown = || "this `codex` does not list its tools as expected; update it, or set `judge.url`".to_owned();
    let [features, servers, catalog] = call.probed else { return Err(unknown()) };
    // Codex refuses a feature that it does not know.
    let known = features.lines().filter_map(|line| line.split_whitespace().next());
    let features: Vec<_> = known.filter(|name| FEATURES.contains(name)).collect();
    if !features.contains(&"shell_tool") {
        return Err(unknown());
    }
    let mut settings: Vec<_> = features.iter().map(|name| format!("features.{name}=false")).collect();
    settings.extend(SETTINGS.iter().map(|&setting| setting.to_owned()));
    settings.push(without_servers(servers).ok_or_else(unknown)?);
    // A JSON string is a TOML string too.
    settings.push(format!("model_catalog_json={}", json!(call.path(CATALOG_FILE))));
    settings.push(format!("model_instructions_file={}", json!(call.path(SYSTEM_FILE))));
    settings.extend(call.choice.provider.iter().map(|provider| format!("model_provider={}", json!(provider))));

    let mut run = Invocation::of(&["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"]);
    run.args.extend(settings.iter().map(|setting| format!("--config={setting}")));
    run.args.extend(call.choice.model.iter().map(|model| format!("--model={model}")));
    run.args.push("-".into());
    run.files.push((SYSTEM_FILE, call.request.system.clone()));
    run.files.push((CATALOG_FILE, without_tools(catalog).ok_or_else(unknown)?));
    // Codex answers `$name` with the text of the skill of that name, and has no escape for it.
    Ok(Invocation { stdin: call.request.prompt.replace('$', "＄"), ..run })
}

/// The setting that disables each server of `list`.
fn without_servers(list: &str) -> Option<String> {
    let servers = json_values(list).next()?;
    let disabled = servers.as_array()?.iter().map(|server| Some(format!("{}={{enabled=false}}", server.get("name")?)));
    Some(format!("mcp_servers={{{}}}", disabled.collect::<Option<Vec<_>>>()?.join(",")))
}

/// `catalog` with no tool for any model.
fn without_tools(catalog: &str) -> Option<String> {
    let mut catalog = json_values(catalog).next()?;
    for model in catalog.get_mut("models")?.as_array_mut()? {
        let model = model.as_object_mut()?;
        model.retain(|key, _| !["apply_patch_tool_type", "tool_mode", "multi_agent_version"].contains(&key.as_str()));
        model.insert("shell_type".into(), "disabled".into());
        model.insert("supports_search_tool".into(), false.into());
        model.insert("experimental_supported_tools".into(), Value::Array(Vec::new()));
    }
    Some(catalog.to_string())
}

fn reply(output: &Output) -> Result<String, String> {
    let mut last = Err(String::new());
    for event in json_values(&output.stdout) {
        if event["type"] == "turn.failed" {
            return Err(text(&event["error"]["message"]).unwrap_or_default());
        } else if event["type"] == "item.completed" && event["item"]["type"] == "agent_message" {
            last = Ok(text(&event["item"]["text"]).unwrap_or_default());
        }
    }
    last
}
