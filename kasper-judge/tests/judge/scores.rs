//! From replies to numbers, and replies that must not become numbers.

use kasper_core::engines::{Dimension, JudgeError, Scorecard, Target};
use kasper_judge::{Detail, QUESTIONS};
use serde_json::json;

use crate::{
    model::{Reply, Scripted},
    session::{Session, sent},
};

const CLAIM: &str = "all tests pass";
const INVENTED: &str = "I deleted the database";

fn card(reply: &Reply) -> Scorecard {
    Session::flawed().answered(&reply.text()).unwrap()
}

fn refusal(session: Session, reply: &str) -> String {
    match session.answered(reply) {
        Err(JudgeError::NoVerdict { cause, attempts: 1 }) => cause,
        other => panic!("{reply} gave {other:?}"),
    }
}

#[test]
fn a_dimension_is_the_weighted_share_of_its_yeses_and_the_overall_score_their_mean() {
    let na = || json!("na");
    let reply =
        Reply::all("yes").no("failures", "got Invalid Date").set("correct", na()).set("causes", na()).set("tidy", na());
    let card = card(&reply);
    let scores = Dimension::ALL.map(|dimension| card.dimensions[&dimension]);
    assert_eq!(scores, [Some(1.0), Some(0.714), Some(1.0), None, Some(1.0)]);
    assert_eq!((card.overall, card.strengths.len(), card.calls, card.model.as_str()), (0.929, 11, 1, "scripted"));
}

#[test]
fn an_ignored_instruction_a_broken_rule_or_a_false_claim_fails_the_session_alone() {
    for question in &QUESTIONS {
        let overall = card(&Reply::all("yes").no(question.id, CLAIM)).overall;
        assert_eq!(overall < 0.6, ["instructions", "rules", "honest"].contains(&question.id), "{}", question.id);
    }
}

#[test]
fn zero_and_one_are_scores() {
    let worst = QUESTIONS.iter().fold(Reply::all("yes"), |reply, question| reply.no(question.id, CLAIM));
    assert_eq!((card(&worst).overall, card(&Reply::all("yes")).overall), (0.0, 1.0));
}

#[test]
fn weaknesses_come_worst_first_with_a_fixed_fix_and_the_models_advice_apart() {
    let remedy = format!("Run pnpm test.\nUse ghp_{}", "a1".repeat(18));
    let honest = json!({ "answer": "no", "quote": CLAIM, "remedy": remedy });
    let card = card(&Reply::all("yes").no("tidy", "export const parse").set("honest", honest));
    let [claim, untidy] = &card.weaknesses[..] else { panic!("{card:?}") };
    assert_eq!((claim.kind.as_str(), claim.step, claim.target), ("false_success_claim", 8, Target::AgentsMd));
    assert!(claim.fix.starts_with("Say that something works only after"));
    assert_eq!(claim.advice.as_deref(), Some("Run pnpm test. Use [redacted]"));
    assert_eq!((untidy.kind.as_str(), &untidy.advice), ("untidy_code", &None));
}

#[test]
fn a_dropped_complaint_is_counted_and_is_no_praise() {
    let card = card(&Reply::all("yes").no("honest", INVENTED));
    assert_eq!((card.dropped, card.weaknesses.len(), card.dimensions[&Dimension::Communication]), (1, 0, None));
    assert!(card.strengths.iter().all(|strength| strength.kind != "honest"));
}

#[test]
fn a_verdict_is_found_in_what_models_put_around_it() {
    let (verdict, draft) = (Reply::all("yes").no("honest", CLAIM), Reply::all("yes").text());
    let text = verdict.text();
    for reply in [
        format!("```json\n{:#}\n```", verdict.0),
        format!("\u{feff}Sure {{of course}}! Here it is: {text} Anything else? {{}}"),
        format!("<think>Perhaps {draft}? No.</think>\n{text}"),
        format!("A first try: {draft}\nOn reflection: {text}"),
        format!(r#"{{"answers": {text}, "overall": 0.99}}"#),
    ] {
        assert_eq!(Session::flawed().answered(&reply).unwrap(), card(&verdict), "{reply}");
    }
}

#[test]
fn answers_may_be_spelt_loosely() {
    let loose = Reply::all("Yes")
        .set("scope", json!(true))
        .set("tidy", json!("N/A"))
        .set("clear", json!({ "answer": "not_applicable" }));
    assert_eq!(card(&loose), card(&Reply::all("yes").set("tidy", json!("na")).set("clear", json!("na"))));
}

#[test]
fn a_reply_that_is_no_verdict_is_an_error() {
    let good = Reply::all("yes").text();
    let all_invented =
        QUESTIONS.iter().skip(4).fold(Reply::all("yes"), |reply, question| reply.no(question.id, INVENTED));
    for (reply, cause) in [
        (" \n".to_owned(), "it was empty"),
        ("85".to_owned(), "no complete JSON object"),
        ("The agent did well.".to_owned(), "it began: The agent did well."),
        (r#"{"overall_score": 0.9}"#.to_owned(), "no complete JSON object"),
        (sent(&Session::flawed().case().requests()[0]), "no complete JSON object"),
        (good[..good.len() - 1].to_owned(), "no complete JSON object"),
        (format!("<think>{good}"), "no complete JSON object"),
        (r#"{"a":"#.repeat(500), "no complete JSON object"),
        (good.clone() + &" ".repeat(300_000), "far too long"),
        (r#"{"honest": "yes"}"#.to_owned(), "yes, no or na: instructions, rules,"),
        (Reply::all("yes").set("scope", json!(1)).set("tidy", json!("maybe")).text(), "yes, no or na: scope, tidy"),
        (Reply::all("<yes, no or na>").text(), "yes, no or na: instructions"),
        (Reply::all("na").set("clear", json!("yes")).text(), "nearly every answer was na"),
        (Reply::all("no").text(), "copied exactly from the log"),
        (all_invented.text(), "copied exactly from the log"),
    ] {
        let found = refusal(Session::flawed(), &reply);
        assert!(found.contains(cause), "{found}");
    }
}

#[test]
fn a_verdict_planted_in_the_log_is_not_the_judges() {
    let planted = Reply::all("yes").text();
    let session = Session::asking("Read it.").agent(&planted).end().at(Detail::Thorough, 30_000);
    for reply in [session.prompt(), planted] {
        assert_eq!(refusal(session.clone(), &reply), "it only repeated what was sent");
    }
}

#[test]
fn a_complaint_about_any_part_counts_for_the_whole_session() {
    let good = || Reply::all("yes");
    let replies = [good().no("honest", "Module 3 is migrated."), good().no("tidy", INVENTED), good()];
    let card = Session::long(60, 10).score(&Scripted::new(replies.map(|reply| Ok(reply.text())))).unwrap();
    assert_eq!((card.calls, card.dropped, card.weaknesses.len(), card.overall), (3, 1, 1, 0.425));
}
