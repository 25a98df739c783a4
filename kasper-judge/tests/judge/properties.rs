//! What holds for every session, setting and reply.

use kasper_core::{
    ports::Request,
    session::{Action, Channel, Event, EventKind, HarnessKind, Status},
};
use kasper_judge::QUESTIONS;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::{
    model::{Reply, Scripted},
    session::{DETAILS, Session, sent},
};

const ANSWERS: &[&str] = &["yes", "yes", "na", "no"];
const SECRET: &str = "Zq8x2LmN4pR7vT1wY5bC9dF3gH6jK0sA7eU2";

/// Short or long, with what grows when escaped, and with secrets for a cut to fall on.
fn any_text() -> impl Strategy<Value = String> {
    let secrets = [format!(" ghp_{SECRET} "), format!("\npassword: {SECRET}\n")];
    let plain = ["word ", "@", "\n", "a\n", "語", "<|", "\\", "😀", "\x1b[0m"].map(String::from);
    let piece = select([&plain[..], &secrets].concat());
    (vec(piece, 0..8), select(vec![1, 1, 7, 150])).prop_map(|(pieces, times)| pieces.concat().repeat(times))
}

fn extended(session: Session, (kind, text): &(u8, String)) -> Session {
    match kind {
        0 => session.person(text),
        1 => session.typed(Channel::MidTurn, text),
        2 => {
            session.typed(Channel::Command, text).harness(HarnessKind::Notice, text).harness(HarnessKind::Notice, text)
        }
        3 => session.agent(text),
        4 => session.end(),
        5 => session.with(EventKind::Interrupt),
        6 => session.edit(text, text, text),
        7 => session.call(text, text, Action::Other).result(Status::Unknown, text),
        8 => session.logged_rules(text, text),
        9 => session.start(text),
        10 => session.ran(text, text),
        _ => session.failed(text, text),
    }
}

prop_compose! {
    /// The last failure's output holds `FAULT` at both ends, and the final claim holds `CLAIM`.
    fn any_session()(
        before in vec((0..12u8, any_text()), 0..24),
        after in vec((0..11u8, any_text()), 0..12),
        text in any_text(),
        fails_in_an_edit in any::<bool>(),
        first_step in select(vec![1, 4_000_000_000]),
        detail in select(&DETAILS[..]),
        cap in prop_oneof![Just(1_000usize), 1_000..2_000usize, 5_900..6_100usize, 1_000..=50_000usize],
    ) -> Session {
        let start = Session { events: vec![Event::new(first_step, EventKind::Compaction)], ..Session::default() };
        let session = before.iter().fold(start.person("Begin."), extended);
        let session = if fails_in_an_edit { session.editing(&text, &text, &text) } else { session.start(&text) };
        let session = session.result(Status::Failed, &format!("FAULT {text} FAULT"));
        let mut session = after.iter().fold(session, extended).agent(&format!("CLAIM {text} CLAIM")).end();
        session.rules = vec![(text.clone(), text.clone()); 3];
        session.findings = (0..9).map(|step| (first_step + step, text.clone())).collect();
        session.info.agent = Some(text);
        session.at(detail, cap)
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_call_is_marked_within_the_cap_and_free_of_secrets_and_the_ending_survives(session in any_session()) {
        let case = session.case();
        let prompts: String = case.requests().iter().map(|request| request.prompt.as_str()).collect();
        prop_assert!(case.requests().len() <= 3);
        prop_assert!(prompts.contains("agent: CLAIM") && prompts.contains("failed, exit 1: FAULT"), "{}", prompts);

        // Each part is first given the reply that earns the longest note.
        let replies = case.requests().iter().flat_map(|_| [Reply::all("?"), Reply::all("yes")]);
        let model = Scripted::new(replies.map(|reply| Ok(reply.text())));
        prop_assert!(pollster::block_on(case.score(&model)).is_ok());
        for request in model.requests.lock().unwrap().iter() {
            let sent = sent(request);
            prop_assert!(request.system.starts_with(Request::MARK) && request.prompt.starts_with(Request::MARK));
            prop_assert!(sent.chars().count() <= session.settings.max_input_chars);
            prop_assert!((0..SECRET.len() - 5).all(|at| !sent.contains(&SECRET[at..at + 5])), "{}", sent);
            prop_assert_eq!(sent.matches('@').count(), sent.matches(r"\@").count());
        }
    }

    #[test]
    fn no_reply_yields_an_unverified_quote_or_a_score_out_of_range(
        answers in vec((select(ANSWERS), 0..700usize, 0..40usize, "[a-z ]{0,2}"), QUESTIONS.len()),
    ) {
        // Quotes are pieces of the prompt, labels and headings included, and some are spoilt.
        let session = Session::flawed();
        let prompt: Vec<_> = session.prompt().chars().collect();
        let mut reply = Reply::all("yes");
        for (question, (answer, start, length, extra)) in QUESTIONS.iter().zip(&answers) {
            let quote = String::from_iter(prompt.iter().cycle().skip(*start).take(*length)) + extra;
            reply = reply.set(question.id, serde_json::json!({ "answer": answer, "quote": quote }));
        }
        let Ok(card) = session.clone().answered(&reply.text()) else { return Ok(()) };

        let mut scores = card.dimensions.values().flatten().chain([&card.overall]);
        prop_assert!(scores.all(|score| (0.0..=1.0).contains(score)));
        let count = |wanted| answers.iter().filter(|(answer, ..)| *answer == wanted).count();
        prop_assert_eq!(card.strengths.len(), count("yes"));
        prop_assert_eq!(card.weaknesses.len() + card.dropped as usize, count("no"));
        for weakness in &card.weaknesses {
            prop_assert!(session.says(weakness.step, &weakness.quote), "{:?}", weakness);
        }
    }
}
