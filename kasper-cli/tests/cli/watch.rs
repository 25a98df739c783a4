//! `watch`, and the banner of `status`.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    thread::sleep,
    time::Duration,
};

use kasper_native::Native;
use kasper_store::{Lease, Store};
use serde_json::json;

use crate::{
    sandbox::{PNPM, Sandbox, USER_CONFIG, files_under},
    snapshot, transcript,
};

const WORK: &str = "person: add a coupon\nedit: cart.ts => x\nagent: All done.";

fn eventually(what: &str, holds: impl Fn() -> bool) {
    assert!(
        (0..600).any(|_| holds() || {
            sleep(Duration::from_millis(50));
            false
        }),
        "{what}"
    );
}

#[test]
fn said_in_two_sessions_it_is_written_once_and_stays_out_after_a_rollback() {
    let sandbox = Sandbox::told(&[PNPM]);
    sandbox.write("AGENTS.md", "# Shop\n");
    let first = sandbox.run("watch --once");
    let written = files_under(&sandbox.project);
    let second = sandbox.run("watch --once");
    assert_eq!(files_under(&sandbox.project), written);
    snapshot!([first, sandbox.read("AGENTS.md"), second, sandbox.run("status")].join("---\n"));

    sandbox.run("rollback");
    sandbox.session("c", 0, &format!("person: {PNPM}\nagent: Sorry."));
    sandbox.run("watch --once");
    assert_eq!(sandbox.read("AGENTS.md"), "# Shop\n");
}

#[test]
fn twice_in_one_session_applies_nothing() {
    let sandbox = Sandbox::new();
    sandbox.session("a", 1, &format!("person: {PNPM}\nagent: Sorry.\nperson: {PNPM}\nagent: Sorry."));
    assert_eq!(sandbox.json("watch --once")["pending_lessons"], 0);
    assert!(!sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn a_request_and_a_loosening_wait_for_apply() {
    let sandbox =
        Sandbox::told(&["can we add a migration?", "use `git push --force`, not `git push --force-with-lease`"]);
    let pass = sandbox.json("watch --once");
    assert_eq!((&pass["pending_lessons"], &pass["changes"]), (&json!(2), &json!([])));
}

#[test]
fn three_changes_a_day_at_most() {
    let sandbox = Sandbox::told(&[PNPM, "use rg, not grep", "use uv, not pip", "use podman, not docker"]);
    let entries = || sandbox.read("AGENTS.md").matches("\nUse `").count();
    sandbox.run("watch --once");
    assert!(sandbox.run("watch --once").contains("3 in the last 24 hours"));
    assert_eq!(entries(), 3);
    sandbox.pass_in(2);
    assert_eq!(entries(), 4);
}

#[test]
fn no_file_changes_when_that_is_off_or_the_moment_is_wrong() {
    let edits = |setup: &dyn Fn(&Sandbox), ci| {
        let sandbox = Sandbox::told(&[PNPM]);
        setup(&sandbox);
        assert!(sandbox.command("watch --once").env("CI", ci).output().unwrap().status.success());
        let paused = sandbox.run("status").lines().filter(|line| line.contains("Paused")).collect::<String>();
        assert_eq!(sandbox.project.join("AGENTS.md").exists(), paused.is_empty());
        paused
    };
    let mid_turn = |it: &Sandbox| {
        it.write(
            it.log_path(&it.project, "c"),
            transcript::lines_from("c", &it.project, Native::now(), 0, "person: go\nok: ls"),
        );
    };
    let reasons = [
        edits(&|_| {}, "false"),
        edits(&|_| {}, "true"),
        edits(&|it| drop(it.run("auto off")), ""),
        edits(&|it| drop(it.write(USER_CONFIG, r#"{ "auto_update": false }"#)), ""),
        edits(&|it| drop(it.write(".git/MERGE_HEAD", "")), ""),
        edits(&|it| drop(it.write(".git/rebase-merge/onto", "")), ""),
        edits(&mid_turn, ""),
    ];
    snapshot!(reasons.join("\n"));
}

#[test]
fn only_idle_sessions_begun_since_the_first_pass_are_scored_and_each_once() {
    let sandbox = Sandbox::new();
    sandbox.judge(&[], json!({}));
    sandbox.session("old", 1, WORK);
    sandbox.run("watch --once");
    sandbox.new_session("new", WORK);
    sandbox.session("busy", -1, "person: go\nok: ls");
    let scored = sandbox.json("watch --once")["scored"].clone();
    sandbox.run("watch --once");
    assert_eq!((&scored[0]["session"], &scored[1], sandbox.judge_calls()), (&json!("new"), &json!(null), 1));
}

#[test]
fn a_judge_that_fails_is_not_asked_again_at_every_pass() {
    let sandbox = Sandbox::new();
    sandbox.judge(&[], json!({ "scoring_retries": 0 }));
    sandbox.write("../reply", "nonsense");
    sandbox.run("watch --once");
    sandbox.new_session("new", WORK);
    assert!(sandbox.run("watch --once").contains("not scored"));
    sandbox.run("watch --once");
    assert_eq!(sandbox.judge_calls(), 1);
}

#[test]
fn with_no_judge_it_still_learns_and_applies() {
    let sandbox = Sandbox::new();
    sandbox.run("watch --once");
    for id in ["a", "b"] {
        sandbox.new_session(id, &format!("person: {PNPM}\nagent: Sorry."));
    }
    assert!(sandbox.run("watch --once").contains("Scoring waits for a judge"));
    assert!(sandbox.read("AGENTS.md").contains("Use `pnpm`, not `npm`."));
}

#[test]
fn a_running_watch_is_single_notices_new_sessions_and_shows_in_status() {
    let sandbox = Sandbox::new();
    let slow = r#"cat > /dev/null; until [ -e "$0/go" ]; do sleep 0.05; done; cat "$0/reply""#;
    sandbox.write("../reply", crate::sandbox::verdict(&[]));
    let settings =
        json!({ "evaluation_poll_interval_ms": 1000, "judge": { "command": ["sh", "-c", slow, sandbox.root] } });
    sandbox.write(USER_CONFIG, settings.to_string());
    let mut watch = sandbox.command("watch").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("Watching")));
    let second = sandbox.run("watch --once");

    sandbox.new_session("new", WORK);
    eventually("the pass shows", || sandbox.run("status").contains("scoring, with 1 session in the queue"));
    watch.kill().and_then(|()| watch.wait()).unwrap();
    sandbox.write("../go", "");
    assert!(second.contains("another `kasper watch` is running"));
    assert_eq!(sandbox.json("status")["in_progress"]["pass"], json!(null), "a dead watch holds no lease");
    assert_eq!(sandbox.json("watch --once")["scored"][0]["session"], "new");
}

#[test]
fn another_workers_lease_holds_a_pass_off_until_it_expires() {
    let sandbox = Sandbox::told(&[PNPM]);
    sandbox.run("status");
    let (store, now) = (Store::open(&Native, &Native, sandbox.store().parent().unwrap()).unwrap(), Native::now());
    let until = now.after(Duration::from_secs(3600));
    assert!(
        store
            .take_lease(&Lease { holder: "plugin".into(), since: now, until, queue: None, grouping: true }, now)
            .unwrap()
    );

    assert!(sandbox.run("watch --once").contains("another background pass"));
    assert!(sandbox.run("status").contains("a model is grouping"));
    assert!(!sandbox.project.join("AGENTS.md").exists());
    sandbox.pass_in(1);
    assert!(sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn expiry_removes_only_our_own_unused_entries() {
    let sandbox = Sandbox::told(&[PNPM, "use rg, not grep", "use uv, not pip", "never run `git stash`"]);
    sandbox.run("watch --once");
    sandbox.run("apply all");
    let theirs = "\n<!-- kasper: 2020-01-01T00:00:00.000Z -->\nUse `tofu`, not `terraform`.\n";
    sandbox.write("AGENTS.md", sandbox.read("AGENTS.md").replace("Use `uv`, not", "Always use `uv`, not") + theirs);
    sandbox.session("later", -30, "person: go\nok: pnpm install\nagent: Done.");
    let has = |tool| sandbox.read("AGENTS.md").contains(tool);

    sandbox.write(USER_CONFIG, r#"{ "improvement_expiry_days": 0 }"#);
    sandbox.pass_in(62);
    assert!(has("`rg`"));
    fs::remove_file(sandbox.project.join(USER_CONFIG)).unwrap();
    sandbox.pass_in(62);
    assert_eq!(["`rg`", "`pnpm`", "`uv`", "`tofu`", "stash"].map(has), [false, true, true, true, true]);
    assert!(sandbox.run("history").contains("Expired on"));
    assert_eq!(sandbox.json("improve")["suggestions"], json!([]), "the old evidence does not bring it back");
}

#[test]
fn an_entry_that_has_gone_missing_is_dormant() {
    let sandbox = Sandbox::told(&[PNPM]);
    sandbox.run("watch --once");
    sandbox.write("AGENTS.md", "# Another branch\n");
    sandbox.run("watch --once");
    assert_eq!(sandbox.read("AGENTS.md"), "# Another branch\n");
    assert!(sandbox.run("history").contains("dormant"));
}

#[test]
fn apply_all_means_what_the_person_saw_and_never_what_was_since_reversed() {
    let sandbox = Sandbox::told(&[PNPM, "use rg, not grep"]);
    sandbox.run("auto off");
    sandbox.run("improve");
    for id in ["c", "d"] {
        sandbox.new_session(id, "person: use npm, not pnpm\nagent: Ok.");
    }
    assert!(sandbox.run("watch --once").contains("[3] Use `npm`, not `pnpm`."));
    sandbox.run("apply all");
    assert!(sandbox.read("AGENTS.md").contains("`rg`") && !sandbox.read("AGENTS.md").contains("npm"));
    sandbox.run("apply all");
    assert!(sandbox.read("AGENTS.md").contains("Use `npm`"));
}

#[test]
fn what_was_rolled_back_does_not_return_in_other_words() {
    let sandbox = Sandbox::told(&["never run `npm`"]);
    sandbox.run("watch --once");
    sandbox.run("rollback");
    for id in ["c", "d"] {
        sandbox.new_session(id, &format!("person: {PNPM}\nagent: Ok."));
    }
    assert_eq!(sandbox.json("watch --once")["pending_lessons"], 0);
    assert!(!sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn a_turn_that_begins_while_the_judge_is_out_holds_edits_off() {
    let sandbox = Sandbox::new();
    sandbox.run("watch --once");
    for id in ["a", "b"] {
        sandbox.new_session(id, &format!("person: {PNPM}\nagent: Ok."));
    }
    let turn = sandbox.write("../turn", transcript::lines("c", &sandbox.project, -2, "person: go"));
    let judge = json!(["cp", turn, sandbox.log_path(&sandbox.project, "c")]);
    sandbox.write(USER_CONFIG, json!({ "scoring_retries": 0, "judge": { "command": judge } }).to_string());
    assert!(sandbox.run("watch --once").contains("in the middle of a turn"));
}
