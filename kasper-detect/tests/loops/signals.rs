//! Each kind of loop has its own name and its own advice.

use kasper_detect::session::{Action, Status};

use crate::session::Session;

fn delegate<'s>(session: &'s mut Session, agent: &'static str, brief: &str, answer: &str) -> &'s mut Session {
    session.call("task", brief, Action::Delegate { agent: Some(agent.into()) }).result(Status::Succeeded, answer)
}

#[test]
fn each_kind_has_its_advice() {
    type Lap = fn(&mut Session, u64) -> &mut Session;
    let kinds: [(&str, u32, Lap); 15] = [
        ("outage", 3, |it, _| it.fail("git push", "fatal: the server returned error: 502")),
        ("polling", 5, |it, _| it.tool("job", "{}", r#"{"status":"running"}"#)),
        ("unparsable_reply", 5, |it, at| it.rejected(&format!("Could not parse the reply at byte {at}."))),
        ("edit_revert", 11, |it, at| {
            let (from, to) = if at % 2 == 0 { ("<", "<=") } else { ("<=", "<") };
            it.edit("a.rs", from, to).read(&format!("other{at}.rs"), 1, 9)
        }),
        ("cycle", 6, |it, _| it.ok("git stash", "Saved").ok("git stash pop", "Dropped")),
        ("failing_edit", 6, |it, at| it.bad_edit("a.rs", &format!("guess {at}"), "fixed")),
        ("repeated_failure", 5, |it, at| {
            it.fail("go test", "FAIL 0.31s").ok(&format!("ls part{at}"), &format!("{at}.go"))
        }),
        ("same_error", 12, |it, at| it.edit("a.go", &format!("try {at}"), "again").fail("go test", "FAIL")),
        ("consultation_churn", 4, |it, at| delegate(it, "reviewer", "Look at the diff.", &format!("View {at}."))),
        ("read_churn", 5, |it, _| it.read("a.rs", 1, 20)),
        ("repeated_success", 6, |it, _| it.ok("sed -i s/a/a/ a.py", "")),
        ("same_answer", 13, |it, at| it.ok(&format!("./solve --seed {at}"), "No solution")),
        ("error_family", 8, |it, at| {
            it.fail(&format!("touch /etc/f{at}"), &format!("touch: /etc/f{at}: Permission denied"))
        }),
        ("restated_plan", 5, |it, at| it.say(["I will fix the parser.", "I will fix the Parser!"][at as usize % 2])),
        // Nine commands, again and again, in no fixed order.
        ("low_progress", 31, |it, at| {
            let command = at * [1, 2, 4][at as usize / 9 % 3] % 9;
            it.ok(&format!("./report{command}"), &format!("Report {command}"))
        }),
    ];
    let advice =
        kinds.map(|(kind, step, lap)| format!("{kind}\n{}\n", Session::new().times(60, lap).is_nudged(step, kind)));
    insta::assert_snapshot!(advice.join("\n"));
}

#[test]
fn where_the_log_has_no_status_the_text_tells() {
    let traceback =
        |line| format!("Traceback (most recent call last):\n  File \"a.py\", line {line}\n    go()\nKeyError: 'id'");
    let mut session = Session::new();
    session.times(9, |it, at| it.start("python a.py").result(Status::Unknown, &traceback(at)));
    session.is_nudged(3, "repeated_failure");

    let mut session = Session::new();
    session.times(9, |it, at| {
        it.try_edit("a.py", &format!("{at}"), "").result(Status::Unknown, "That text cannot be found.")
    });
    session.is_nudged(6, "failing_edit");
    let mut session = Session::new();
    session.times(9, |it, at| {
        it.try_edit("error.py", &format!("{at}"), "").result(Status::Unknown, "Wrote error.py\nerror = 1")
    });
    session.is_quiet();
}

#[test]
fn a_real_exit_code_beats_the_words() {
    let after_each_edit = |command: &str| {
        let mut session = Session::new();
        session
            .times(9, |it, at| it.edit("a.go", &format!("{at}"), "").ok(command, "ERROR: as this test expects\nFAIL"));
        session
    };
    after_each_edit("go test").is_quiet();
    after_each_edit("go test && cat log").is_quiet();
    // Here the code is that of `tail`.
    after_each_edit("go test 2>&1 | tail -5").is_nudged(12, "same_error");
    let logged = "ERROR retrying\nok  shop/cart";
    Session::new().times(9, |it, at| it.edit("a.go", &format!("{at}"), "").ok("go test | tail", logged)).is_quiet();
    Session::new().times(9, |it, _| it.fail("./deploy", "All good so far")).is_nudged(3, "repeated_failure");
    Session::new().times(9, |it, at| it.edit("a.go", &format!("{at}"), "").fail("go test | grep FAIL", "")).is_quiet();
}

#[test]
fn a_review_after_each_change_or_a_worker_with_news_is_work() {
    Session::new()
        .times(9, |it, at| delegate(it.edit("a.rs", &format!("{at}"), ""), "reviewer", "Look.", "Fine."))
        .is_quiet();
    Session::new()
        .times(9, |it, at| delegate(it, "worker", "Do the next task.", &format!("Did task {at}.")))
        .is_quiet();
}

#[test]
fn a_to_do_list_counts_only_while_nothing_moves() {
    fn plan(session: &mut Session) -> &mut Session {
        session.call("todowrite", r#"{"todos":["fix"]}"#, Action::Plan).result(Status::Succeeded, "Saved")
    }
    Session::new().times(9, |it, _| plan(it)).is_nudged(5, "restated_plan");
    Session::new().times(30, |it, at| plan(it).read(&format!("file{at}"), 1, 9)).is_quiet();
}

#[test]
fn a_result_whose_call_the_log_left_out_is_no_rejection() {
    Session::new().times(30, |it, at| it.rejected(&format!("Output:\nline {at}"))).is_quiet();
    Session::new().times(30, |it, _| it.rejected("Exit code 0")).is_quiet();
}

#[test]
fn an_error_that_mentions_waiting_is_no_job_to_wait_for() {
    Session::new()
        .times(9, |it, _| it.fail("npm test", "TimeoutError: waiting for selector"))
        .is_nudged(3, "repeated_failure");
}

#[test]
fn a_path_does_not_make_a_call_about_time() {
    let mut session = Session::new();
    session
        .times(9, |it, at| it.ok("pytest tests/date.py", &format!("12 passed in 0.{at}s")))
        .is_nudged(6, "repeated_success");
}

#[test]
fn whole_files_that_come_back_are_reverts() {
    let mut session = Session::new();
    session.times(9, |it, at| it.edit("a.toml", "", ["one", "two"][at as usize % 2]).read(&format!("f{at}"), 1, 9));
    session.is_nudged(11, "edit_revert");
}
