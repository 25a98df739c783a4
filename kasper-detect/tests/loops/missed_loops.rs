//! Loops that other tools have missed, or met with the wrong advice.

use crate::session::{Session, page};

#[test]
fn repeats_across_messages() {
    let mut session = Session::new();
    session.times(9, |it, at| it.say(&format!("Try number {at}.")).fail("npm start", "Missing script: start"));
    session.is_nudged(6, "repeated_failure");
}

#[test]
fn a_cycle_is_caught_on_its_third_lap() {
    let mut session = Session::new();
    session.times(9, |it, _| it.ok("./migrate up", "At version 4").ok("./migrate down", "At version 3"));
    session.is_nudged(6, "cycle");

    let mut session = Session::new();
    session.times(9, |it, _| it.read("a.rs", 1, 90).bad_edit("a.rs", "x", "y").fail("cargo test", "1 failed"));
    session.is_nudged(8, "repeated_failure");

    for length in 2..=5 {
        let mut session = Session::new();
        session
            .times(4 * length, |it, at| it.ok(&format!("./stage{}", at % length), &format!("Stage {}", at % length)));
        session.is_nudged(3 * length as u32, "cycle");
    }
}

#[test]
fn noise_in_the_result() {
    let noises: [fn(u64) -> String; 10] = [
        |at| format!("thread 'main' ({at}) panicked"),
        |at| format!("with seed {at}"),
        |at| format!("at {}", 1_800_000_000_000 + at),
        |at| format!("finished in {at}.{at}s"),
        |at| format!("(pid {})", 4000 + at),
        |at| format!(r#"{{"durationMs":{at},"pid":{at}}}"#),
        |at| format!("[read {at} times]"),
        |at| format!("<object at 0x7f00000{at:03x}>"),
        |at| format!("[2027-01-04T10:00:{at:02}.120Z]"),
        |at| format!("in /tmp/tmpa{at:05}x"),
    ];
    for noise in noises {
        let output = |at| format!("The worker looked at the queue, and it was empty. {}", noise(at));
        Session::new().times(9, |it, at| it.ok("./worker", &output(at))).is_nudged(6, "repeated_success");
        Session::new().times(9, |it, at| it.fail("./worker", &output(at))).is_nudged(3, "repeated_failure");
    }
}

#[test]
fn new_flags_and_the_same_error() {
    let options = ["-v", "-4", "-i key", "-o BatchMode=yes", "-l root", "-t", "-A"];
    let mut session = Session::new();
    for at in 0..49 {
        let output = format!("debug1: try {at}\nssh: connect to host build port 22: Connection refused");
        session.fail(&format!("ssh {} -o ConnectTimeout={at} build", options[at % 7]), &output);
    }
    session.is_nudged(6, "same_error");
}

#[test]
fn an_argument_that_does_not_matter_changes() {
    let tasks = page("task", 1, 90);
    let mut session = Session::new();
    session.times(20, |it, at| it.tool("sync", &format!(r#"{{"reason":"idea{at}","all":true}}"#), "Nothing to do"));
    session.is_nudged(6, "repeated_success");
    let mut session = Session::new();
    session.times(20, |it, at| it.tool("sync", &format!(r#"{{"nonce":{at}}}"#), "Nothing to do"));
    session.is_nudged(13, "same_answer");
    let mut session = Session::new();
    session.times(20, |it, at| it.tool("sync", &format!(r#"{{"label":"pass{at}"}}"#), &tasks));
    session.is_nudged(10, "same_answer");
}

#[test]
fn rereading_ranges_in_turn() {
    Session::new().times(9, |it, _| it.read("a.rs", 1, 60).read("a.rs", 200, 260)).is_nudged(6, "cycle");
    let mut session = Session::new();
    session.times(20, |it, at| it.read("a.rs", 100 * (at % 2) + at, 100 * (at % 2) + 80 - at));
    session.is_nudged(7, "read_churn");
}

#[test]
fn a_wrong_assumption_tried_many_ways() {
    let mut session = Session::new();
    for at in 0..27 {
        session.fail(&format!("node check.js --way {at}"), "Error: no element has the class card-title");
        session.read(&format!("view{at}.html"), 1, 30).edit("check.js", &format!("way{at}"), "another");
    }
    session.is_nudged(16, "same_error");
}

#[test]
fn a_poller_is_told_to_wait_once() {
    let mut session = Session::new();
    session.times(30, |it, _| it.ok("gh run view 7", "deploy: in_progress"));
    assert!(session.is_nudged(5, "polling").contains("wait once"));

    let mut session = Session::new();
    session.times(30, |it, _| it.fail("gh pr checks", "e2e pending").ok("sleep 10", ""));
    session.is_nudged(39, "polling");
    assert!(session.nudges_with(Default::default()).iter().all(|nudge| nudge.kind == "polling"));
}

#[test]
fn a_job_is_known_by_its_state_or_its_log() {
    for (command, output) in
        [("aws describe", "CREATE_IN_PROGRESS"), ("tail build.log", "Linking"), ("pgrep make", "77")]
    {
        Session::new().times(9, |it, _| it.ok(command, output)).is_nudged(5, "polling");
    }
    Session::new().times(9, |it, _| it.ok("cat a.ts", "enum State {\n  Pending,\n}")).is_nudged(5, "read_churn");
    Session::new().times(9, |it, _| it.fail("sleep 2; node a.js", "SyntaxError: oh")).is_nudged(3, "repeated_failure");
}

#[test]
fn one_error_in_other_shapes() {
    let traceback = |at| format!("Traceback:\n  File \"debug{at}.py\", line 2\nKeyError: 'user'");
    Session::new()
        .times(9, |it, at| it.fail(&format!("python debug{at}.py"), &traceback(at)))
        .is_nudged(6, "same_error");
    Session::new()
        .times(9, |it, at| it.fail("make", ["a FAILED\nb ok", "b ok\na FAILED"][at as usize % 2]))
        .is_nudged(3, "repeated_failure");
}
