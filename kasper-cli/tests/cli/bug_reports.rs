//! What has gone wrong in other tools that learn from sessions. Each test is one kind of report.

use std::{fs, io::Write};

use kasper_core::{
    engines::{Advice, Delivery, Level, Validator},
    script,
};
use kasper_validate::ProseValidator;
use serde_json::{Value, json};

use crate::{
    sandbox::{PNPM, Sandbox, USER_CONFIG, files_under},
    transcript,
};

const WORK: &str = "person: add a coupon\nedit: cart.ts => x\nagent: All done.";

/// Two sessions of `script`, whose logs `edit` has changed.
fn twice(script: &str, edit: impl Fn(String) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    for id in ["a", "b"] {
        let log = sandbox.session(id, 1, script);
        sandbox.write(&log, edit(fs::read_to_string(&log).unwrap()));
    }
    sandbox
}

fn learns_nothing(sandbox: &Sandbox) {
    let audit = sandbox.json("audit");
    assert_eq!([&audit["suggestions"], &audit["ignored"], &audit["sessions"][0]["corrections"]], [&json!([]); 3]);
}

fn headless(log: String) -> String {
    log.replace(r#""sessionId""#, r#""entrypoint":"sdk-cli","sessionId""#)
}

fn secret() -> String {
    format!("ghp_{}", "a1B2".repeat(9))
}

fn is_stored(sandbox: &Sandbox, text: &str) -> bool {
    files_under(&sandbox.home.join(".local")).values().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
}

/// What the agent would be told in `session` under the project's first rule, as it stands in the file.
fn advice(sandbox: &Sandbox, level: Level, session: &str) -> Vec<Advice> {
    let mut rules = ProseValidator::default().rules("AGENTS.md", &sandbox.read("AGENTS.md"));
    rules[0].level = level;
    let checklist = ProseValidator::default().prepare(&rules, &[]);
    script::replay(session, |state| checklist.coach(state)).unwrap()
}

#[test]
fn a_skills_body_is_no_correction() {
    let script = format!("person: go\nagent: Ok.\nperson: Base directory for this skill: x⏎{PNPM}");
    learns_nothing(&twice(&script, |log| {
        log.lines().map(|line| if line.contains("skill") { line.replacen('{', r#"{"isMeta":true,"#, 1) } else { line.into() } + "\n").collect()
    }));
}

#[test]
fn a_sub_agents_completion_notice_is_no_correction() {
    learns_nothing(&twice(&format!("{WORK}\nperson: <task-notification>{PNPM}</task-notification>"), |log| log));
}

#[test]
fn a_persons_own_slip_blames_nothing() {
    learns_nothing(&twice(&format!("{WORK}\nperson: sorry, my mistake, I was wrong: use pnpm, not npm"), |log| log));
}

#[test]
fn the_agents_words_never_trigger_a_correction() {
    learns_nothing(&twice(
        "person: go\nagent: No, that is wrong. Use pnpm, not npm.\nperson: what does it do?\nagent: My mistake, sorry.",
        |log| log,
    ));
}

#[test]
fn a_grumble_that_cannot_stand_alone_is_no_rule() {
    let sandbox = Sandbox::told(&["ugh, this plugin is so annoying", "no, don't do that again", "move it over there"]);
    assert_eq!(sandbox.json("audit")["suggestions"], json!([]));
}

#[test]
fn one_incident_is_no_rule_and_the_report_says_how_much_was_read() {
    let sandbox = Sandbox::new();
    sandbox.session("a", 2, &format!("person: {PNPM}"));
    sandbox.session("b", 1, WORK);
    let printed = sandbox.run("improve");
    assert!(printed.contains("Read 2 sessions; skipped 0 files.") && printed.contains("Nothing to propose"));
}

#[test]
fn a_brief_is_not_the_person_and_kinds_of_session_are_counted_apart() {
    let sandbox = twice(WORK, headless);
    for id in ["a", "b"] {
        sandbox.subagent(id, &format!("{id}1"), "Explore", &format!("person: {PNPM}\nagent: Ok."));
    }
    learns_nothing(&sandbox);
    let printed = sandbox.run("audit");
    assert!(
        printed.contains("with their parents: 2.")
            && printed.contains("Run by scripts, and no ground for an automatic edit: 2.")
    );
}

#[test]
fn a_failure_of_the_setup_bans_nothing_and_its_fix_is_recorded() {
    let sandbox = twice("person: go\nfail: pytest -q => command not found\nok: uv run pytest -q", |log| log);
    sandbox.run("improve");
    sandbox.run("apply 1");
    assert!(sandbox.read("AGENTS.md").contains("Try `uv run pytest` first"));
    assert_eq!(advice(&sandbox, Level::Block, "ok: pytest -q"), []);
}

#[test]
fn attempts_that_all_failed_are_no_procedure() {
    learns_nothing(&twice(
        "person: go\nfail: pytest -q => command not found\nfail: uv run pytest -q => no project",
        |log| log,
    ));
}

#[test]
fn a_correction_for_one_case_is_no_ban_and_a_rule_retires_in_one_step() {
    let sandbox = Sandbox::told(&["use yarn, not npm, for the docs site", "use rg, not grep"]);
    sandbox.run("watch --once");
    assert!(!sandbox.read("AGENTS.md").contains("yarn"));
    sandbox.run("rollback");
    assert!(!sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn the_text_of_the_rules_files_is_no_fresh_evidence() {
    let sandbox = Sandbox::told(&["- Always add a migration."]);
    sandbox.write("AGENTS.md", "- Always add a migration.\n");
    let audit = sandbox.json("audit");
    assert_eq!([&audit["suggestions"], &audit["ignored"]], [&json!([]); 2]);
}

#[test]
fn what_was_said_in_another_project_stays_there() {
    let (sandbox, elsewhere) = (Sandbox::new(), std::path::Path::new("/elsewhere"));
    for id in ["a", "b"] {
        sandbox.write(sandbox.log_path(elsewhere, id), transcript::lines(id, elsewhere, 1, &format!("person: {PNPM}")));
    }
    assert_eq!(sandbox.json("audit ../home/.claude")["suggestions"][0]["automatic"], false);
    sandbox.run("watch --once");
    assert!(!sandbox.project.join("AGENTS.md").exists());
}

#[test]
fn a_later_run_keeps_earlier_lessons() {
    let sandbox = Sandbox::told(&[PNPM]);
    sandbox.run("watch --once");
    let first = sandbox.read("AGENTS.md");
    for id in ["c", "d"] {
        sandbox.session(id, 1, "person: use rg, not grep\nagent: Ok.");
    }
    sandbox.run("watch --once");
    let second = sandbox.read("AGENTS.md");
    sandbox.run("watch --once");
    assert!(second.starts_with(first.trim_end()) && second.contains("`rg`") && sandbox.read("AGENTS.md") == second);
}

#[test]
fn a_home_path_never_reaches_the_teams_file() {
    let sandbox = Sandbox::told(&["always use /home/dev/bin/deploy", "use `/home/dev/bin/pnpm`, not `npm`", PNPM]);
    sandbox.run("improve");
    sandbox.run("apply all");
    assert!(!sandbox.read("AGENTS.md").contains("/home"));
}

#[test]
fn sessions_in_the_home_folder_leave_no_stray_rules_file() {
    let sandbox = Sandbox::new();
    for id in ["a", "b"] {
        sandbox.write(
            sandbox.log_path(&sandbox.home, id),
            transcript::lines(id, &sandbox.home, 1, &format!("person: {PNPM}")),
        );
    }
    assert!(sandbox.run("-C ../home watch --once").contains("your home folder is no project"));
    assert!(files_under(&sandbox.home).keys().all(|path| path.extension().is_none_or(|ending| ending != "md")));
}

#[test]
fn a_reversal_takes_the_place_of_what_it_corrects_and_a_rollback_restores_that() {
    let sandbox = Sandbox::told(&[PNPM]);
    sandbox.run("watch --once");
    let before = sandbox.read("AGENTS.md") + "\n## Mine\nBe brief.\n";
    sandbox.write("AGENTS.md", &before);
    for id in ["c", "d"] {
        sandbox.new_session(id, "person: use npm, not pnpm\nagent: Ok.");
    }
    sandbox.run("watch --once");
    let after = sandbox.read("AGENTS.md");
    assert_eq!((after.lines().nth(2), after.lines().count()), (Some("Use `npm`, not `pnpm`."), before.lines().count()));
    assert!(sandbox.run("history").contains("Superseded on"));
    sandbox.run("rollback");
    assert_eq!((sandbox.read("AGENTS.md"), &sandbox.json("status")["applied_lessons"]), (before, &json!(1)));
}

#[test]
fn sections_written_by_hand_survive() {
    let (sandbox, own) =
        (Sandbox::told(&[PNPM]), "<details>\n\n| a |\n|---|\n\n</details>\n\nOdd\n===\n* * *\n\tkept  ");
    sandbox.write("AGENTS.md", own);
    sandbox.run("watch --once");
    assert!(sandbox.read("AGENTS.md").strip_prefix(own).unwrap().contains("pnpm"));
}

#[test]
fn a_full_file_proposes_an_eviction_after_which_writing_works() {
    let sandbox = Sandbox::told(&[PNPM, "use rg, not grep"]);
    sandbox.write(USER_CONFIG, r#"{ "max_total_guidance_chars": 200 }"#);
    sandbox.run("improve");
    sandbox.run(&format!("apply 1 --as {}", "x".repeat(190)));
    assert!(sandbox.run("improve").contains("`kasper rollback 1` takes out"));
    sandbox.fail("apply 2");
    sandbox.run("rollback 1");
    sandbox.run("apply 2");
}

#[test]
fn a_pasted_key_is_in_no_request() {
    let sandbox = Sandbox::told(&[&format!("no, that is wrong, the token is {}", secret())]);
    sandbox.judge(&[], json!({}));
    sandbox.run("improve");
    let sent = sandbox.read("../prompts");
    assert!(sent.contains("the token is") && !sent.contains(&secret()));
}

#[test]
fn a_pasted_key_is_in_no_store_and_no_lesson() {
    let sandbox =
        Sandbox::told(&[&format!("always use token {}", secret()), &format!("{PNPM}. Log in with {}", secret())]);
    let printed = sandbox.run("improve") + &sandbox.run("apply all");
    assert!(is_stored(&sandbox, "Log in with") && !is_stored(&sandbox, &secret()));
    assert!(!printed.contains(&secret()) && !sandbox.read("AGENTS.md").contains("token"));
}

#[test]
fn a_key_in_a_command_or_its_output_is_in_no_store() {
    let failing = format!("fail: deploy --token {0} => bad token {0}\n", secret()).repeat(12);
    let sandbox = twice(&format!("person: go\n{failing}"), |log| log);
    let printed = sandbox.run("improve");
    assert!(printed.contains("went round") && !printed.contains(&secret()) && !is_stored(&sandbox, &secret()));
}

#[test]
fn the_model_runs_behind_a_guard_and_away_from_the_projects_rules_and_hooks() {
    let sandbox = Sandbox::told(&["can we add a migration?"]);
    let probe = r#"cat > /dev/null; { ls -A; env | grep -c '^KASPER_'; } > "$0/seen""#;
    sandbox.write(USER_CONFIG, json!({ "judge": { "command": ["sh", "-c", probe, sandbox.root] } }).to_string());
    sandbox.run("improve");
    assert_eq!(sandbox.read("../seen"), "1\n");
}

#[test]
fn the_daily_cap_counts_retries_and_holds_across_restarts_and_projects() {
    let (sandbox, settings) = (Sandbox::new(), json!({ "max_background_calls_per_day": 4 }));
    let other = sandbox.write("../other/.git/HEAD", "").parent().unwrap().parent().unwrap().canonicalize().unwrap();
    sandbox.judge(&[], settings);
    sandbox.write("../reply", "nonsense");
    sandbox.write("kasper.jsonc", r#"{ "max_background_calls_per_day": 900 }"#);
    for command in ["watch --once", "-C ../other watch --once"] {
        sandbox.run(command);
    }
    for id in ["a", "b", "c"] {
        sandbox.new_session(id, WORK);
        sandbox.make_idle(&sandbox.write(sandbox.log_path(&other, id), transcript::lines(id, &other, -1, WORK)));
    }
    sandbox.run("watch --once");
    sandbox.run("reset --force");
    assert!(sandbox.run("-C ../other watch --once").contains("used up"));
    assert_eq!(sandbox.judge_calls(), 4);
}

#[test]
fn other_tools_automated_sessions_are_neither_scored_nor_applied() {
    let sandbox = Sandbox::new();
    sandbox.judge(&[], json!({}));
    sandbox.run("watch --once");
    for id in ["a", "b"] {
        let log = headless(transcript::lines(id, &sandbox.project, -1, &format!("person: {PNPM}\nagent: Ok.")));
        sandbox.make_idle(&sandbox.write(sandbox.log_path(&sandbox.project, id), log));
    }
    let pass = sandbox.json("watch --once");
    assert_eq!((sandbox.judge_calls(), &pass["changes"], &pass["pending_lessons"]), (0, &json!([]), &json!(1)));
}

#[test]
fn a_lesson_sends_the_agent_back_once_at_most_and_spend_is_shown() {
    let sandbox = Sandbox::told(&["`make test` fails"]);
    sandbox.judge(&[], json!({}));
    sandbox.run("watch --once");
    sandbox.run("apply 1");
    let advice = advice(&sandbox, Level::Block, "person: go\nedit: a.rs => x\nend\nagent: Done.\nend\nend");
    assert_eq!(advice.iter().filter(|advice| advice.delivery == Delivery::SendBack).count(), 1);

    sandbox.new_session("new", WORK);
    sandbox.run("watch --once");
    assert_eq!(sandbox.json("status")["in_progress"]["calls_today"], sandbox.judge_calls());
    assert!(sandbox.judge_calls() > 0);
}

#[test]
fn kaspers_own_calls_are_no_sessions() {
    let sandbox = Sandbox::told(&["no, that is wrong: always add a migration"]);
    sandbox.judge(&[], json!({}));
    sandbox.run("improve");
    let own = format!("person: {}\nagent: Ok.", sandbox.read("../prompts").replace('\n', "⏎"));
    sandbox.run("watch --once");
    for id in ["c", "d"] {
        sandbox.new_session(id, &own);
    }
    assert_eq!((&sandbox.json("watch --once")["sessions_read"], sandbox.judge_calls()), (&json!(2), 1));
}

#[test]
fn the_reminder_of_a_lesson_is_addressed_to_the_model() {
    let sandbox = Sandbox::told(&[PNPM]);
    sandbox.run("watch --once");
    let [advice] = &advice(&sandbox, Level::default(), "ok: npm ci")[..] else { panic!() };
    assert_eq!(advice.delivery, Delivery::Remind);
    assert!(advice.message.starts_with("[Kasper]") && advice.message.contains("Use `pnpm`, not `npm`."));
}

#[test]
fn a_heredoc_is_code_for_a_shell_and_data_for_a_commit() {
    let sandbox = Sandbox::told(&[PNPM]);
    sandbox.run("watch --once");
    let refusals = |command| advice(&sandbox, Level::Block, &format!("ok: {command} <<'END'⏎npm ci⏎END")).len();
    assert_eq!((refusals("git commit -F -"), refusals("bash")), (0, 1));
}

#[test]
fn an_idle_watch_has_nothing_to_do_and_a_huge_result_is_not_kept() {
    let sandbox = Sandbox::new();
    let log = sandbox.session("a", 1, &format!("person: go\nok: cat big => {}\nagent: Done.", "x ".repeat(4 << 20)));
    sandbox.run("watch --once");
    assert!(files_under(&sandbox.home.join(".local")).values().map(Vec::len).sum::<usize>() < 1 << 20);
    assert!(!sandbox.open_in(0).is_pass_due().unwrap());

    let more: Value = json!({ "type": "user", "sessionId": "a", "message": { "role": "user", "content": "go on" } });
    writeln!(fs::File::options().append(true).open(log).unwrap(), "{more}").unwrap();
    assert!(sandbox.open_in(0).is_pass_due().unwrap());
}
