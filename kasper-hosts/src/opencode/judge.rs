//! `opencode` as a model: `run` with an agent that has no tools on 1.x, and one stateless generation on 2.x.

use std::path::{Path, PathBuf};

use kasper_core::ports::{FileKind, Invocation, ModelCall, ModelChoice, ModelProgram, Output};
use serde_json::{Map, Value, json};

use crate::judges::{FILE_LIMIT, json_values, links, needs_opt_in, settings, text};

const AGENT: &str = "kasper-judge";

/// The folders above the judge's own are not the user's.
const ENV: &[(&str, &str)] = &[("OPENCODE_DISABLE_PROJECT_CONFIG", "1"), ("OPENCODE_DISABLE_AUTOUPDATE", "1")];

/// The global configuration files of 1.x. A list in a later one replaces that of an earlier one.
const GLOBAL_CONFIG: [&str; 3] = ["config.json", "opencode.json", "opencode.jsonc"];

const SHOW_CONFIG: &[&str] = &["debug", "config", "--pure"];

/// With this and a `node_modules`, 1.x installs no package into a config folder.
const PACKAGE_LOCK: &str = r#"{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}"#;

pub(crate) const PROGRAM: ModelProgram = ModelProgram {
    host: "opencode",
    program: "opencode",
    provider: None,
    login: "opencode auth login",
    probe,
    invoke,
    reply,
};

/// The version. On 1.x also the configuration, and whether the `instructions` in it can be left out.
fn probe(call: &ModelCall<'_>) -> Option<Invocation> {
    let run = match call.probed {
        [] => Invocation::of(&["--version"]),
        [version] if is_first_line(version) => Invocation::of(SHOW_CONFIG),
        [_, config] if has_instructions(&json_values(config).last()?) => {
            without_instructions(call, Invocation::of(SHOW_CONFIG))
        }
        _ => return None,
    };
    Some(run.with_env(ENV))
}

/// 1.x prints `1.19.5`, and 2.x `opencode v2.2.5`.
fn is_first_line(version: &str) -> bool {
    version.trim_start_matches(|c: char| !c.is_ascii_digit()).starts_with("1.")
}

fn invoke(call: &ModelCall<'_>) -> Result<Invocation, String> {
    // opencode's own default may be a provider that the user never chose.
    let model = provider_and_model(call.choice).ok_or("set `model` to the provider/model that opencode is to ask")?;
    let unknown = "this `opencode` does not show its configuration as expected; update it, or set `judge.url`";
    let config = match call.probed {
        [] => return Err(unknown.into()),
        [_version] => return Ok(generate(call, model)?.with_env(ENV)),
        [.., config] => json_values(config).last().ok_or(unknown)?,
    };
    if has_instructions(&config) && !call.choice.opted_in {
        return Err(needs_opt_in(PROGRAM.host, "`opencode` would send the files under `instructions` to the judge"));
    }
    let run = run_agent(call, model, &config).with_env(ENV);
    Ok(if call.probed.len() > 2 { without_instructions(call, run) } else { run })
}

fn provider_and_model(choice: &ModelChoice) -> Option<(&str, &str)> {
    let model = choice.model.as_deref()?;
    choice.provider.as_deref().map(|provider| (provider, model)).or_else(|| model.split_once('/'))
}

fn run_agent(call: &ModelCall<'_>, (provider, model): (&str, &str), config: &Value) -> Invocation {
    let deny = json!({ "*": "deny" });
    let servers = config["mcp"].as_object().into_iter().flat_map(Map::keys);
    let own_config = json!({
        "agent": { AGENT: { "mode": "primary", "prompt": call.request.system, "permission": deny } },
        "mcp": servers.map(|name| (name.clone(), json!({ "enabled": false }))).collect::<Map<_, _>>(),
        "permission": deny,
        "share": "disabled",
        "snapshot": false,
    });
    let files = vec![
        ("config/opencode.json", own_config.to_string()),
        // It takes the place of the user's global one.
        ("config/AGENTS.md", String::new()),
        ("config/package-lock.json", PACKAGE_LOCK.into()),
        ("config/node_modules/.keep", String::new()),
    ];
    // With a title, none is asked of a second model.
    let (agent, model) = (format!("--agent={AGENT}"), format!("--model={provider}/{model}"));
    let run = Invocation::of(&["run", "--pure", "--format=json", "--title=Kasper", &agent, &model]).with_env(&[
        ("OPENCODE_CONFIG_DIR", &call.path("config")),
        ("OPENCODE_DB", &call.path("sessions.db")),
        ("OPENCODE_DISABLE_CLAUDE_CODE", "1"),
    ]);
    Invocation { files, stdin: call.request.prompt.clone(), ..run }
}

fn has_instructions(config: &Value) -> bool {
    config["instructions"].as_array().is_some_and(|files| !files.is_empty())
}

/// `run` with a stand-in for `~/.config`, whose last global file empties `instructions`. Any other source only adds.
fn without_instructions(call: &ModelCall<'_>, mut run: Invocation) -> Invocation {
    let Some(root) = call.environment.folder("XDG_CONFIG_HOME", ".config") else { return run };
    let folder = root.join("opencode");
    let mut users = GLOBAL_CONFIG.map(|name| folder.join(name)).to_vec();
    users.retain(|path| call.files.is(path, FileKind::File));
    if users.len() == GLOBAL_CONFIG.len() {
        return run;
    }
    run.files.extend([
        ("global/opencode/opencode.jsonc", json!({ "instructions": [] }).to_string()),
        ("global/opencode/package.json", "{}".into()),
        ("global/opencode/package-lock.json", PACKAGE_LOCK.into()),
        ("global/opencode/node_modules/.keep", String::new()),
    ]);
    run.links.extend(GLOBAL_CONFIG.iter().map(|name| Path::new("global/opencode").join(name)).zip(users));
    // The rest is for `{file:…}`. opencode would merge a file named `config` into the first link, and so rewrite it.
    let names = |folder: &Path| {
        let paths = call.files.list(folder).unwrap_or_default().into_iter();
        let names = paths.filter_map(|path| path.file_name().map(PathBuf::from));
        names.filter(|name| GLOBAL_CONFIG.iter().chain(&["config"]).all(|taken| name != Path::new(taken)))
    };
    run.links.extend(links("global/opencode", &folder, names(&folder)));
    run.links.extend(links("global", &root, names(&root)));
    run.with_env(&[("XDG_CONFIG_HOME", &call.path("global"))])
}

/// On 2.x `run` always offers a tool, sends the global rules, and stores its session beside the logins.
///
/// So a plugin of Kasper's makes the request, and policies deny every other plugin and every MCP server.
fn generate(call: &ModelCall<'_>, (provider, model): (&str, &str)) -> Result<Invocation, String> {
    const CONTENT: &str = "OPENCODE_CONFIG_CONTENT";
    if !call.choice.opted_in && allows_extensions(call) {
        return Err(needs_opt_in(PROGRAM.host, "your `policies` make `opencode` start plugins or MCP servers"));
    }
    // The user's may say where the provider is.
    let mut config = settings(call.environment.get(CONTENT).unwrap_or("{}"))
        .ok_or_else(|| format!("{CONTENT} holds no JSON object; correct it, or set `judge.url`"))?;
    let plugin = call.path("plugin");
    let added = [("mcp.use", "*", "deny"), ("plugin.use", "*", "deny"), ("plugin.use", &plugin, "allow")];
    let added =
        added.map(|(action, resource, effect)| json!({ "action": action, "resource": resource, "effect": effect }));
    let users = config.get("policies").and_then(Value::as_array).cloned().unwrap_or_default();
    config.insert("policies".into(), users.into_iter().chain(added).collect());
    config.insert("plugins".into(), json!([plugin]));

    let prompt = call.request.text();
    let request = json!({ "prompt": prompt, "model": { "providerID": provider, "id": model } });
    let files = vec![
        ("plugin/package.json", json!({ "type": "module", "main": "index.js" }).to_string()),
        ("plugin/index.js", include_str!("judge.js").into()),
        ("plugin/request.json", request.to_string()),
    ];
    let run = Invocation::of(&["api", "--standalone", "POST", "/api/rpc/kasper-judge/ask", r#"--data={"input":{}}"#]);
    Ok(Invocation { files, ..run }.with_env(&[(CONTENT, &Value::Object(config).to_string())]))
}

/// Whether a policy in the user's files, which outranks the judge's, allows a plugin or an MCP server.
fn allows_extensions(call: &ModelCall<'_>) -> bool {
    let named = |variable| call.environment.get(variable).map(PathBuf::from);
    let global = || Some(call.environment.folder("XDG_CONFIG_HOME", ".config")?.join("opencode"));
    let folder = named("OPENCODE_CONFIG_DIR").or_else(global);
    let paths = folder.iter().flat_map(|folder| GLOBAL_CONFIG.map(|name| folder.join(name)));
    let texts =
        paths.chain(named("OPENCODE_CONFIG")).filter_map(|path| call.files.read_text(&path, FILE_LIMIT).ok()?);
    // The older form is the action `integration.use` with a resource such as `plugin:name`.
    let is_extension = |name: &str| ["plugin.", "plugin:", "mcp.", "mcp:"].iter().any(|kind| name.starts_with(kind));
    texts.filter_map(|text| settings(&text).map(Value::Object)).any(|config| {
        let lists = [&config["policies"], &config["experimental"]["policies"]];
        let allowed = lists.into_iter().filter_map(Value::as_array).flatten().filter(|rule| rule["effect"] == "allow");
        allowed.flat_map(|rule| [&rule["action"], &rule["resource"]]).filter_map(Value::as_str).any(is_extension)
    })
}

fn reply(output: &Output) -> Result<String, String> {
    let mut last = Err(String::new());
    for value in json_values(&output.stdout) {
        if value["type"] == "error" {
            let (name, data) = (&value["error"]["name"], &value["error"]["data"]);
            // This is all that 1.x says of a model that it does not know or has no login for.
            let hint =
                if name == "UnknownError" { " Is the model's name right, and its provider logged in?" } else { "" };
            return Err(failure(name, &data["statusCode"], &data["message"]) + hint);
        } else if value["_tag"].is_string() {
            let hint =
                if value["_tag"] == "RpcError" { " (Does a policy deny plugins? Then set `judge.url`.)" } else { "" };
            return Err(failure(&value["_tag"], &value["status"], &value["message"]) + hint);
        } else if let Some(failed) = value["output"].get("failure") {
            return Err(failure(&failed["name"], &failed["status"], &failed["message"]));
        } else if value["type"] == "text" || value.get("output").is_some() {
            last = Ok(text(&value["part"]["text"]).or_else(|| text(&value["output"]["text"])).unwrap_or_default());
        }
    }
    last
}

fn failure(name: &Value, status: &Value, message: &Value) -> String {
    let parts = [text(name), status.as_u64().map(|status| status.to_string()), text(message)];
    parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
}
