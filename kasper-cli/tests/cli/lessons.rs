//! `improve`, `apply`, `reject` and `rollback`.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use kasper_core::ports::{Access, Databases};
use kasper_native::Native;
use serde_json::json;

use crate::{
    sandbox::{PNPM, Sandbox, USER_CONFIG, files_under},
    snapshot,
};

/// A project in which two sessions each said all of `corrections`, and `improve` has run.
fn corrected(corrections: &[&str]) -> Sandbox {
    let sandbox = Sandbox::told(corrections);
    sandbox.run("improve");
    sandbox
}

const RG: &str = "use rg instead of grep";

#[test]
fn a_lesson_from_proposal_to_rollback() {
    let sandbox = corrected(&[PNPM, RG]);
    sandbox.write("AGENTS.md", "# Shop\n");
    let commands = ["improve", "apply 1", "reject 2", "improve", "status", "history", "rollback", "improve", "history"];
    snapshot!(commands.map(|command| format!("$ kasper {command}\n{}", sandbox.run(command))).join("\n"));
    assert!(sandbox.fail("apply 2").contains("was rejected"));
    assert!(sandbox.fail("apply 7").contains("there is no lesson 7"));
}

#[test]
fn undo_is_exact_and_keeps_bom_line_ends_mode_and_links() {
    let sandbox = corrected(&[PNPM, RG]);
    let original = "\u{feff}# 規則\r\n\r\nCosts $1.";
    let real = sandbox.write("docs/rules.md", original);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("docs/rules.md", sandbox.project.join("AGENTS.md")).unwrap();

    sandbox.run("apply all");
    let applied = sandbox.read("docs/rules.md");
    assert!(applied.starts_with(original) && applied.contains("-->\r\nUse `rg`, not `grep`."));
    sandbox.run("apply 1");
    assert_eq!(sandbox.read("docs/rules.md"), applied, "a second apply changes nothing");
    assert!(files_under(&sandbox.home).values().any(|backup| backup == original.as_bytes()));

    sandbox.run("rollback 1");
    sandbox.run("rollback claude-code");
    assert_eq!(sandbox.read("AGENTS.md"), original);
    assert!(sandbox.project.join("AGENTS.md").is_symlink());
    assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn rollback_keeps_later_edits_and_removes_a_file_that_was_only_ours() {
    let sandbox = corrected(&[PNPM, RG]);
    sandbox.run("apply all");
    sandbox.run("rollback 1");
    sandbox.run("rollback");
    assert!(!sandbox.project.join("AGENTS.md").exists());

    sandbox.run("apply 1");
    sandbox.write("AGENTS.md", format!("# Mine\n\n{}- Also mine\n", sandbox.read("AGENTS.md")));
    sandbox.run("rollback");
    assert_eq!(sandbox.read("AGENTS.md"), "# Mine\n- Also mine\n");
}

#[test]
fn a_rule_goes_into_the_file_that_is_read_and_none_is_created_over_it() {
    let sandbox = corrected(&[PNPM]);
    sandbox.write("CLAUDE.md", "Be brief.\n");
    sandbox.run("apply");
    assert!(sandbox.read("CLAUDE.md").contains("pnpm") && !sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn an_applied_lesson_is_checked_from_then_on() {
    let sandbox = corrected(&[PNPM]);
    sandbox.run("apply 1");
    sandbox.session("before", 1, "person: go\nok: npm ci");
    sandbox.session("after", -1, "person: go\nok: npm ci");
    let rule = &sandbox.json("audit")["rules"][0];
    assert_eq!((&rule["violated"], &rule["violations"][0]["session"]), (&json!(1), &json!("after")));
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_refused_by_name() {
    let sandbox = corrected(&[PNPM]);
    let (path, mut refusals) = (sandbox.project.join("AGENTS.md"), String::new());
    let setups: [&dyn Fn(); 4] = [
        &|| drop(sandbox.write(&path, b"caf\xe9\n")),
        &|| drop(sandbox.write(&path, "```\nnever closed\n")),
        &|| fs::set_permissions(sandbox.write(&path, "x\n"), fs::Permissions::from_mode(0o444)).unwrap(),
        &|| symlink(sandbox.write("../outside.md", "x\n"), &path).unwrap(),
    ];
    for setup in setups {
        setup();
        let before = fs::read(&path).unwrap();
        refusals += &sandbox.fail("apply 1");
        assert_eq!(fs::read(&path).unwrap(), before);
        fs::remove_file(&path).unwrap();
    }
    snapshot!(refusals);
}

#[test]
fn processes_that_apply_at_once_lose_nothing() {
    let sandbox = corrected(&[
        PNPM,
        RG,
        "use uv, not pip",
        "use podman, not docker",
        "use vitest, not jest",
        "use tofu, not terraform",
    ]);
    let applying: Vec<_> = (1..=6)
        .map(|n| sandbox.command(&format!("apply {n}")).stdout(std::process::Stdio::null()).spawn().unwrap())
        .collect();
    applying.into_iter().for_each(|mut process| assert!(process.wait().unwrap().success()));
    assert_eq!(sandbox.read("AGENTS.md").matches("\nUse `").count(), 6);
    (1..=6).for_each(|_| drop(sandbox.run("rollback")));
    assert!(!sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn an_edit_whose_process_died_before_committing_is_still_known() {
    let sandbox = corrected(&[PNPM]);
    sandbox.run("apply 1");
    let store = Native.open(&sandbox.store(), Access::ReadWrite).unwrap();
    store.execute("UPDATE edits SET done = 0", &[]).unwrap();
    store.execute(r#"UPDATE lessons SET state = '"offered"', decided = NULL"#, &[]).unwrap();
    assert_eq!(sandbox.json("history")["lessons"][0]["decision"], "applied");
}

#[test]
fn a_dry_run_queues_nothing() {
    let sandbox = corrected(&[PNPM]);
    sandbox.run("reset --force");
    assert!(sandbox.run("improve --dry-run").contains("+Use `pnpm`, not `npm`."));
    assert!(sandbox.run("apply all").contains("No missing rule is waiting"));
}

#[test]
fn the_observation_minimum_decay_and_agent_limit_the_queue() {
    let sandbox = corrected(&[PNPM]);
    let offered = |settings: &str, command| {
        sandbox.write(USER_CONFIG, settings);
        sandbox.json(command)["suggestions"].as_array().unwrap().len()
    };
    assert_eq!(offered(r#"{ "min_observations_for_update": 3 }"#, "improve"), 0);
    assert_eq!((offered("{}", "improve Claude-Code"), offered("{}", "improve build")), (1, 0));

    sandbox.session("a", 50, &format!("person: {PNPM}"));
    sandbox.session("b", 40, &format!("person: {PNPM}"));
    assert_eq!((offered("{}", "improve"), offered("{}", "audit")), (0, 1));
    assert_eq!(offered("{}", "improve --all"), 1);
    assert_eq!(offered(r#"{ "weakness_decay_days": 45 }"#, "improve"), 1);
    assert_eq!(offered(r#"{ "weakness_decay_days": 0 }"#, "improve"), 1);
}

#[test]
fn reset_asks_first_and_leaves_files_and_the_auto_choice() {
    let sandbox = corrected(&[PNPM]);
    sandbox.write(USER_CONFIG, r#"{ "auto_update": true }"#);
    sandbox.run("auto OFF");
    sandbox.run("apply 1");
    sandbox.run("reset");
    assert_eq!(sandbox.json("status")["applied_lessons"], 1);
    sandbox.run("reset --force");
    let status = sandbox.json("status");
    assert_eq!(
        [&status["applied_lessons"], &status["logs_read"], &status["auto"]],
        [&json!(0), &json!(0), &json!(false)]
    );
    assert!(sandbox.read("AGENTS.md").contains("pnpm"));
}

#[test]
fn neither_a_duplicate_nor_a_contradiction_is_written() {
    let sandbox = corrected(&[PNPM, RG, "use uv, not pip"]);
    sandbox.write("AGENTS.md", "- Always use npm instead of pnpm.\n- Prefer rg over grep.\n");
    snapshot!(sandbox.fail("apply all"));
    assert_eq!(sandbox.read("AGENTS.md").matches("\nUse `").count(), 1);
}

#[test]
fn a_lesson_past_the_size_cap_is_not_proposed() {
    let flags = "--a-very-long-flag-that-goes-on-and-on ".repeat(3);
    let sandbox = corrected(&[&format!("please use `pnpm {flags}`, not `npm {flags}`")]);
    assert_eq!(sandbox.json("improve")["suggestions"][0]["number"], 1);
    sandbox.write(USER_CONFIG, r#"{ "max_agent_guidance_chars": 200 }"#);
    assert_eq!(sandbox.json("improve")["suggestions"], json!([]));
}

#[test]
fn the_words_of_a_reworded_entry_outlast_a_rollback() {
    let sandbox = corrected(&[PNPM]);
    sandbox.run("apply 1");
    sandbox.write("AGENTS.md", sandbox.read("AGENTS.md").replace("`npm`.", "`npm`, except to publish."));
    assert!(sandbox.run("history").contains("except to publish"));
    sandbox.run("rollback");
    sandbox.run("apply 1");
    assert!(sandbox.read("AGENTS.md").contains("except to publish"));
}

#[test]
fn a_secret_in_an_entry_whose_process_died_stays_out_of_the_store() {
    let (sandbox, secret) = (corrected(&[PNPM]), format!("ghp_{}", "a1B2".repeat(9)));
    sandbox.run("apply 1");
    Native.open(&sandbox.store(), Access::ReadWrite).unwrap().execute("UPDATE edits SET done = 0", &[]).unwrap();
    sandbox.write("AGENTS.md", sandbox.read("AGENTS.md").replace("`npm`.", &format!("`npm`, with {secret}.")));
    sandbox.run("status");
    let stored = files_under(sandbox.store().parent().unwrap()).into_values().flatten().collect::<Vec<_>>();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("`npm`, with") && !stored.contains(&secret));
}

#[test]
fn rollbacks_at_once_each_undo_another_lesson() {
    let tools =
        [PNPM, RG, "use uv, not pip", "use podman, not docker", "use vitest, not jest", "use tofu, not terraform"];
    let sandbox = corrected(&tools);
    sandbox.run("apply all");
    let undoing = tools.map(|_| sandbox.command("rollback").stdout(std::process::Stdio::null()).spawn().unwrap());
    undoing.into_iter().for_each(|mut process| assert!(process.wait().unwrap().success()));
    assert!(!sandbox.project.join("AGENTS.md").exists());
}
