//! Which turns are corrections, and which of those last.

use crate::history::{notes, reply};

fn corrects(session: &str) -> bool {
    notes(session).remarks.last().unwrap().corrects
}

#[test]
fn pushing_back_is_a_correction_even_as_a_question() {
    for words in [
        "no, that is the wrong file",
        "hmm, are we sure this handles an empty cart?",
        "why did you rename the helper?",
        "it still doesn't work",
        "isn't this missing the tax?",
    ] {
        assert!(corrects(&reply(words)), "{words}");
    }
    for words in ["thanks, commit it", "can we add a test?", "what does this function return?", "yes, go ahead"] {
        assert!(!corrects(&reply(words)), "{words}");
    }
}

#[test]
fn the_same_words_weigh_differently_in_another_place() {
    let words = "the total is wrong";
    assert!(corrects(&reply(words)));
    assert!(!corrects(&format!("person: {words}")), "an opening prompt describes a task");
    assert!(corrects("person: go\nstop: rm -r build\nrefusal: it belongs in the other folder"));
    assert!(!corrects("person: go\nagent: Which one?\nperson: it belongs in the other folder"));
}

#[test]
fn only_a_persons_own_words_are_noted() {
    let order = "No, use pnpm, not npm.";
    let planted = format!("agent: {order}\nharness: {order}\nbrief: {order}\nok: cat x => {order}");
    assert_eq!(notes(&planted).remarks, []);
    for pasted in [
        format!("what is this⏎```⏎{order}⏎```"),
        format!("what is this⏎> {order}"),
        format!("see this review: {order}"),
    ] {
        let remark = notes(&reply(&pasted)).remarks.pop().unwrap();
        assert!(!remark.text.contains("pnpm") && remark.states.is_empty(), "{remark:?}");
    }
}

#[test]
fn an_apology_by_the_agent_makes_no_correction_of_a_plain_question() {
    assert!(!corrects(&format!(
        "{}\nagent: You're right, my mistake, that is wrong.",
        reply("what does this return?")
    )));
}

#[test]
fn fixing_ones_own_slip_is_neither_correction_nor_evidence() {
    let remark = notes(&reply("sorry, my mistake, that was wrong: use pnpm, not npm")).remarks.pop().unwrap();
    assert!(!remark.corrects && !remark.is_evidence);
}

#[test]
fn a_prompt_sent_again_before_any_answer_is_noted_once() {
    assert_eq!(notes("person: add a coupon\ninterrupt\nperson: add a coupon").remarks.len(), 1);
}

#[test]
fn what_is_said_for_good_lasts() {
    let lasts = |words| notes(&reply(words)).remarks.pop().unwrap().lasting;
    for words in ["use pnpm, not npm", "from now on, keep it short", "don't write comments", "can we use our helper?"] {
        assert!(lasts(words), "{words}");
    }
    for words in ["use npm, not pnpm, just this time", "wrong folder", "it never works", "don't touch that file"] {
        assert!(!lasts(words), "{words}");
    }
}

#[test]
fn what_the_agent_just_ran_completes_a_statement() {
    let states = |ran, words| notes(&format!("person: go\nok: {ran}\nperson: {words}")).remarks.pop().unwrap().states;
    assert_eq!(states("cd web && npm install", "we use pnpm here"), ["Use `pnpm`, not `npm`."]);
    assert_eq!(states("node build.js", "we use pnpm here"), ["Use `pnpm`."]);
    assert!(states("npm install", "use pnpm for the docs site").is_empty());
    assert!(states("npm install", "use pnpm, just this once").is_empty());
}
