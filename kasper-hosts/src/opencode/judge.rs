//! `opencode` as a model: `run` with an agent that has no tools on 1.x, and one stateless generation on 2.x.

use kasper_core::ports::{Invocation, ModelCall, ModelChoice, ModelProgram, Output};
use serde_json::{Map, Value, json};

use crate::judges::{json_values, text};

const AGENT: &str = "kasper-judge";

/// The folders above the judge's own are not the user's.
const ENV: &[(&str, &str)] = &[("OPENCODE_DISABLE_PROJECT_CONFIG", "1"), ("OPENCODE_DISABLE_AUTOUPDATE", "1")];

pub(crate) const PROGRAM: ModelProgram = ModelProgram {
    host: "opencode",
    program: "opencode",
    provider: None,
    can_act: None,
    login: "opencode auth login",
    probe,
    invoke,
    reply,
};

/// The version, and then the configuration, for the names of its MCP servers.
fn probe(done: &[String]) -> Option<Invocation> {
    let args: &[&str] = match done {
        [] => &["--version"],
        [version] if is_first_line(version) => &["debug", "config", "--pure"],
        [_] => &["api", "--standalone", "GET", "/api/config"],
        _ => return None,
    };
    Some(Invocation::of(args).with_env(ENV))
}

/// 1.x prints `1.19.5`, and 2.x `opencode v2.2.5`.
fn is_first_line(version: &str) -> bool {
    version.trim_start_matches(|c: char| !c.is_ascii_digit()).starts_with("1.")
}

fn invoke(call: &ModelCall<'_>) -> Result<Invocation, String> {
    // opencode's own default may be a provider that the user never chose.
    let model = provider_and_model(call.choice).ok_or("set `model` to the provider/model that opencode is to ask")?;
    let unknown = "this `opencode` does not show its configuration as expected; update it, or set `judge.url`";
    let [version, config] = call.probed else { return Err(unknown.into()) };
    let config = json_values(config).last().ok_or(unknown)?;
    let run = if is_first_line(version) { run_agent(call, model, &config) } else { generate(call, model, &config) };
    Ok(run.with_env(ENV))
}

fn provider_and_model(choice: &ModelChoice) -> Option<(&str, &str)> {
    let model = choice.model.as_deref()?;
    choice.provider.as_deref().map(|provider| (provider, model)).or_else(|| model.split_once('/'))
}

fn run_agent(call: &ModelCall<'_>, (provider, model): (&str, &str), config: &Value) -> Invocation {
    let deny = json!({ "*": "deny" });
    let own_config = json!({
        "agent": { AGENT: { "mode": "primary", "prompt": call.request.system, "permission": deny } },
        "mcp": each_of([&config["mcp"]], |_| json!({ "enabled": false })),
        "permission": deny,
        "share": "disabled",
        "snapshot": false,
    });
    let packages = json!({ "packages": { "": { "dependencies": { "@opencode-ai/plugin": "*" } } } });
    let files = vec![
        ("config/opencode.json", own_config.to_string()),
        // It takes the place of the user's global one.
        ("config/AGENTS.md", String::new()),
        // Without these two, opencode installs a package into every config folder.
        ("config/package-lock.json", packages.to_string()),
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

/// On 2.x `run` always offers a tool, sends the global rules, and stores its session beside the logins.
fn generate(call: &ModelCall<'_>, (provider, model): (&str, &str), sources: &Value) -> Invocation {
    let prompt = format!("{}{}", call.request.system, call.request.prompt);
    let body = json!({ "prompt": prompt, "model": { "providerID": provider, "id": model } }).to_string();
    let run = Invocation::of(&["api", "--standalone", "POST", "/api/experimental/generate/text", "--data", &body]);
    // At its usual level opencode logs its arguments.
    let run = run.with_env(&[("OPENCODE_LOG_LEVEL", "ERROR")]);
    let configured = sources.as_array().into_iter().flatten().map(|source| &source["info"]["mcp"]["servers"]);
    // An entry replaces the user's, and must be complete.
    let servers = each_of(configured, |name| json!({ "type": "local", "command": [name], "disabled": true }));
    if servers.is_empty() {
        return run;
    }
    run.with_env(&[("OPENCODE_CONFIG_CONTENT", &json!({ "mcp": { "servers": servers } }).to_string())])
}

/// An `entry` for each key of `objects`.
fn each_of<'a>(objects: impl IntoIterator<Item = &'a Value>, entry: impl Fn(&str) -> Value) -> Map<String, Value> {
    objects.into_iter().filter_map(Value::as_object).flat_map(Map::keys).map(|key| (key.clone(), entry(key))).collect()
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
            return Err(failure(&value["_tag"], &value["status"], &value["message"]));
        } else if value["type"] == "text" || value.get("data").is_some() {
            last = Ok(text(&value["part"]["text"]).or_else(|| text(&value["data"]["text"])).unwrap_or_default());
        }
    }
    last
}

fn failure(name: &Value, status: &Value, message: &Value) -> String {
    let parts = [text(name), status.as_u64().map(|status| status.to_string()), text(message)];
    parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
}
