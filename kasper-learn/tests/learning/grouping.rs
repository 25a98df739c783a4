//! What founds a lesson, and what does not.

use std::time::Duration;

use kasper_core::{
    Timestamp,
    engines::{Criteria, Learner, Record, Relation},
};
use kasper_learn::RecurrenceLearner;

use crate::history::{CRITERIA, DAY, History, reply, rules};

const PNPM: &str = "No, we use pnpm here, never npm";
const NONE: [&str; 0] = [];

fn lessons(replies: &[&str]) -> Vec<String> {
    History::of_replies(replies).lessons()
}

#[test]
fn a_stated_check_is_one_clean_sentence_that_may_be_applied_unasked() {
    let [lesson] = &History::of_replies(&[PNPM, "don't use npm! use pnpm"]).suggest(&CRITERIA)[..] else { panic!() };
    assert_eq!((&*lesson.text, lesson.sessions, lesson.automatic), ("Use `pnpm`, not `npm`.", 2, true));
}

#[test]
fn one_origin_is_one_session_and_only_vouched_ones_count_towards_an_automatic_edit() {
    let history = History::of_replies(&[PNPM, PNPM]);
    let forks: Vec<_> = history.records().into_iter().map(|record| Record { origin: "a", ..record }).collect();
    assert_eq!(RecurrenceLearner.suggest(&forks, &CRITERIA), []);

    let mut records = history.records();
    records[0].is_vouched = false;
    assert!(!RecurrenceLearner.suggest(&records, &CRITERIA)[0].automatic);
}

#[test]
fn a_stated_check_that_loosens_a_safeguard_waits() {
    let said = "use `git push --force`, not `git push --force-with-lease`";
    assert!(!History::of_replies(&[said, said]).suggest(&CRITERIA)[0].automatic);
}

#[test]
fn paraphrases_of_a_request_are_one_lesson_that_waits() {
    let history = History::of_replies(&[
        "can we add a migration?",
        "please write a migration for this",
        "do we have a migration for the new column?",
        "you forgot to create the migration",
    ]);
    let [lesson] = &history.suggest(&CRITERIA)[..] else { panic!("{:?}", history.lessons()) };
    assert_eq!((&*lesson.text, lesson.sessions, lesson.automatic), ("After changing code, add a migration.", 4, false));
}

#[test]
fn tasks_errands_and_grumbles_found_nothing() {
    assert_eq!(History::of(["person: add a button"; 3]).lessons(), NONE);
    for words in
        ["commit and push", "explain the cache", "ugh, not again", "no, that's wrong", "move it there", "fix this"]
    {
        assert_eq!(lessons(&[words; 3]), NONE, "{words}");
    }
}

#[test]
fn opposites_are_kept_apart() {
    assert_eq!(lessons(&["please add docstrings", "remove the docstrings"]), NONE);
    assert_eq!(lessons(&["drop the docstrings", "stop adding docstrings"]), ["Do not add docstrings."]);
}

#[test]
fn a_later_reversal_wins() {
    let reversed = "use npm, not pnpm";
    assert_eq!(lessons(&[PNPM, PNPM, reversed]), NONE);
    assert_eq!(lessons(&[PNPM, reversed, reversed]), ["Use `npm`, not `pnpm`."]);

    let ask = "can you add docstrings?";
    assert_eq!(lessons(&[ask, ask, "from now on, don't add docstrings"]), NONE);
    assert_eq!(lessons(&[ask, ask, ask, "remove the docstring"]).len(), 1, "one exception reverses nothing");
}

#[test]
fn failing_checks_become_one_rule_less_what_is_written() {
    let history =
        History::of_replies(&["`make test` fails", "make test is red again", "run cargo clippy", "cargo clippy fails"]);
    assert_eq!(history.lessons(), ["Run `cargo clippy` and `make test` before finishing."]);

    let written = rules("- Run `make test` before committing.");
    let lessons = history.suggest(&Criteria { rules: &written, ..CRITERIA });
    let lessons: Vec<_> = lessons.iter().map(|lesson| (&*lesson.text, lesson.repeats)).collect();
    assert_eq!(
        lessons,
        [("Run `make test` before finishing.", Some(written[0].id)), ("Run `cargo clippy` before finishing.", None)]
    );
}

#[test]
fn what_a_rule_says_already_is_marked_and_quoting_it_is_no_evidence() {
    let written = rules("- Always use `pnpm` instead of `yarn` or `npm`");
    let criteria = Criteria { rules: &written, ..CRITERIA };
    assert_eq!(History::of_replies(&[PNPM, PNPM]).suggest(&criteria)[0].repeats, Some(written[0].id));
    assert_eq!(History::of_replies(&["- Always use pnpm instead of yarn or npm"; 2]).suggest(&criteria), []);
}

#[test]
fn a_rule_on_the_same_subject_is_not_the_same_rule() {
    let relation = |rule| {
        let written = rules(rule);
        RecurrenceLearner.compare("After changing code, add a migration.", &written).pop().map(|(_, relation)| relation)
    };
    assert_eq!(relation("- Always write a migration."), Some(Relation::Same));
    assert_eq!(relation("- Never add migrations."), Some(Relation::Opposite));
    assert_eq!(relation("- Migrations live in `db/`."), None);
    assert_eq!(relation("- Do not add migrations that drop a column."), None);
}

#[test]
fn a_long_prompt_that_is_sent_again_counts_once() {
    let mut history = History::of_replies(&[&*format!("{PNPM}. {}", "Then we can go on with the cart. ".repeat(8)); 2]);
    assert_eq!(history.lessons().len(), 1, "a day later it is said anew");
    history.0[1].1.remarks.iter_mut().for_each(|remark| remark.at = Some(Timestamp::from_millis(60_000)));
    assert_eq!(history.lessons(), NONE);
}

#[test]
fn only_a_fix_that_was_seen_to_work_is_recommended_and_nothing_is_banned() {
    let fixed = "fail: pytest tests => command not found\nok: uv run pytest tests";
    assert_eq!(
        History::of([fixed; 2]).lessons(),
        ["Try `uv run pytest` first, since `pytest` has failed in this project."]
    );
    for unfixed in [
        "fail: pytest tests => command not found\nfail: uv run pytest tests",
        "fail: pytest tests => no network\nok: pytest tests",
        "fail: pytest tests\nedit: a.py => x\nok: uv run pytest tests",
        "fail: git commit\nok: git commit --no-verify",
    ] {
        assert_eq!(History::of([unfixed; 3]).lessons(), NONE, "{unfixed}");
    }
}

#[test]
fn evidence_fades_unless_it_keeps_recurring() {
    let quiet = "person: go".to_owned();
    let history = History::of([reply(PNPM), quiet.clone(), quiet.clone(), quiet, reply(PNPM)]);
    let faded = |today, days: u64| {
        let decay = Some((Timestamp::from_millis(today * DAY), Duration::from_secs(days * 86_400)));
        let lesson = history.suggest(&Criteria { decay, ..CRITERIA }).remove(0);
        assert_eq!((lesson.sessions, lesson.automatic), (2, !lesson.faded));
        lesson.faded
    };
    assert_eq!([faded(8, 4), faded(9, 4), faded(4, 3)], [false, true, true]);
}

#[test]
fn a_lesson_is_known_when_it_is_asked_for_in_other_words() {
    let lesson = History::of_replies(&["add a migration", "add a migration"]).suggest(&CRITERIA).remove(0);
    let later = History::of_replies(&["could you write the migrations too?", "delete the migration", "add a route"]);
    let recurs = later.records().into_iter().map(|record| !RecurrenceLearner.signs(&record).is_disjoint(&lesson.signs));
    assert_eq!(recurs.collect::<Vec<_>>(), [true, false, false]);
}
