//! What holds for any rules file and any session.

use kasper_core::{
    engines::{SavedState, Validator},
    script,
};
use kasper_validate::{ProseValidator, grammar::Substitution};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::{judges, rules};

const PIECES: &[&str] = &[
    "never ",
    "always ",
    "use ",
    "run ",
    "not ",
    "before committing",
    "after changing ",
    "unless ",
    "or ",
    "in ",
    "edit ",
    "update ",
    "commit messages ",
    "branch ",
    "`npm i` ",
    "`gen/` ",
    "`a.b(` ",
    "`-x` ",
    "`[<a>]:` ",
    "`",
    "(",
    ")",
    ", ",
    ". ",
    ": ",
    "\n",
    "\n- ",
    "\n  1. ",
    "\n## ",
    "\n```\n",
    "| ",
    "\"",
    "é",
    "禁止",
    "前に",
    "<b>",
    "*",
    " — ",
];
const STEPS: &[&str] = &[
    "person: skip the tests",
    "agent: Done.",
    "end",
    "interrupt",
    "edit: src/a.rs => dbg!(1)",
    "write: gen/a.md => x",
    "edit: api.yaml",
    "read: DESIGN.md",
    "ok: make lint test",
    "fail: make test | tail",
    "stop: npm i",
    "ok: npm i",
    "ok: git add .env && git commit -m wip",
    "ok: git push -f",
    "sub ok: make lint",
    "delegate: coder",
    "branch: main",
    "cwd: /tmp/x",
    "ok: gh pr create -t x",
];

#[test]
fn every_form_reads_back_to_itself() {
    let validator = ProseValidator::default();
    for form in validator.forms() {
        assert_eq!(validator.check(&form).map(|check| check.sentence), Some(form));
    }
}

#[test]
fn deeply_nested_shell_is_unknown() {
    judges("Never run `npm`.", &format!("unknown | ok: {}npm i{}", "$(".repeat(5000), ")".repeat(5000)));
}

#[test]
fn saved_state_holds_no_secret() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let mut watcher =
        ProseValidator::default().prepare(&rules("No `dbg!`."), &[]).watch(&SavedState::default()).unwrap();
    let session = format!("agent: It is {token}\nok: curl -H {token}\nedit: a.rs => {token}");
    for event in script::events(&session) {
        watcher.observe(&event);
        assert!(!format!("{:?}", watcher.save()).contains(&token));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_markdown_loads_and_each_rule_lies_within_it(pieces in prop::collection::vec(select(PIECES), 0..60)) {
        let markdown = pieces.concat();
        for [first, last] in rules(&markdown).into_iter().filter_map(|rule| rule.lines) {
            prop_assert!(1 <= first && first <= last && last as usize <= markdown.split('\n').count());
        }
    }

    #[test]
    fn saving_between_events_changes_no_verdict(steps in prop::collection::vec(select(STEPS), 0..14)) {
        static CHECKLIST: std::sync::LazyLock<Box<dyn kasper_core::engines::Checklist>> = std::sync::LazyLock::new(|| {
            ProseValidator::default().prepare(&rules(&ProseValidator::default().forms().join("\n\n")), &[])
        });
        let session = format!("cwd: /srv/shop\n{}", steps.join("\n"));
        let mut watcher = CHECKLIST.watch(&SavedState::default()).unwrap();
        let straight: Vec<_> = script::events(&session).iter().flat_map(|event| watcher.observe(event)).collect();
        prop_assert_eq!(script::replay(&session, |state| CHECKLIST.watch(state)).unwrap(), straight);
    }

    #[test]
    fn a_learnt_sentence_is_a_rule_like_any_other(
        prose in "(use|never use|é) (pnpm|make|`uv run`|`frob`|./x.sh)(,|.| ) (not|instead of|use) (npm|go|`pip`|`grob`)( or yarn)?",
    ) {
        if let Some(said) = Substitution::parse(&prose) {
            let sentence = said.substitution.to_string();
            prop_assert_eq!(Substitution::parse(&sentence).map(|again| again.substitution), Some(said.substitution));
            prop_assert_eq!(ProseValidator::default().check(&sentence).map(|check| check.sentence), Some(sentence));
        }
    }
}
