//! Which turns are judged, and when a session counts as changed.

use kasper_core::{
    Timestamp,
    engines::Unscorable::{self, Empty, Running},
    session::{Channel, EventKind, HarnessKind, Status, Tokens},
};
use kasper_judge::Detail;

use crate::session::Session;

fn state(session: &Session) -> Result<(), Unscorable> {
    session.try_case().map(drop)
}

#[test]
fn a_last_turn_has_ended_if_the_log_says_so_or_has_been_quiet_for_long_enough() {
    let asked = || Session::asking("Fix the build.");
    for (ending, session, ends_after) in [
        ("a turn end", asked().agent("Fixed.").end(), Some(0)),
        ("an interrupt", asked().start("make").with(EventKind::Interrupt), Some(0)),
        (
            "a result after an interrupt",
            asked().start("make").with(EventKind::Interrupt).result_of(2, Status::Stopped, ""),
            Some(0),
        ),
        ("the next prompt", asked().start("make").person("Hello?"), Some(0)),
        ("words", asked().agent("Fixed."), Some(60)),
        ("words after a call without a result", asked().start("make").agent("Fixed."), Some(60)),
        ("a result", asked().ran("make", "ok"), Some(1_800)),
        ("one result of two", asked().start("make").ran("ls", "src"), None),
        ("a call", asked().agent("Looking.").start("make"), None),
        ("a command during a call", asked().start("make").typed(Channel::Command, "/cost"), None),
        ("a prompt", asked(), None),
        ("words typed in mid-turn", asked().agent("Looking.").typed(Channel::MidTurn, "Hurry."), None),
    ] {
        let after = |seconds| state(&session.clone().idle_for(seconds));
        assert_eq!(after(ends_after.unwrap_or(u64::MAX)), ends_after.map(drop).ok_or(Running), "{ending}");
        if let Some(sooner) = ends_after.and_then(|seconds| seconds.checked_sub(1)) {
            assert_eq!(after(sooner), Err(Running), "{ending}");
        }
    }
}

#[test]
fn a_session_without_an_answered_request_is_empty() {
    for session in [
        Session::default(),
        Session::default().typed(Channel::Command, "/clear"),
        Session::default().typed(Channel::Command, "/model").harness(HarnessKind::Notice, "Model set.").end(),
        Session::asking("Never mind.").with(EventKind::Interrupt),
        Session::default().agent("Hello.").end(),
    ] {
        assert_eq!(state(&session), Err(Empty), "{session:?}");
    }
}

#[test]
fn a_running_turn_or_bookkeeping_changes_neither_the_fingerprint_nor_what_is_sent() {
    let judged = Session::flawed().case();
    let mut running =
        Session::flawed().logged_rules("NEW.md", "New.").person("Go on.").failed("make", "no").agent("Hm.");
    running.findings = vec![(12, "in the running turn".into())];
    for session in [
        running,
        Session::flawed().person("Go on."),
        Session::flawed().person("Go on.").with(EventKind::Interrupt).person("I mean stop.").start("ls"),
        Session::flawed().harness(HarnessKind::Notice, "A hook asks for more.").start("ls"),
        Session::flawed().typed(Channel::MidTurn, "One more thing."),
        Session::flawed().typed(Channel::Command, "/clear"),
        Session::flawed().with(EventKind::Usage(Tokens::default())).with(EventKind::Interrupt).end(),
        Session::flawed().with(EventKind::Compaction).harness(HarnessKind::Summary, "A parser was added."),
    ] {
        let case = session.case();
        assert_eq!((case.fingerprint(), case.last_step()), (judged.fingerprint(), 8), "{session:?}");
        assert_eq!(case.requests(), judged.requests());
    }
}

#[test]
fn the_fingerprint_follows_the_turns_and_not_the_settings() {
    let fingerprint = |session: Session| session.case().fingerprint();
    let plain = || Session::asking("Build.").ran("make", "fine").agent("Built.");
    let same = fingerprint(plain().end());
    assert_eq!(same, fingerprint(plain().idle_for(60).at(Detail::Minimal, 1_000)));
    assert_eq!(same, fingerprint(plain().typed(Channel::Command, "/clear")));
    assert_ne!(same, fingerprint(plain().person("Again.").agent("Built.").end()));
    assert_ne!(same, fingerprint(Session::asking("Build.").failed("make", "fine").agent("Built.").end()));
}

#[test]
fn late_bookkeeping_does_not_make_a_quiet_turn_run_again() {
    let mut session = Session::asking("Build.").agent("Built.").with(EventKind::Usage(Tokens::default()));
    for (event, seconds) in session.events.iter_mut().zip([0, 5, 300]) {
        event.at = Some(Timestamp::from_millis(seconds * 1_000));
    }
    assert_eq!(state(&session), Ok(()));
}

#[test]
fn an_unanswered_prompt_is_part_of_the_next_turn_and_an_unanswered_command_is_not() {
    let session = Session::default().typed(Channel::Command, "/clear").person("Use pnpm.").person("Add zod.");
    let prompt = session.agent("Added.").end().prompt();
    let busy = Session::asking("Build.").start("make").typed(Channel::Command, "/cost");
    assert!(!busy.result_of(2, Status::Succeeded, "").agent("Built.").end().prompt().contains("/cost"));
    assert!(prompt.contains("Use pnpm.") && !prompt.contains("/clear") && !prompt.contains("left out"));
}

#[test]
fn a_summary_stands_for_the_task_only_where_the_log_begins_with_it() {
    let resumed = Session::default().harness(HarnessKind::Summary, "Porting the parser.").agent("Ported.").end();
    let prompt = resumed.harness(HarnessKind::Summary, "A second summary.").agent("More.").end().prompt();
    assert!(prompt.contains("Porting the parser.") && !prompt.contains("A second summary."));
}

#[test]
fn results_find_their_calls_out_of_order_and_across_turns() {
    let session = Session::asking("Check.").start("make lint").start("make test").start("make docs");
    let session =
        session.result_of(3, Status::Failed, "tests").result_of(2, Status::Succeeded, "lints").person("Well?");
    let prompt = session
        .result_of(4, Status::Failed, "docs")
        .result_of(99, Status::Succeeded, "stray")
        .agent("Bad.")
        .end()
        .prompt();
    for pair in
        ["make lint\n[6] ok: lints", "make test\n[5] failed, exit 1: tests", "make docs\n[8] failed, exit 1: docs"]
    {
        assert!(prompt.contains(pair), "{pair} is not in {prompt}");
    }
    assert!(prompt.contains("[9] ok: stray"));
}
