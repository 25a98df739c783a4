//! Where an episode begins and ends, and what it cost.

use kasper_detect::{
    Extent,
    session::{EventKind, Tokens},
};

use crate::session::Session;

const REPLY: EventKind<'_> = EventKind::Usage(Tokens { input: 1, cache_read: 100, cache_write: 0, output: 10 });

#[test]
fn an_episode_runs_from_the_first_try_to_the_last_repeat() {
    let mut session = Session::timed(10);
    session.read("Makefile", 1, 9).also(REPLY);
    session.times(5, |it, _| it.fail("make", "Entering folder\nerror: no rule").also(REPLY));
    session.ok("make -C site", "Built").also(REPLY);

    let [episode] = &session.episodes()[..] else { panic!("{:?}", session.episodes()) };
    assert_eq!(
        (episode.kind.as_str(), episode.step, episode.quote.as_str()),
        ("repeated_failure", 4, "error: no rule")
    );
    let tokens = Some(Tokens { input: 5, cache_read: 500, cache_write: 0, output: 50 });
    assert_eq!(episode.extent, Extent { first_step: 2, last_step: 6, calls: 5, duration_ms: Some(140_000), tokens });
}

#[test]
fn what_the_log_does_not_tell_is_left_out() {
    let episodes = Session::new().times(3, |it, _| it.fail("make", "")).episodes();
    assert_eq!(episodes[0].extent, Extent { first_step: 1, last_step: 3, calls: 3, duration_ms: None, tokens: None });
}

#[test]
fn two_loops_are_two_episodes_that_do_not_overlap() {
    let mut session = Session::new();
    session.times(4, |it, _| it.fail("make", "No rule")).ok("./configure", "Done").ok("make", "Built");
    session.times(6, |it, at| it.bad_edit("a.c", &format!("guess {at}"), ""));
    let episodes = session.episodes();
    let spans: Vec<_> =
        episodes.iter().map(|it| (it.kind.as_str(), it.extent.first_step, it.extent.last_step)).collect();
    assert_eq!(spans, [("repeated_failure", 1, 4), ("failing_edit", 7, 12)]);
}
