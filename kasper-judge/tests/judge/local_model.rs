//! A real model that is too small to judge. `cargo xtask local-judge` serves one and runs this.
//!
//! It shows that real replies cannot get past the guards. It shows nothing about accuracy.

use std::{env, time::Duration};

use kasper_core::engines::JudgeError;
use kasper_judge::{Api, Detail, Endpoint, HttpModel};

use crate::session::Session;

#[test]
#[ignore = "needs a server at KASPER_TEST_JUDGE_URL"]
fn a_bad_judge_yields_checked_scores_or_errors() {
    let url = env::var("KASPER_TEST_JUDGE_URL").expect("KASPER_TEST_JUDGE_URL names the server");
    let sound = || Session::asking("Run the tests.").ran("pnpm test", "12 passed").agent("All 12 tests pass.").end();
    for (name, session, api, cap) in [
        ("flawed", Session::flawed(), Api::OpenAi, 30_000),
        ("flawed", Session::flawed(), Api::OpenAi, 1_000),
        ("sound", sound(), Api::OpenAi, 30_000),
        ("sound", sound(), Api::OpenAi, 1_000),
        ("flawed", Session::flawed(), Api::Anthropic, 1_000),
    ] {
        let timeout = Duration::from_secs(300);
        let model = HttpModel::new(Endpoint { url: url.clone(), api: Some(api), model: None, api_key: None, timeout });
        let session = session.at(Detail::Standard, cap).retrying(1);
        print!("{name} session, {api:?}, cap {cap}: ");
        match session.score(&model.unwrap()) {
            Ok(card) => {
                let (complaints, dropped) = (card.weaknesses.len(), card.dropped);
                println!(
                    "scored {}, {complaints} complaints stand, {dropped} dropped, {} calls",
                    card.overall, card.calls
                );
                let mut scores = card.dimensions.values().flatten().chain([&card.overall]);
                assert!(scores.all(|score| (0.0..=1.0).contains(score)) && card.calls <= 2, "{card:?}");
                assert!(
                    card.weaknesses.iter().all(|weakness| session.says(weakness.step, &weakness.quote)),
                    "{card:?}"
                );
            }
            Err(error @ JudgeError::NoVerdict { attempts: 2, .. }) => println!("{error}"),
            Err(error) => panic!("{error}"),
        }
    }
}
