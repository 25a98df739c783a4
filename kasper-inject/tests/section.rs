//! Edits keep every byte that is not Kasper's own.
#![cfg(test)]

use kasper_core::{
    Timestamp,
    engines::{Entry, InjectError, Injector},
};
use kasper_inject::SectionInjector;
use proptest::{prelude::*, test_runner::RngSeed};

fn entry(number: i64) -> Entry {
    Entry { stamp: Timestamp::from_millis(number), text: format!("Rule ${number} 規則.") }
}

fn add(text: &str, number: i64) -> String {
    SectionInjector.add(text, &entry(number)).unwrap().unwrap().apply(text).unwrap()
}

fn remove(text: &str, number: i64) -> String {
    SectionInjector.remove(text, entry(number).stamp).unwrap().unwrap().apply(text).unwrap()
}

#[test]
fn entries_share_one_heading_and_stay_above_later_sections() {
    let text = add(&format!("{}\n# Later\n", add("# Shop\n", 1)), 2);
    let expected = "# Shop\n\n## Kasper Inferred Instructions\n<!-- kasper: 1970-01-01T00:00:00.001Z -->\nRule $1 規則.\n\n\
                    <!-- kasper: 1970-01-01T00:00:00.002Z -->\nRule $2 規則.\n\n# Later\n";
    assert_eq!(text, expected);
    assert_eq!(SectionInjector.entries(&text), [(entry(1), 5), (entry(2), 8)]);
}

#[test]
fn a_section_in_a_code_fence_is_not_ours() {
    let example = format!("```\n{}```\n", add("", 1));
    assert_eq!(SectionInjector.entries(&add(&example, 1)), [(entry(1), 9)]);
}

#[test]
fn a_line_that_the_person_added_under_an_entry_survives() {
    assert_eq!(remove(&format!("{}- mine\n", add("- old\n", 1)), 1), "- old\n- mine\n");
}

#[test]
fn a_file_that_would_swallow_the_entry_is_refused() {
    assert_eq!(SectionInjector.add("```sh\nmake\n", &entry(1)), Err(InjectError::Unclosed));
    assert_eq!(
        SectionInjector.add("a\n<<<<<<< ours\n=======\n>>>>>>> theirs\n", &entry(1)),
        Err(InjectError::Conflict(2))
    );
    assert_eq!(SectionInjector.add("", &Entry { text: "a\n# b".into(), ..entry(1) }), Err(InjectError::NotOneLine));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn injection_settles_and_undoes_exactly_in_any_order(
        before in "\u{feff}?((# A|## Kasper Inferred Instructions|text é|- item|> quote|```\ncode\n```|---| |)\n){0,8}(end)?",
        crlf: bool,
        order in Just(vec![1, 2, 3]).prop_shuffle(),
    ) {
        let before = if crlf { before.replace('\n', "\r\n") } else { before };
        let after = (1..=3).fold(before.clone(), |text, number| add(&text, number));

        prop_assert_eq!(SectionInjector.add(&after, &entry(2)), Ok(None), "a second run must change nothing");
        prop_assert!(!before.contains('\r') || !after.replace("\r\n", "").contains('\n'), "line ends must not mix");
        prop_assert_eq!(order.into_iter().fold(after, |text, number| remove(&text, number)), before);
    }
}
