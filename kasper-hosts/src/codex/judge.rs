//! `codex exec` as a model.
//!
//! No flag removes Codex's tools. Some come from features, some from MCP servers, and `apply_patch`, code mode and
//! sub-agents from the model's entry in the catalog. So all three are listed first, and then turned off one by one.
//! Nor does any setting leave out the global `AGENTS.md`: where there is one, Codex gets a home without it.

use std::path::{Path, PathBuf};

use kasper_core::ports::{Invocation, ModelCall, ModelProgram, Output};
use serde_json::{Value, json};

use crate::judges::{FILE_LIMIT, json_values, links, needs_opt_in, text};

const SYSTEM_FILE: &str = "system.md";
const CATALOG_FILE: &str = "models.json";

const HOME: &str = "home";

const GLOBAL_RULES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];

/// What a login needs of the user's home.
const LOGIN: [&str; 5] = ["auth.json", "config.toml", "managed_config.toml", ".env", "installation_id"];

/// These run in the user's own home, where the last also renews a login that is due.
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
    login: "codex login",
    probe: |call| PROBES.get(call.probed.len()).map(|args| Invocation::of(args)),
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
    if let Some((home, config)) = home_to_replace(call)? {
        run.links = links(HOME, &home, LOGIN.into_iter().chain(relative_paths(&config)));
        settings.push(format!("sqlite_home={}", json!(call.path(HOME))));
        // Renewing a login voids the old one, so it must never happen in a home that is about to be deleted.
        run = run.with_env(&[("CODEX_HOME", &call.path(HOME)), ("CODEX_REFRESH_TOKEN_URL_OVERRIDE", "none")]);
    }
    run.args.extend(settings.iter().map(|setting| format!("--config={setting}")));
    run.args.extend(call.choice.model.iter().map(|model| format!("--model={model}")));
    run.args.push("-".into());
    run.files.push((SYSTEM_FILE, call.request.system.clone()));
    run.files.push((CATALOG_FILE, without_tools(catalog).ok_or_else(unknown)?));
    // Codex answers `$name` with the text of the skill of that name, and has no escape for it.
    Ok(Invocation { stdin: call.request.prompt.replace('$', "＄"), ..run })
}

/// The user's home and the text of its configuration, if it holds rules and its login would work from another.
fn home_to_replace(call: &ModelCall<'_>) -> Result<Option<(PathBuf, String)>, String> {
    let Some(home) = call.environment.folder("CODEX_HOME", ".codex") else { return Ok(None) };
    let size = |name: &str| call.files.metadata(&home.join(name)).ok().flatten().map_or(0, |file| file.len);
    if GLOBAL_RULES.into_iter().all(|name| size(name) == 0) {
        return Ok(None);
    }
    let config = call.files.read_text(&home.join("config.toml"), FILE_LIMIT).ok().flatten().unwrap_or_default();
    // A keyring files the login under the home's path.
    let store = config.lines().find(|line| line.trim_start().starts_with("cli_auth_credentials_store"));
    let store = store.and_then(|line| quoted(line).next());
    match store == Some("keyring") || (store == Some("auto") && size("auth.json") == 0) {
        false => Ok(Some((home, config))),
        true if call.choice.opted_in => Ok(None),
        true => {
            Err(needs_opt_in(PROGRAM.host, "with its login in a keyring, `codex` would send your global AGENTS.md"))
        }
    }
}

/// The first part of each string of `config` that may be a path from the home, as to an agent's settings.
fn relative_paths(config: &str) -> impl Iterator<Item = &str> {
    let paths = config.lines().flat_map(quoted).filter(|path| Path::new(path).extension().is_some());
    let names = paths.filter_map(|path| path.trim_start_matches("./").split(['/', '\\']).next());
    let is_rules = |name: &str| GLOBAL_RULES.iter().any(|rules| rules.eq_ignore_ascii_case(name));
    names.filter(move |name| name.starts_with(char::is_alphanumeric) && !name.contains(':') && !is_rules(name))
}

fn quoted(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'']).skip(1).step_by(2)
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
    // A failure to start follows warnings, which would crowd it out.
    let mut last = Err(output.stderr.find("\nError").map_or("", |at| output.stderr[at..].trim()).to_owned());
    for event in json_values(&output.stdout) {
        if event["type"] == "turn.failed" {
            let message = text(&event["error"]["message"]).unwrap_or_default();
            // This is all that Codex says when it is kept from renewing the login.
            return Err(if message == "builder error" { "the login was not accepted".into() } else { message });
        } else if event["type"] == "item.completed" && event["item"]["type"] == "agent_message" {
            last = Ok(text(&event["item"]["text"]).unwrap_or_default());
        }
    }
    last
}
