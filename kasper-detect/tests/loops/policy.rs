//! How often nudges go out, and what each option does.

use kasper_detect::{Confidence, Loop, NudgeMode, Sessions, Settings, session::Event};

use crate::session::{KEY, Session};

fn stuck(mut session: Session, times: u64) -> Session {
    session.times(times, |it, _| it.fail("make", "No rule"));
    session
}

fn steps(session: &Session, settings: Settings) -> Vec<u32> {
    session.nudges_with(settings).iter().map(|nudge| nudge.step).collect()
}

#[test]
fn one_loop_gets_two_nudges_a_cooldown_apart() {
    let defaults = Settings::default();
    let session = stuck(Session::timed(5), 400);
    assert_eq!(steps(&session, defaults), [3, 33]);
    assert_eq!(steps(&session, Settings { cooldown_ms: 0, ..defaults }), [3, 4]);
    assert_eq!(steps(&session, Settings { max_interventions_per_episode: 1, ..defaults }), [3]);
    assert_eq!(steps(&session, Settings { max_interventions_per_episode: 3, ..defaults }), [3, 33, 183]);
}

#[test]
fn without_times_each_attempt_counts_as_fifteen_seconds() {
    assert_eq!(steps(&stuck(Session::new(), 400), Settings::default()), [3, 23]);
    assert_eq!(steps(&stuck(Session::timed(0), 400), Settings::default()), [3, 23]);
}

#[test]
fn the_rate_limit_outlasts_a_new_request() {
    let defaults = Settings::default();
    let mut session = Session::timed(1);
    session.times(4, |it, _| it.person("Again.").idle(500).times(3, |it, _| it.fail("make", "No rule")));
    assert_eq!((steps(&session, defaults), session.episodes().len()), (vec![4, 8], 4));
    assert_eq!(steps(&session, Settings { max_interventions_per_window: 3, ..defaults }), [4, 8, 12]);
    assert_eq!(steps(&session, Settings { intervention_window_ms: 600_000, ..defaults }), [4, 8, 12, 16]);
}

#[test]
fn a_loop_that_returns_keeps_its_count_while_it_is_remembered() {
    let mut session = Session::new();
    for target in (0..9).chain([0]) {
        session.times(3, |it, _| it.fail(&format!("make t{target}"), &format!("No rule for t{target}")));
        session.times(40, |it, at| it.ok(&format!("touch f{target}_{at}"), ""));
    }
    let once = Settings { max_interventions_per_episode: 1, max_interventions_per_window: 100, ..Settings::default() };
    assert_eq!(steps(&session, once).len(), 9);
    assert_eq!(steps(&session, Settings { max_episodes_per_session: 8, ..once }).len(), 10);
}

#[test]
fn nothing_is_a_loop_before_enough_actions_or_points() {
    let defaults = Settings::default();
    let session = stuck(Session::default(), 9);
    assert_eq!(steps(&session, defaults), [8]);
    assert_eq!(steps(&session, Settings { min_relevant_actions: 1, ..defaults }), [3]);
    let first = |threshold| steps(&stuck(Session::new(), 9), Settings { threshold, ..defaults }).first().copied();
    assert!(first(8) == Some(3) && first(16) > Some(3) && first(100).is_none());
    assert_eq!(session.found_with(Settings { enabled: false, ..defaults }), []);
}

#[test]
fn confidence_rises_with_the_evidence() {
    let nudges = stuck(Session::new(), 30).nudges_with(Settings::default());
    let told: Vec<_> = nudges.iter().map(|nudge| (nudge.confidence, nudge.signals[0].as_str())).collect();
    assert_eq!(told, [(Confidence::Eligible, "repeated_failure"), (Confidence::High, "repeated_failure")]);
}

#[test]
fn the_mode_says_who_gets_the_nudge() {
    use NudgeMode::{Inject, Notify, Shadow};
    for (mode, experimental_inject, expected) in
        [(Inject, true, Inject), (Inject, false, Notify), (Notify, true, Notify), (Shadow, false, Shadow)]
    {
        let nudges =
            stuck(Session::new(), 3).nudges_with(Settings { mode, experimental_inject, ..Settings::default() });
        assert_eq!(nudges[0].mode, expected);
    }
}

#[test]
fn only_so_many_calls_are_remembered() {
    let mut session = Session::new();
    session.times(6, |it, lap| it.fail("make", "No rule").times(4, |it, at| it.ok(&format!("touch f{lap}_{at}"), "")));
    assert_eq!(steps(&session, Settings::default()), [26]);
    assert!(steps(&session, Settings { max_observations: 16, ..Settings::default() }).is_empty());
}

#[test]
fn a_number_out_of_range_acts_as_the_nearest() {
    let zeros = Settings {
        max_observations: 0,
        max_interventions_per_episode: 0,
        max_interventions_per_window: 0,
        max_episodes_per_session: 0,
        ..Settings::default()
    };
    assert_eq!(steps(&stuck(Session::new(), 60), zeros), [3]);
}

#[test]
fn the_least_recently_active_session_is_dropped() {
    let session = stuck(Session::new(), 3);
    let (before, last) = session.events.split_at(session.events.len() - 2);
    let is_nudged = |between: fn(&mut Sessions, &Event<'_>)| {
        let mut sessions = Sessions::new(Settings { max_sessions: 2, ..Settings::default() }, KEY);
        before.iter().for_each(|event| drop(sessions.observe("a", event)));
        between(&mut sessions, &before[0]);
        last.iter().flat_map(|event| sessions.observe("a", event)).any(|found| matches!(found, Loop::Nudge(_)))
    };
    assert!(is_nudged(|sessions, event| ["b", "a", "c"].iter().for_each(|id| drop(sessions.observe(id, event)))));
    assert!(!is_nudged(|sessions, event| ["b", "c"].iter().for_each(|id| drop(sessions.observe(id, event)))));
    assert!(!is_nudged(|sessions, _| sessions.forget("a")));
}
