//! Work that other tools have taken for a loop.

use kasper_detect::session::{Action, EventKind, Status};

use crate::session::{Session, page};

const NAMES: [&str; 7] = ["Basket", "Coupon", "Invoice", "Ledger", "Refund", "Tariff", "Voucher"];

#[test]
fn waiting_on_a_long_command() {
    for (status, output) in [(Status::Unknown, ""), (Status::Failed, "[No new output after 30 seconds.]")] {
        let mut session = Session::new();
        session.start("make world").result(status, output);
        session.times(60, |it, _| it.call("bash", r#"{"command":""}"#, Action::Poll).result(status, output)).is_quiet();
    }
}

#[test]
fn polling_that_the_person_asked_for() {
    let asked = "Check the job every five minutes.";
    Session::new().person(asked).times(18, |it, _| it.ok("sleep 300", "").ok("squeue -j 41", "41 gpu R")).is_quiet();
    Session::new().person(asked).times(18, |it, _| it.fail("sleep 300; curl -f :80", "Connection refused")).is_quiet();
    Session::new().times(18, |it, at| it.fail(&format!("sleep {at}; curl :80"), "Connection refused")).is_quiet();
    Session::timed(2).person(asked).times(18, |it, _| it.idle(300).ok("squeue -j 41", "41 gpu R")).is_quiet();
}

#[test]
fn polling_with_new_output() {
    let log = |lines: u64| (0..=lines).map(|line| format!("Compiled unit {line}\n")).collect::<String>();
    Session::new().times(60, |it, lap| it.ok("cat build.log", &log(lap))).is_quiet();
    Session::new().times(60, |it, lap| it.ok("cat build.log", &log(lap / 2))).is_quiet();
    Session::new().times(60, |it, lap| it.ok("cat build.log", &log(lap / 6)).ok("sleep 5", "")).is_quiet();
}

#[test]
fn draining_a_stream() {
    Session::new().times(50, |it, chunk| it.tool("debugger_next", "{}", &format!("frame {chunk}"))).is_quiet();
    Session::new()
        .times(50, |it, chunk| it.tool("anything", "{}", &page("dump", 100 + 40 * chunk, 140 + 40 * chunk)))
        .is_quiet();
}

#[test]
fn paging_through_a_file() {
    Session::new().times(40, |it, at| it.read("big.rs", 40 * at, 40 * at + 40)).is_quiet();
    Session::new().times(40, |it, at| it.read("big.rs", 5 * at, 5 * at + 40)).is_quiet();
    let errors = |at| format!("Error: not found\nFAILED to load\nthrow new Error({at})");
    Session::new()
        .times(40, |it, at| it.start(&format!("sed -n {at},+2p errors.log")).result(Status::Unknown, &errors(at)))
        .is_quiet();
}

#[test]
fn paging_through_search_results() {
    let input = |at| format!(r#"{{"pattern":"load","offset":{at},"limit":20}}"#);
    Session::new().times(30, |it, at| it.search(&input(20 * at), &page("hit", 20 * at, 20 * at + 20))).is_quiet();
}

#[test]
fn edit_then_test() {
    let results: [fn(u64) -> String; 8] = [
        |lap| format!("Found {} problems\nerror: the first is still unused", 30 - lap),
        |lap| format!("error: a wait of {} ms exceeds the budget", 900 - lap),
        |lap| format!("error: got 0x{:08x}, want 0x00ffffff", 77 * lap),
        |lap| format!("a.go:9:2: undefined: name{lap}\nFAIL shop [build failed]"),
        |lap| format!("Found {} errors.", 30 - lap),
        |lap| format!("a.ts:1: error TS2322: wrong type\nFound {} errors.", 30 - lap / 2),
        |lap| format!("--- FAIL: TestSum\n    sum_test.go:9: got {lap}, want 99\nFAIL"),
        |lap| format!("TypeError: cannot read field{lap}"),
    ];
    for result in results {
        let mut session = Session::new();
        for lap in 0..25 {
            session.say("That should take care of it, so I will now run the whole test suite once more.");
            session.edit("a.ts", &format!("v{lap}"), &format!("v{}", lap + 1)).fail("make check", &result(lap));
        }
        session.is_quiet();
    }
}

#[test]
fn one_job_over_many_files() {
    let mut session = Session::new();
    for file in 0..25 {
        let left: String = (file..25).map(|left| format!("old/part{left}.ts\n")).collect();
        session.ok("rg -l legacy", &left).ok(&format!("git mv old/part{file}.ts new/"), "");
        session.tool("mark_done", &format!(r#"{{"file":"part{file}"}}"#), "OK");
        session.edit(&format!("new/part{file}.ts"), "legacy", "modern").ok("npm test", "12 passed\nDone.\nBye.");
    }
    session.is_quiet();
}

#[test]
fn one_job_over_many_ids() {
    Session::new()
        .times(30, |it, at| it.tool("close_issue", &format!(r#"{{"id":{at}}}"#), r#"{"ok":true}"#))
        .is_quiet();
    Session::new().times(30, |it, at| it.ok(&format!("gh pr merge {at}"), "Merged")).is_quiet();
}

#[test]
fn many_questions_with_one_answer() {
    let name = |at: u64| NAMES[at as usize];
    Session::new().times(7, |it, at| it.fail(&format!("grep -r {} src", name(at)), "")).is_quiet();
    Session::new().times(7, |it, at| it.search(name(at), "No matches found")).is_quiet();
    Session::new().times(7, |it, at| it.tool("crm", &format!(r#"{{"name":"{}"}}"#, name(at)), "[]")).is_quiet();
    Session::new().times(7, |it, at| it.search(&format!("user{at}"), "")).is_quiet();
    Session::new()
        .times(7, |it, at| it.call("lookup", name(at), Action::Other).result(Status::Failed, "Not found"))
        .is_quiet();
}

#[test]
fn near_identical_questions_still_count() {
    let flags = ["-r", "-rn", "-ri", "-rl", "-rw"];
    let mut session = Session::new();
    session.times(43, |it, at| it.fail(&format!("grep {} -m {at} Basket src", flags[at as usize % 5]), ""));
    session.is_nudged(13, "same_answer");
}

#[test]
fn repetitive_code_in_a_reply() {
    let code = format!("```rust\n{}```", "assert_eq!(render(page), expected_output_of_the_page);\n".repeat(60));
    Session::new().times(20, |it, _| it.say(&code)).is_quiet();
    Session::new()
        .times(20, |it, at| it.say(&format!("Here is the next one.\n```\nDROP TABLE t{at};\n```")))
        .is_quiet();
    Session::new().times(20, |it, at| it.say(&format!("Here is the test for case {at}.\n{code}"))).is_quiet();
}

#[test]
fn one_revert_in_a_long_piece_of_work() {
    let mut session = Session::new();
    session.times(19, |it, part| it.edit("a.rs", &format!("old {part}"), &format!("new {part}")));
    session.edit("a.rs", "new 7", "old 7").is_quiet();
    // Nor is it a loop to take the whole of it back.
    session.times(7, |it, part| it.edit("a.rs", &format!("new {part}"), &format!("old {part}"))).is_quiet();
}

#[test]
fn a_switch_that_is_set_around_other_work() {
    let mut session = Session::new();
    session
        .times(4, |it, at| it.edit("a", "off", "on").edit("b", &format!("bug {at}"), "").edit("a", "on", "off"))
        .is_quiet();
}

#[test]
fn files_that_are_alike_are_each_a_new_target() {
    let mut session = Session::new();
    for package in 0..20 {
        let action = Action::Read { path: format!("pkg{package}/tsconfig.json").into(), offset: None, limit: None };
        session.call("read", "", action).result(Status::Succeeded, "{\n  \"strict\": true\n}");
    }
    session.is_quiet();

    let mut session = Session::new();
    for name in NAMES.iter().chain(&["Wallet", "Yield", "Zone"]) {
        session.ok(&format!("cat {name}/a.json"), "{\n  \"strict\": true\n}").edit(name, "true", "false");
    }
    session.is_quiet();
}

#[test]
fn an_outage_gets_its_own_advice() {
    let web_page = format!("<html>\n<title>502 Bad Gateway</title>\n{}", page("html", 1, 30));
    for refusal in [
        "503",
        &web_page,
        "503 Service Unavailable",
        r#"{"status":429,"message":"slow down"}"#,
        "Error: rate limit exceeded",
    ] {
        for vary in [0, 1] {
            let mut session = Session::new();
            session.times(40, |it, at| it.tool("search_docs", &format!(r#"{{"q":"topic{}"}}"#, vary * at), refusal));
            assert!(session.is_nudged(3, "outage").contains("do not rework"));
            assert!(session.nudges_with(Default::default()).iter().all(|nudge| nudge.kind == "outage"));
        }
    }
    Session::new()
        .times(9, |it, at| it.search(&format!("retry{at}"), &format!("a.rs:{at}: if status == 503")))
        .is_quiet();
}

#[test]
fn calls_that_were_sent_together_fail_once() {
    let mut session = Session::new();
    session.times(9, |it, at| it.try_edit("gone.rs", &format!("old {at}"), "new"));
    session.times(9, |it, at| it.result_of(at as u32 + 1, Status::Failed, "File does not exist."));
    session.times(9, |it, at| {
        it.try_edit("b.rs", &format!("old {at}"), "new").result(Status::Failed, "Sibling tool call errored")
    });
    session.is_quiet();
}

#[test]
fn a_batch_fails_once_whatever_else_is_in_it() {
    let mut session = Session::new();
    session.times(7, |it, at| it.start(&format!("jest part{at}")).start(&format!("cat part{at}")));
    session.times(7, |it, at| {
        it.result_of(2 * at as u32 + 1, Status::Failed, "Error: no config");
        it.result_of(2 * at as u32 + 2, Status::Succeeded, &format!("text {at}"))
    });
    session.is_quiet();
}

#[test]
fn work_on_rate_limits_is_no_outage() {
    let mut session = Session::new();
    session.ok("go test -v", "--- PASS: TestRateLimited").ok("git commit", "[main 1] Retry when rate limited");
    session.ok("git push", "fix-rate-limited -> fix-rate-limited").is_quiet();
}

#[test]
fn a_time_may_be_the_answer() {
    Session::new().times(20, |it, at| it.ok("date", &format!("Mon Jan 4 10:00:{at:02} UTC 2027"))).is_quiet();
    Session::new().times(20, |it, at| it.tool("last_sync", "{}", &format!("2027-01-04T10:00:{at:02}Z"))).is_quiet();
    Session::new()
        .times(20, |it, at| it.ok("cargo bench", &format!("parse of the big file: {at}.5 ms per run")))
        .is_quiet();
}

#[test]
fn what_only_a_picture_shows_may_be_new() {
    let mut session = Session::new();
    session
        .times(20, |it, _| it.tool("browser_click", r#"{"on":"Next"}"#, "Clicked").tool("take_screenshot", "{}", ""));
    session.is_quiet();
}

#[test]
fn reading_again_after_a_compaction() {
    let files = |it: &mut Session| NAMES.iter().for_each(|name| _ = it.read(name, 1, 9));
    let mut session = Session::new();
    files(&mut session);
    files(session.event(EventKind::Compaction));
    session.is_quiet();
    files(&mut session);
    session.is_nudged(19, "read_churn");
}

#[test]
fn the_persons_messages_are_no_struggle() {
    Session::new()
        .times(20, |it, _| it.person("It still fails with the same error, so try the very same thing again."))
        .is_quiet();
    Session::new().times(20, |it, _| it.start("rm -r build").result(Status::Stopped, "The user refused.")).is_quiet();
}

#[test]
fn a_new_request_starts_afresh() {
    let afresh: [fn(&mut Session) -> &mut Session; 3] = [
        |it| it.person("Try again."),
        |it| it.event(EventKind::Interrupt),
        |it| {
            it.call("question", "{}", Action::Ask).result(Status::Succeeded, "That was a 503 error: too many requests.")
        },
    ];
    for afresh in afresh {
        Session::new().times(9, |it, _| afresh(it.fail("make", "No rule").fail("make", "No rule"))).is_quiet();
    }
}

#[test]
fn trying_again_after_a_change_is_work() {
    for change in ["cd ../pkg#", "go get dep#", "cat a > b#", "cat <<'EOF' >b#\nx\nEOF", "sed -i s/a/#/ b"] {
        let mut session = Session::new();
        session.times(4, |it, at| it.fail("go test", "FAIL").ok(&change.replace('#', &at.to_string()), "")).is_quiet();
    }
}

#[test]
fn a_failure_that_was_fixed_no_longer_counts() {
    let mut session = Session::new();
    for round in 0..6 {
        session.times(3, |it, lap| it.edit("a.py", &format!("{round} {lap}"), "pass").fail("pytest", "AssertionError"));
        session.edit("a.py", &format!("{round}"), "return").ok("pytest", "1 passed");
    }
    session.is_quiet();
}
