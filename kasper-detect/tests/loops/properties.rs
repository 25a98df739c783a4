//! What holds for every session.

use base64::{Engine, engine::general_purpose::STANDARD};
use kasper_detect::{
    Key, Loop, Observer, SavedState, Settings, Watcher,
    session::{Action, EventKind, Status, Tokens},
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::session::{KEY, Session};

/// Few kinds of step with few variants, each done a few times, so that most sessions hold loops.
fn any_session() -> impl Strategy<Value = Session> {
    (any::<bool>(), prop::collection::vec((0..14, 0..3u64, 1..5u64), 5..30)).prop_map(|(is_timed, steps)| {
        let mut session = if is_timed { Session::timed(20) } else { Session::new() };
        for (kind, variant, times) in steps {
            let name = format!("thing{variant}");
            session.times(times, |it, at| match kind {
                0 | 1 => it.fail(&name, &format!("error: {} failed", variant + 1)),
                2 => it.ok(&name, "pending"),
                3 => it.ok(&name, &format!("line {at}")),
                4 => it.read(&name, at, 60),
                5 => it.edit("a", &format!("{}", at % 2), &format!("{}", (at + 1) % 2)),
                6 => it.bad_edit("a", &name, ""),
                7 => it.say("I will now look at the thing once more, and then I will fix it."),
                8 => it.rejected("Invalid format."),
                9 => it.tool(&name, "{}", "503 Service Unavailable"),
                10 => it.ok("sleep 1", "").also(EventKind::Usage(Tokens { output: 5, ..Tokens::default() })),
                11 => it.call("never", "", Action::Other),
                12 => it.event(EventKind::Compaction),
                _ if variant == 0 => it.person("Go on."),
                _ => it.event(EventKind::TurnEnd),
            });
        }
        session
    })
}

fn eager() -> Settings {
    Settings { cooldown_ms: 60_000, max_interventions_per_window: 5, ..Settings::default() }
}

fn step(found: &Loop) -> u32 {
    match found {
        Loop::Began(episode) => episode.step,
        Loop::Grew(extent) => extent.last_step,
        Loop::Nudge(nudge) => nudge.step,
    }
}

fn packed(watcher: &Watcher) -> Vec<u8> {
    STANDARD.decode(serde_json::to_value(watcher.save()).unwrap()[1].as_str().unwrap()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..ProptestConfig::default() })]

    #[test]
    fn a_nudge_never_depends_on_later_events(session in any_session(), last in 1..70u32) {
        let mut cut = session.clone();
        cut.events.retain(|event| event.step <= last);
        let mut whole = session.found_with(eager());
        whole.retain(|found| step(found) <= last);
        prop_assert_eq!(cut.found_with(eager()), whole);
    }

    #[test]
    fn saving_and_loading_between_events_changes_nothing(session in any_session(), first_key: u8) {
        let (mut saved, mut found) = ("null".to_owned(), Vec::new());
        for (event, key) in session.events.iter().zip(u128::from(first_key)..) {
            // Each hook is a new process, with a new key that only the first may use.
            let mut watcher = Watcher::resume(eager(), &serde_json::from_str(&saved).unwrap(), Key(key.to_le_bytes())).unwrap();
            found.extend(watcher.observe(event));
            saved = serde_json::to_string(&watcher.save()).unwrap();
        }
        prop_assert_eq!(found, session.found_with(eager()));
    }

    #[test]
    fn episodes_follow_one_another(session in any_session()) {
        let episodes = session.episodes();
        for (earlier, later) in episodes.iter().zip(episodes.iter().skip(1)) {
            prop_assert!(earlier.extent.last_step < later.extent.first_step);
        }
    }

    #[test]
    fn a_damaged_state_is_refused_or_harmless(session in any_session(), at: prop::sample::Index, byte: u8) {
        let mut watcher = Watcher::new(eager(), KEY);
        session.events.iter().for_each(|event| drop(watcher.observe(event)));
        let (mut bytes, mut saved) = (packed(&watcher), serde_json::to_value(watcher.save()).unwrap());
        *at.get_mut(&mut bytes) = byte;
        saved[1] = STANDARD.encode(&bytes).into();
        if let Ok(mut watcher) = Watcher::resume(eager(), &SavedState::of(&saved), KEY) {
            // Whatever it now finds, it must not panic.
            session.events.iter().for_each(|event| drop(watcher.observe(event)));
        }
        saved[1] = STANDARD.encode(&bytes[..10]).into();
        prop_assert!(Watcher::resume(eager(), &SavedState::of(&saved), KEY).is_err());
    }

    #[test]
    fn any_text_fails_alike_three_times(command in "\\PC{0,40}", output in "(\\PC|\n|error: |  ){0,300}") {
        let mut session = Session::new();
        session.times(3, |it, _| it.say(&output).call("tool", &command, Action::Other).result(Status::Failed, &output));
        prop_assert_eq!(session.episodes().len(), 1);
        session.fail(&command, &output).try_edit(&command, &output, "").result(Status::Unknown, &output).episodes();
    }
}

fn state_after(session: &Session, key: Key) -> Vec<u8> {
    let mut watcher = Watcher::new(Settings::default(), key);
    session.events.iter().for_each(|event| drop(watcher.observe(event)));
    packed(&watcher)
}

#[test]
fn the_state_holds_no_text_and_nothing_of_a_secret() {
    let with = |secret: &str| {
        let mut session = Session::default();
        session.say(&format!("I will deploy with ghp_{secret}.")).edit("deploy.env", "", &format!("API_KEY={secret}"));
        session
            .times(9, |it, _| it.fail(&format!("deploy --token {secret}"), &format!("deploy: ghp_{secret} expired")));
        session
    };
    let (one, other) = (with("Zq8x2LmN4pR7vT1wY5bC"), with("Hk3j9Ab7Cd1Ef5Gh2Jk8"));
    let state = state_after(&one, KEY);
    assert!(!state.windows(6).any(|bytes| bytes == b"deploy"));
    assert_eq!(state, state_after(&other, KEY), "fingerprints are taken after redaction");
    assert_ne!(state[16..], state_after(&one, Key([8; 16]))[16..]);
    assert_eq!(one.episodes()[0].quote, "deploy: [redacted] expired");
}

#[test]
fn the_largest_state_is_under_48_kb() {
    let tokens = Tokens { input: 1 << 30, cache_read: 1 << 30, cache_write: 1 << 30, output: 1 << 30 };
    let mut session = Session::timed(1);
    session.idle(1_800_000_000).times(64, |it, _| it.call("never", "", Action::Other));
    session.times(1100, |it, at| {
        it.bad_edit("a", &format!("{at} errors\n{at}a\n{at}b\n{at}c"), "").also(EventKind::Usage(tokens))
    });
    let mut watcher = Watcher::new(Settings::default(), KEY);
    let size = |event| {
        watcher.observe(event);
        (event.step % 20 == 0).then(|| packed(&watcher).len() * 4 / 3)
    };
    let largest = session.events.iter().filter_map(size).max().unwrap();
    assert!((35_000..48_000).contains(&largest), "{largest}");
}
