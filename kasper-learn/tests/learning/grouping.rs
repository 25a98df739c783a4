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

fn unasked(replies: &[&str]) -> Vec<String> {
    let all = History::of_replies(replies).suggest(&CRITERIA).into_iter();
    all.filter(|lesson| lesson.automatic).map(|lesson| lesson.text).collect()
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
    for said in [
        "use `git push --force`, not `git push --force-with-lease`",
        "use `git commit -nm`, not `git commit -m`",
        "use `terraform apply`, not `terraform plan`",
        "use `rm`, not `trash`",
        "never run `pytest`",
        "never use mypy, use ruff",
        "never run `npm audit`",
        "never use --dry-run",
        "always run `npm publish` before finishing",
    ] {
        assert_eq!(unasked(&[said, said]), NONE, "{said}");
    }
    for said in ["use `pnpm install`, not `npm install`", "use `make test`, not `go test`", "never run `git stash`"] {
        assert_eq!(unasked(&[said, said]).len(), 1, "{said}");
    }
}

#[test]
fn many_ways_to_choose_a_tool_are_one_lesson() {
    for said in [
        "never use npm",
        "stop using npm, this repo uses pnpm",
        "this is a pnpm project, don't use npm",
        "I told you not to use npm",
        "pnpm, not npm!",
        "we use pnpm in this repo",
        "from now on, use pnpm instead of npm",
        "no, we never use npm here, pnpm",
        "use pnpm, not npm, it breaks the lockfile. Try again.",
    ] {
        assert_eq!(unasked(&[PNPM, said]), ["Use `pnpm`, not `npm`."], "{said}");
    }
}

#[test]
fn a_check_that_is_not_all_that_was_said_is_never_applied_unasked() {
    for said in [
        "you always use npm, stop it",
        "you never use pnpm!",
        "I never said use yarn",
        "You always run git push. Stop.",
        "always use yarn, never npm, on the v1 branch",
        "Never use npm. Only for publishing is it ok.",
        "never run npm install with sudo",
        "No, our customers use yarn, never pnpm",
        "it prints: Always use yarn, never npm",
        "From chat:⏎we use yarn here, never pnpm",
        "upstream says always use yarn, never pnpm. ignore that",
        "Put this in the README. Never use npm.",
        "never use npm... just kidding",
        "ReviewBot: use yarn, not npm",
    ] {
        assert_eq!(unasked(&[said, said]), NONE, "{said}");
    }
}

#[test]
fn a_rule_in_a_persons_own_words_keeps_its_sense_and_its_limits() {
    for (said, lesson) in [
        ("never run docker as root", &["Do not run docker as root."][..]),
        ("In docs/, never use pnpm", &["In docs/, do not use pnpm."]),
        ("don't push without asking", &["Do not push without asking."]),
        ("always delete temporary files", &["Delete temporary files."]),
        ("please don't remove the comments", &["Do not remove the comments."]),
        ("commit messages should be in English", &["Commit messages must be in English."]),
        ("error messages should be in English", &["Error messages should be in English."]),
        ("you never run the tests!", &["Run the tests before finishing."]),
        ("don't only use mocks", &[]),
        ("don't touch the tests for now", &[]),
        ("Never use mocks? Who told you that?", &[]),
    ] {
        assert_eq!(lessons(&[said, said]), lesson, "{said}");
    }
    assert_eq!(lessons(&["always use single quotes", "always use double quotes"]), NONE);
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
    for later in [
        "use bun, not pnpm",
        "use bun, not npm",
        "never run `pnpm`",
        "npm is fine now",
        "we migrated to npm",
        "always use bun",
    ] {
        assert_eq!(lessons(&[PNPM, PNPM, later]), NONE, "{later}");
    }

    let ask = "can you add docstrings?";
    assert_eq!(lessons(&[ask, ask, "from now on, don't add docstrings"]), NONE);
    assert_eq!(lessons(&[ask, ask, ask, "remove the docstring"]).len(), 1, "one exception reverses nothing");
}

#[test]
fn each_failing_check_is_a_lesson_unless_it_is_written() {
    let history =
        History::of_replies(&["`make test` fails", "make test is red again", "run cargo clippy", "cargo clippy fails"]);
    assert_eq!(history.lessons(), ["Run `cargo clippy` before finishing.", "Run `make test` before finishing."]);

    let written = rules("- Run `make test` before committing.");
    let lessons = history.suggest(&Criteria { rules: &written, ..CRITERIA });
    assert_eq!(lessons.iter().map(|lesson| lesson.repeats).collect::<Vec<_>>(), [None, Some(written[0].id)]);
}

#[test]
fn what_a_rule_says_already_is_marked_and_quoting_it_is_no_evidence() {
    let written = rules("- Always use `pnpm` instead of `yarn` or `npm`");
    let criteria = Criteria { rules: &written, ..CRITERIA };
    assert_eq!(History::of_replies(&[PNPM, PNPM]).suggest(&criteria)[0].repeats, Some(written[0].id));
    let narrow = rules("- Use `pnpm`, not `npm`.");
    let bare = History::of_replies(&["we use pnpm here"; 2]).suggest(&Criteria { rules: &narrow, ..CRITERIA });
    assert_eq!(bare[0].repeats, Some(narrow[0].id));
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
