//! When the same failure is a loop, and when it is work.
#![cfg(test)]

use kasper_core::{
    engines::{LoopDetector, SavedState},
    script,
};
use kasper_detect::Detector;
use proptest::{prelude::*, test_runner::RngSeed};

fn nudges(session: &str) -> Vec<u32> {
    script::replay(session, |state| Detector.watch(state)).unwrap().iter().map(|found| found.step).collect()
}

#[test]
fn the_third_identical_failure_is_one_loop() {
    assert_eq!(nudges(&"fail: make => No targets\n".repeat(12)), [3]);
}

#[test]
fn durations_and_looking_around_do_not_hide_it() {
    let session = "
        fail: go test => FAIL 0.31s
        ok: ls
        fail: go test => FAIL 0.27s
        agent: Let me try again.
        fail: go test => FAIL 1.02s";
    assert_eq!(nudges(session), [5]);
}

#[test]
fn progress_or_a_new_request_starts_afresh() {
    for between in [
        "edit: main.go",
        "ok: cd ../b",
        "ok: cat a > b",
        "ok: go mod tidy",
        "person: try again",
        "ok: go test",
        "stop: go test",
        "fail: go test => 1 failed",
    ] {
        let session = format!("fail: go test => 2 failed\nfail: go test => 2 failed\n{between}\n").repeat(3);
        assert_eq!(nudges(&session), [] as [u32; 0], "{between}");
    }
}

#[test]
fn waiting_for_something_is_no_loop() {
    assert!(nudges(&"fail: sleep 30; gh pr checks => pending\n".repeat(6)).is_empty());
}

#[test]
fn failures_far_apart_are_no_loop() {
    assert!(nudges(&format!("fail: make => broken\n{}", "ok: ls\n".repeat(10)).repeat(4)).is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn live_use_and_replay_agree(session in "((fail: [ab] => [xy]|fail: a => x|ok: a|edit: f|person: go)\n){0,40}") {
        let mut observer = Detector.watch(&SavedState::default()).unwrap();
        let whole: Vec<_> = script::events(&session).iter().flat_map(|event| observer.observe(event)).collect();
        prop_assert_eq!(script::replay(&session, |state| Detector.watch(state)).unwrap(), whole);
    }
}
