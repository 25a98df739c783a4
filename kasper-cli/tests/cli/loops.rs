//! Loops in `audit`, and the options under `loops`.

use serde_json::{Value, json};

use crate::{
    sandbox::{Sandbox, USER_CONFIG},
    snapshot,
};

fn stuck() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.session("a", 1, &format!("person: Build it.\n{}", "fail: make => No rule\n".repeat(9)));
    sandbox
}

/// The step and mode of each nudge, and the warnings, with the variables in `environment`.
fn nudges(sandbox: &Sandbox, environment: &[(&str, &str)]) -> (Value, String) {
    let done = sandbox.command("audit --json").envs(environment.iter().copied()).output().unwrap();
    let audit: Value = serde_json::from_slice(&done.stdout).unwrap();
    let nudges = audit["sessions"][0]["loops"].as_array().unwrap().iter().map(|it| json!([it["step"], it["mode"]]));
    (nudges.collect(), String::from_utf8(done.stderr).unwrap())
}

#[test]
fn each_episode_is_shown_with_its_cost_and_outlives_its_log() {
    let sandbox = stuck();
    let step = |id: u32| {
        let result = json!({ "content": "503 Service Unavailable" });
        let call = json!({ "function_name": "fetch_docs", "arguments": { "topic": "carts" } });
        let (metrics, seen) =
            (json!({ "prompt_tokens": 9000, "completion_tokens": 50 }), json!({ "results": [result] }));
        json!({ "step_id": id, "source": "agent", "tool_calls": [call], "observation": seen, "metrics": metrics })
    };
    let run =
        json!({ "schema_version": "ATIF-v1.7", "session_id": "b", "steps": (1..=12).map(step).collect::<Vec<_>>() });
    sandbox.write("../home/b.json", run.to_string());
    snapshot!(sandbox.run("audit ../home"));

    let episodes = sandbox.json("audit")["sessions"][0]["episodes"].clone();
    std::fs::remove_file(sandbox.log_path(&sandbox.project, "a")).unwrap();
    assert_eq!((&sandbox.json("audit")["sessions"][0]["episodes"], &episodes[0]["calls"]), (&episodes, &json!(9)));
}

#[test]
fn replies_that_the_harness_could_not_parse_are_a_loop() {
    let sandbox = Sandbox::new();
    let result = json!({ "content": "Give one action, in the format shown." });
    let step = json!({ "source": "agent", "message": "", "observation": { "results": [result] } });
    sandbox.write("run.json", json!({ "schema_version": "ATIF-v1.7", "steps": vec![step; 9] }).to_string());
    let session = &sandbox.json("audit run.json")["sessions"][0];
    assert_eq!((&session["loops"][0]["kind"], &session["loops"][0]["step"]), (&json!("unparsable_reply"), &json!(8)));
}

#[test]
fn options_add_up_across_files_and_rebuild_the_findings() {
    let sandbox = stuck();
    assert_eq!(nudges(&sandbox, &[]).0, json!([[17, "inject"]]));
    sandbox.write(USER_CONFIG, r#"{ "loops": { "mode": "Shadow", "cooldownMs": 0 } }"#);
    sandbox.write("kasper.jsonc", r#"{ "loops": { "minRelevantActions": 1 } }"#);
    assert_eq!(nudges(&sandbox, &[]), (json!([[7, "shadow"], [9, "shadow"]]), String::new()));
}

#[test]
fn wingmans_variables_hold_unless_an_option_is_set() {
    let sandbox = stuck();
    assert_eq!(nudges(&sandbox, &[("AGENT_WINGMAN_ENABLED", "0")]).0, json!([]));
    assert_eq!(nudges(&sandbox, &[("AGENT_WINGMAN_EXPERIMENTAL_INJECT", "False")]).0, json!([[17, "notify"]]));
    assert_eq!(nudges(&sandbox, &[("AGENT_WINGMAN_MODE", "shadow")]).0, json!([[17, "shadow"]]));
    let (found, warning) = nudges(&sandbox, &[("AGENT_WINGMAN_MODE", "loud")]);
    assert!(found == json!([[17, "inject"]]) && warning.contains("AGENT_WINGMAN_MODE is ignored"), "{warning}");
    sandbox.write(USER_CONFIG, r#"{ "loops": { "mode": "notify" } }"#);
    assert_eq!(nudges(&sandbox, &[("AGENT_WINGMAN_MODE", "shadow")]).0, json!([[17, "notify"]]));
}

#[test]
fn a_project_cannot_make_nudges_louder_or_more_frequent() {
    let sandbox = stuck();
    sandbox.write(USER_CONFIG, r#"{ "loops": { "mode": "shadow", "threshold": 9 } }"#);
    sandbox.write(
        "kasper.jsonc",
        "{ \"loops\": {\n\"mode\": \"inject\",\n\"cooldownMs\": 0,\n\"maxInterventionsPerWindow\": 9,\n\"threshold\": 1 } }",
    );
    let (found, warnings) = nudges(&sandbox, &[]);
    assert_eq!(found, json!([[17, "shadow"]]));
    snapshot!(warnings.replace(sandbox.root.to_str().unwrap(), ""));
}

#[test]
fn a_bad_option_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    let errors = [r#""cooldown_ms": 5"#, r#""threshold": 0"#, r#""mode": "loud""#, r#""mode": { "inject": null }"#]
        .map(|option| {
            sandbox.write("kasper.jsonc", format!("{{ \"loops\": {{\n{option} }} }}"));
            sandbox.fail("audit")
        });
    snapshot!(errors.concat());
}
