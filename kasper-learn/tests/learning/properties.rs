//! What holds whatever people type.

use kasper_core::engines::Learner;
use kasper_learn::RecurrenceLearner;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::history::{CRITERIA, History, rules};

fn typed() -> impl Strategy<Value = String> {
    let word = "can we|don't|always|no|not|add|use|remove|make sure|check|run|fails|and|first|the|it|pnpm|npm|`make test`|\
                docstrings|from now on|avoid|do we have|,|\\?|⏎|:|\"|é|İ|測試|\\PC{1,3}";
    let words = prop::collection::vec(prop::string::string_regex(word).unwrap(), 1..9);
    (words, prop::sample::select(vec![" ", " ", " ", ""])).prop_map(|(words, gap)| words.join(gap))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 600, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_lesson_needs_two_sessions_and_does_not_depend_on_their_order(one in typed(), other in typed()) {
        prop_assert_eq!(History::of_replies(&[&format!("{one}\nagent: Ok.\nperson: {one}")]).suggest(&CRITERIA), []);

        let history = History::of_replies(&[&one, &other, &one, &other]);
        let (lessons, mut records) = (history.suggest(&CRITERIA), history.records());
        records.reverse();
        prop_assert_eq!(&RecurrenceLearner.suggest(&records, &CRITERIA), &lessons);
        for lesson in lessons {
            prop_assert!(lesson.sessions >= 2 && !lesson.text.contains('\n'));
            prop_assert!(records.iter().any(|record| !RecurrenceLearner.signs(record).is_disjoint(&lesson.signs)));
        }
    }

    #[test]
    fn strictness_only_ever_refuses_more(text in typed()) {
        RecurrenceLearner.compare(&text, &rules(&text));
        prop_assert!(RecurrenceLearner.vet(&text, false).is_ok() || RecurrenceLearner.vet(&text, true).is_err());
    }
}
