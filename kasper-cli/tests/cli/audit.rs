//! Which sessions `audit` finds, and that it counts each thing once.

use std::fs;

use serde_json::{Value, json};

use crate::{
    sandbox::{Sandbox, files_under},
    snapshot, transcript,
};

const CORRECTED: &str =
    "person: add zod\nok: npm i zod\nperson: No, we use pnpm here, never npm\nok: pnpm add zod\nagent: Done.";

fn each(audit: &Value, field: &str) -> Value {
    audit["sessions"].as_array().unwrap().iter().map(|session| session.pointer(field).unwrap().clone()).collect()
}

#[test]
fn the_demo_goes_from_logs_to_a_diff_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let before = files_under(&sandbox.root);
    snapshot!(sandbox.run("demo"));
    assert_eq!(files_under(&sandbox.root), before);
}

#[test]
fn every_empty_state_says_what_to_do_next() {
    let sandbox = Sandbox::new();
    let commands = ["audit", "status", "history", "improve", "score last 3", "apply all", "rollback", "auto", "reset"];
    snapshot!(commands.map(|command| format!("$ kasper {command}\n{}", sandbox.run(command))).join("\n"));
}

#[test]
fn json_has_the_public_names() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "# Rules\n\n- Use rg, not grep.\n- Keep it short.\n");
    sandbox.session("a", 2, CORRECTED);
    sandbox.session("b", 1, &format!("{CORRECTED}\nok: grep x a.txt\n{}", "fail: make => broken\n".repeat(4)));
    let mut audit = sandbox.json("audit");
    audit["sessions"].as_array_mut().unwrap().remove(0);
    audit["sessions"][0]["path"] = "LOG".into();
    snapshot!(serde_json::to_string_pretty(&audit).unwrap());
}

#[test]
fn sessions_of_subfolders_and_worktrees_are_one_project() {
    let sandbox = Sandbox::new();
    sandbox.git("commit --quiet --allow-empty -m start");
    sandbox.git("worktree add --quiet ../feature");
    for (id, folder) in [("root", "shop"), ("sub", "shop/web"), ("tree", "feature"), ("sibling", "shop-old")] {
        let cwd = sandbox.root.join(folder);
        fs::create_dir_all(&cwd).unwrap();
        sandbox.write(sandbox.log_path(&cwd, id), transcript::lines(id, &cwd, 1, CORRECTED));
    }
    for from in [".", "web", "../feature"] {
        assert_eq!(each(&sandbox.json(&format!("-C {from} audit")), "/id"), json!(["tree", "sub", "root"]), "{from}");
    }
    sandbox.run("-C ../feature apply 1");
    assert!(sandbox.read("../feature/AGENTS.md").contains("pnpm") && !sandbox.project.join("AGENTS.md").exists());
    assert!(sandbox.run("history").contains("dormant"));

    sandbox.git("worktree remove --force ../feature");
    assert_eq!(each(&sandbox.json("audit"), "/frozen"), json!([false, false, false]));
}

#[test]
fn a_growing_log_gives_what_reading_it_whole_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Use pnpm, not npm.");
    let whole =
        transcript::lines("a", &sandbox.project, 1, &format!("{CORRECTED}\n{}", "fail: npm test => no\n".repeat(6)));
    let log = sandbox.log_path(&sandbox.project, "a");
    let mut nudged = Vec::new();
    for end in (300..whole.len()).step_by(300).chain([whole.len()]) {
        sandbox.write(&log, &whole[..end]);
        nudged.push((
            whole[..end].matches('\n').count(),
            sandbox.json("audit")["sessions"][0]["loops"][0]["step"].clone(),
        ));
    }
    // The nudge comes with its own line, and stays whatever follows.
    assert!(
        nudged.iter().all(|(lines, step)| *step == if *lines >= 17 { json!(17) } else { Value::Null }),
        "{nudged:?}"
    );
    let resumed = sandbox.json("audit");
    sandbox.run("reset --force");
    assert_eq!(resumed, sandbox.json("audit"));
    assert_eq!(
        (&resumed["rules"][0]["violated"], &resumed["sessions"][0]["loops"][0]["step"]),
        (&json!(7), &json!(17))
    );
}

#[test]
fn a_rewritten_log_or_rule_is_noticed() {
    let sandbox = Sandbox::new();
    let violated = || sandbox.json("audit")["rules"][0]["violated"].clone();
    sandbox.write("AGENTS.md", "Use pnpm, not npm.");
    sandbox.session("a", 1, "person: go\nok: npm i\nagent: Done.");
    assert_eq!(violated(), 1);
    sandbox.session("a", 1, "person: go\nok: bun i\nagent: Done.\nok: bun x");
    assert_eq!(violated(), 0);
    sandbox.write("AGENTS.md", "Use pnpm, not bun.");
    assert_eq!(violated(), 2);
}

#[test]
fn a_fork_counts_only_its_own_steps_and_is_no_second_session() {
    let sandbox = Sandbox::new();
    let parent = sandbox.session("parent", 2, CORRECTED);
    let copied = fs::read_to_string(&parent).unwrap().replace(r#""sessionId":"parent""#, r#""sessionId":"fork""#);
    let own = transcript::lines("fork", &sandbox.project, 1, "person: use pnpm, not npm\nagent: Yes.");
    let fork = sandbox.write(sandbox.log_path(&sandbox.project, "fork"), copied + &own);

    let audit = sandbox.json("audit");
    assert_eq!(each(&audit, "/counts/prompts"), json!([1, 2]));
    assert_eq!(each(&audit, "/origin"), json!(["parent", "parent"]));
    assert_eq!((&audit["distinct_sessions"], &audit["suggestions"]), (&json!(1), &json!([])));

    assert_eq!(
        each(&sandbox.json(&format!("audit {}", fork.display())), "/counts/prompts"),
        json!([3]),
        "alone, it is whole"
    );
    sandbox.run("audit");
    fs::remove_file(parent).unwrap();
    assert_eq!(each(&sandbox.json("audit"), "/counts/prompts"), json!([1, 2]), "what its parent held stays there");
}

#[test]
fn a_subagent_is_linked_to_its_parent_and_its_brief_corrects_nothing() {
    let sandbox = Sandbox::new();
    sandbox.session("main", 1, CORRECTED);
    sandbox.subagent("main", "x1", "Explore", "person: Use pnpm, not npm.\nagent: Understood.");
    let audit = sandbox.json("audit");
    assert_eq!(each(&audit, "/origin"), json!(["main", "main"]));
    assert_eq!((&audit["sessions"][1]["parent"], &audit["sessions"][1]["corrections"]), (&json!("main"), &json!([])));
}

#[test]
fn findings_outlive_a_deleted_log_and_follow_a_moved_one() {
    let sandbox = Sandbox::new();
    let (deleted, moved) = (sandbox.session("a", 2, CORRECTED), sandbox.session("b", 1, CORRECTED));
    sandbox.run("audit");
    fs::remove_file(deleted).unwrap();
    sandbox.write(sandbox.log_path(&sandbox.project.join("web"), "b"), fs::read(&moved).unwrap());
    fs::remove_file(moved).unwrap();

    let audit = sandbox.json("audit");
    assert_eq!((each(&audit, "/id"), each(&audit, "/frozen")), (json!(["b", "a"]), json!([false, true])));
    assert_eq!(audit["suggestions"][0]["sessions"], 2);
}

#[test]
fn named_logs_of_other_projects_do_not_become_this_ones() {
    let sandbox = Sandbox::new();
    for id in ["a", "b"] {
        sandbox.write(format!("../elsewhere/{id}.jsonl"), transcript::lines(id, "/other".as_ref(), 1, CORRECTED));
    }
    assert_eq!(sandbox.json("audit ../elsewhere")["suggestions"][0]["sessions"], 2);
    assert_eq!(sandbox.json("improve")["suggestions"], json!([]));
}

#[test]
fn a_session_answers_only_to_rules_that_it_was_given() {
    let sandbox = Sandbox::new();
    let violated = |args| {
        let audit = sandbox.json(args);
        let written = audit["rules"].as_array().unwrap().iter().filter(|rule| rule["name"].is_null());
        written.map(|rule| rule["violated"].clone()).collect::<Value>()
    };
    sandbox.write("GEMINI.md", "Use pnpm, not npm.");
    let log = sandbox.session("a", 1, "person: go\nok: npm i\nagent: Done.");
    assert_eq!(violated("audit"), json!([0]), "Claude Code does not read GEMINI.md");
    assert_eq!(violated("audit --rules GEMINI.md"), json!([1]));

    fs::rename(sandbox.project.join("GEMINI.md"), sandbox.project.join("CLAUDE.md")).unwrap();
    assert_eq!(violated("audit"), json!([1]));
    let files = json!([{ "path": sandbox.project.join("CLAUDE.md"), "content": "Be brief." }]);
    let logged = json!({ "type": "attachment", "sessionId": "a", "cwd": sandbox.project, "attachment": { "type": "instructions", "files": files } });
    sandbox.write(&log, format!("{logged}\n{}", fs::read_to_string(&log).unwrap()));
    assert_eq!(violated("audit"), json!([0]), "its log shows other rules");
}

#[test]
fn findings_fail_a_job_only_when_asked_to() {
    let sandbox = Sandbox::new();
    sandbox.session("a", 1, "person: go\nok: make");
    assert_eq!(sandbox.attempt("audit --fail-on-findings").0, 0);
    sandbox.session("b", 1, &"fail: make => broken\n".repeat(8));
    assert_eq!((sandbox.attempt("audit").0, sandbox.attempt("audit --fail-on-findings").0), (0, 1));
}

#[test]
fn commands_that_only_read_change_no_project_file_and_call_no_model() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Be brief.\n");
    sandbox.session("a", 2, CORRECTED);
    sandbox.session("b", 1, CORRECTED);
    sandbox.judge(&[], json!({ "auto_update": true }));
    let before = files_under(&sandbox.project);
    for command in
        ["auto on", "audit", "improve", "status", "history", "score last 2 --dry-run", "reject 1", "reset --force"]
    {
        sandbox.run(command);
    }
    assert_eq!(sandbox.judge_calls(), 0);
    sandbox.run("score last 2");
    assert_eq!((sandbox.judge_calls(), files_under(&sandbox.project)), (2, before));
}

#[test]
fn a_second_copy_of_a_log_adds_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("demo --keep ../demo");
    let calls = |audit: Value| {
        each(&audit, "/counts/tool_calls").as_array().unwrap().iter().filter_map(Value::as_u64).sum::<u64>()
    };
    let once = calls(sandbox.json("audit ../demo/home"));
    for (path, log) in files_under(&sandbox.root.join("demo/home")) {
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            sandbox.write(sandbox.root.join("demo/home/copies").join(path.file_name().unwrap()), log);
        }
    }
    let twice = sandbox.json("audit ../demo/home");
    assert_eq!((twice["sessions"].as_array().unwrap().len(), calls(twice)), (6, once));
}

#[test]
fn a_fork_that_is_first_read_after_its_parent_was_deleted_still_counts_once() {
    let sandbox = Sandbox::new();
    let parent = sandbox.session("parent", 2, CORRECTED);
    let copied = fs::read_to_string(&parent).unwrap().replace(r#""sessionId":"parent""#, r#""sessionId":"fork""#);
    sandbox.session("parent", 2, &format!("{CORRECTED}\nperson: and on\nagent: Yes."));
    sandbox.run("audit");
    sandbox.write(
        sandbox.log_path(&sandbox.project, "fork"),
        copied + &transcript::lines("fork", &sandbox.project, 1, "person: go"),
    );
    fs::remove_file(parent).unwrap();
    assert_eq!(each(&sandbox.json("audit"), "/counts/prompts"), json!([1, 3]));
}

#[test]
fn a_look_at_other_logs_or_rules_leaves_the_projects_history_and_queue_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Use yarn, not npm.");
    sandbox.write("other.md", "Use pnpm, not npm.");
    let logs = [sandbox.session("a", 2, CORRECTED), sandbox.session("b", 1, CORRECTED)];
    sandbox.run("audit");
    let pending = sandbox.json("status")["pending_lessons"].clone();
    sandbox.run("audit --rules other.md");
    sandbox.run(&format!("audit {}", logs[0].display()));
    assert_eq!([pending, sandbox.json("status")["pending_lessons"].clone()], [2, 2]);
    logs.iter().for_each(|log| fs::remove_file(log).unwrap());
    assert_eq!(sandbox.json("audit")["rules"][0]["violated"], 2);
}

#[test]
fn a_rules_file_that_links_out_of_the_project_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.session("a", 1, CORRECTED);
    std::os::unix::fs::symlink(
        sandbox.write("../notes.txt", "Never tell my plans."),
        sandbox.project.join("AGENTS.md"),
    )
    .unwrap();
    let printed = sandbox.run("audit --json") + &sandbox.run("score last 1 --dry-run");
    assert!(printed.contains("lies outside") && !printed.contains("my plans"));
}

#[test]
fn a_secret_in_a_quoted_command_is_neither_shown_nor_stored() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "- Use pnpm, not npm.\n- Use podman, not docker.\n- Use printf, not echo.\n");
    let commands =
        "ok: npm config set //r.npmjs.org/:_authToken hunter2\nok: echo hunter2 | docker login --password-stdin";
    sandbox.session("a", 1, &format!("person: Log in.\n{commands}\nagent: Done."));

    let shown = ["audit --json", "validate --details", "score last 1 --dry-run"].map(|args| sandbox.run(args)).concat();
    assert!(shown.contains("echo [redacted] | docker") && !shown.contains("hunter2"), "{shown}");
    let stored: Vec<_> = files_under(sandbox.store().parent().unwrap()).into_values().flatten().collect();
    assert!(!String::from_utf8_lossy(&stored).contains("hunter2"));
}
