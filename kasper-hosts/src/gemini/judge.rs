//! `gemini` as a model.

use kasper_core::ports::{Invocation, ModelCall, ModelProgram, Output};
use serde_json::json;

use crate::judges::{json_values, text};

const SYSTEM_FILE: &str = "system.md";
const POLICY_FILE: &str = "deny.toml";

/// A tool that is denied is not offered.
const POLICY: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n";

pub(crate) const PROGRAM: ModelProgram = ModelProgram {
    host: "gemini",
    program: "gemini",
    provider: Some("google"),
    can_act: None,
    login: "gemini",
    probe: |_| None,
    invoke,
    reply,
};

fn invoke(call: &ModelCall<'_>) -> Result<Invocation, String> {
    let settings = json!({
        "hooksConfig": { "enabled": false },
        "skills": { "enabled": false },
        "context": { "includeDirectoryTree": false },
        // The folders above this one are not the user's.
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
    .with_env(&[("GEMINI_CLI_TRUST_WORKSPACE", "true"), ("GEMINI_SYSTEM_MD", &call.path(SYSTEM_FILE))]);
    run.args.extend(call.choice.model.iter().map(|model| format!("--model={model}")));
    run.files = vec![
        (SYSTEM_FILE, call.request.system.clone()),
        (POLICY_FILE, POLICY.into()),
        (".gemini/settings.json", settings.to_string()),
    ];
    // Sessions are filed by folder, so the first is the only one.
    run.cleanup = Some(Invocation::of(&["--extensions=none", "--delete-session=1"]).args);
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
