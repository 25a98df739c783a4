//! `gemini` as a model.
//!
//! No setting keeps it from reading the global `GEMINI.md`, or from filing a session for each folder that it runs in.
//! So it gets a home of its own, with links to the user's login and settings.

use kasper_core::ports::{Invocation, ModelCall, ModelProgram, Output};
use serde_json::json;

use crate::judges::{self, FILE_LIMIT, json_values, links, text};

const SYSTEM_FILE: &str = "system.md";
const POLICY_FILE: &str = "deny.toml";

/// What a login needs of `~/.gemini`.
const LOGIN: [&str; 6] =
    ["settings.json", ".env", "oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id"];

/// A tool that is denied is not offered.
const POLICY: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n";

pub(crate) const PROGRAM: ModelProgram = ModelProgram {
    host: "gemini",
    program: "gemini",
    provider: Some("google"),
    login: "gemini",
    probe: |_| None,
    invoke,
    reply,
};

fn invoke(call: &ModelCall<'_>) -> Result<Invocation, String> {
    let settings = json!({
        "hooksConfig": { "enabled": false },
        "skills": { "enabled": false },
        // The folders above this one are not the user's.
        "context": { "includeDirectoryTree": false, "memoryBoundaryMarkers": [] },
        "advanced": { "ignoreLocalEnv": true },
    });
    let mut run = Invocation::of(&[
        "--output-format=json",
        "--approval-mode=default",
        "--extensions=none",
        "--allowed-mcp-server-names=kasper-allows-none",
        &format!("--admin-policy={POLICY_FILE}"),
        &format!("--policy={POLICY_FILE}"),
    ])
    // The folder's settings count only if it is trusted in this way: `--skip-trust` ignores them.
    .with_env(&[("GEMINI_CLI_TRUST_WORKSPACE", "true"), ("GEMINI_SYSTEM_MD", &call.path(SYSTEM_FILE))])
    // The links would lead nowhere in a container, and there is no tool to confine.
    .with_env(&[("GEMINI_CLI_HOME", &call.path("home")), ("GEMINI_SANDBOX", "false")])
    // An editor's open folders would bring their `GEMINI.md`.
    .with_env(&[("GEMINI_CLI_IDE_WORKSPACE_PATH", "")]);
    run.args.extend(call.choice.model.iter().map(|model| format!("--model={model}")));
    run.files = vec![
        (SYSTEM_FILE, call.request.system.clone()),
        (POLICY_FILE, POLICY.into()),
        (".gemini/settings.json", settings.to_string()),
    ];
    if let Some(home) = call.environment.folder("GEMINI_CLI_HOME", "") {
        run.links = [links("home", &home, [".env"]), links("home/.gemini", &home.join(".gemini"), LOGIN)].concat();
        // So would the folders in the user's `context`, a list that the folder's settings can only add to.
        let users = call.files.read_text(&home.join(".gemini/settings.json"), FILE_LIMIT).ok().flatten();
        if let Some(mut users) = users.as_deref().and_then(judges::settings) {
            users.retain(|key, _| !["context", "hooks", "mcpServers"].contains(&key.as_str()));
            run.files.push(("home/.gemini/settings.json", json!(users).to_string()));
        }
    }
    Ok(Invocation { stdin: call.request.prompt.clone(), ..run })
}

/// A failure's report goes to standard error, after a stack trace.
fn reply(output: &Output) -> Result<String, String> {
    let reports = json_values(&output.stderr).chain(json_values(&output.stdout));
    let report = reports.filter(|report| report.get("response").or(report.get("error")).is_some()).last();
    let report = report.unwrap_or_default();
    match text(&report["error"]["message"]) {
        Some(failure) => Err(report["error"].get("code").map_or(failure.clone(), |code| format!("{failure} ({code})"))),
        None => text(&report["response"]).ok_or_else(String::new),
    }
}
