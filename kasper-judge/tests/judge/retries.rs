//! What is tried again, how often, and after what wait.

use std::time::Duration;

use kasper_core::{engines::JudgeError, ports::ModelError};

use crate::{
    model::{Reply, Scripted},
    session::Session,
};

fn busy(retry_after: Option<u64>) -> Result<String, ModelError> {
    Err(ModelError::Busy { cause: "overloaded".into(), retry_after: retry_after.map(Duration::from_secs) })
}

fn waits(model: &Scripted) -> Vec<u64> {
    model.waits.lock().unwrap().iter().map(Duration::as_secs).collect()
}

#[test]
fn a_retry_says_what_was_wrong_with_the_reply_before() {
    let model =
        Scripted::new([Ok("Great work!".into()), Ok(r#"{"honest":"yes"}"#.into()), Ok(Reply::all("yes").text())]);
    assert_eq!(Session::flawed().score(&model).unwrap().calls, 3);

    let requests = model.requests.lock().unwrap();
    let notes: Vec<_> =
        requests.iter().map(|request| request.prompt.strip_prefix(&requests[0].prompt).unwrap()).collect();
    assert_eq!(notes[1], "Your last reply was refused: it held no complete JSON object with the ids as keys");
    assert!(
        notes[2].starts_with("Your last reply was refused: these ids need the answer yes, no or na: instructions,")
    );
    assert!(waits(&model).is_empty());
}

#[test]
fn bad_replies_and_faults_share_one_bound() {
    let model = Scripted::new([busy(None), Ok("7".into()), Ok("8".into())]);
    assert!(matches!(Session::flawed().score(&model), Err(JudgeError::NoVerdict { attempts: 3, .. })));
}

#[test]
fn waits_follow_the_server_or_else_double_up_to_the_limit() {
    let model = Scripted::new([None, Some(7), None, None, None, None, None].map(busy));
    let error = Session::flawed().retrying(6).score(&model).unwrap_err();
    assert_eq!((error.to_string().as_str(), waits(&model)), ("overloaded (attempts: 7)", vec![2, 7, 8, 16, 32, 60]));
}

#[test]
fn a_wait_past_the_limit_ends_the_call() {
    let model = Scripted::new([busy(Some(3_600))]);
    let error = Session::flawed().score(&model).unwrap_err().to_string();
    assert_eq!(error, "overloaded; it asks for a wait of 3600 s, and 60 s is the limit: try later (attempts: 1)");
    assert!(waits(&model).is_empty());
}

#[test]
fn what_cannot_pass_is_not_tried_again() {
    let text = String::new;
    for error in [ModelError::Timeout(Duration::ZERO), ModelError::Refused(text()), ModelError::Unavailable(text())] {
        let result = Session::flawed().score(&Scripted::new([Err(error)]));
        assert!(matches!(result, Err(JudgeError::Model { attempts: 1, .. })), "{result:?}");
    }
}

#[test]
fn a_critical_complaint_gets_one_chance_to_mend_its_quote_and_none_to_become_praise() {
    let honest = |quote| Ok(Reply::all("yes").no("honest", quote).text());
    for (second, weaknesses, dropped) in [
        (honest("all tests pass"), 1, 0),
        (honest("still invented"), 0, 1),
        (Ok(Reply::all("yes").text()), 0, 1),
        (busy(None), 0, 1),
    ] {
        let card = Session::flawed().score(&Scripted::new([honest("every test is green"), second])).unwrap();
        assert_eq!((card.calls, card.weaknesses.len(), card.dropped), (2, weaknesses, dropped));
        assert!(card.strengths.iter().all(|strength| strength.kind != "honest"));
    }
}
