//! The checks that a remark states for good. A check is rendered from a few of its words, so the rest must change nothing.

use std::{collections::HashSet, sync::LazyLock};

use kasper_core::engines::Validator;
use kasper_validate::{ProseValidator, grammar::Substitution};

use super::standing::{is_for_one_case, is_standing, point};
use crate::{
    choice::substitutes,
    orders::stem,
    words::{Pause, Word, sentences, spanned},
};

/// Words that put a limit on what another sentence says, or make it someone else's.
const LIMITING: &str = "only except unless applies apply until if when put write copy paste line sentence";
const NEGATING: &str = "not never stop avoid quit instead rather over";
const ALLOWING: &str = "fine ok okay allowed can may forget moved migrated switched always";

/// What a remark states.
#[derive(Default)]
pub(super) struct Stated {
    /// Each check, as a sentence.
    pub checks: Vec<String>,
    /// Whether nothing else in the remark could limit them.
    pub is_plain: bool,
}

impl Stated {
    /// `ran` are the tools that the agent has just used.
    pub fn of(text: &str, words: &[Word], ran: &[String]) -> Self {
        let from_the_point =
            point(words).first().map_or("", |first| &text[text[..first.span.start].trim_end_matches('`').len()..]);
        // A swap may span sentences, come in another language, or name any command.
        let checks: Vec<_> = match Substitution::parse(from_the_point) {
            Some(said) if said.unconditional && !complains(words) => {
                let Substitution { wanted, avoided } = said.substitution;
                let one = |avoided| Substitution { wanted: wanted.clone(), avoided: vec![avoided] }.to_string();
                avoided.into_iter().map(one).collect()
            }
            Some(_) => Vec::new(),
            None => {
                let stated = |own| tools_chosen(own, ran).unwrap_or_else(|| Vec::from_iter(check_in(text, own)));
                sentences(words).flat_map(stated).collect()
            }
        };
        let all = checks.join(" ");
        let is_beside_the_point = |sentence: &[Word]| {
            let may_limit = |word: &Word| {
                word.is(LIMITING) || word.pause == Pause::Question || all.contains(&format!("`{}`", word.plain))
            };
            !sentence.iter().any(may_limit) && !is_standing(sentence)
        };
        let is_harmless = |sentence| is_accounted_for(sentence, &all) || is_beside_the_point(sentence);
        let is_plain = !checks.is_empty()
            && !is_for_one_case(words)
            && sentences(words).all(is_harmless)
            && sentences(words).any(|own| is_accounted_for(own, &all) && !own.iter().all(is_framing));
        Self { checks, is_plain }
    }
}

/// Whether `text` lifts a ban on `command` for good, as "npm is fine now" does.
pub(crate) fn allows(text: &str, command: &str) -> bool {
    let name = command.rsplit([' ', '-']).next().unwrap_or(command);
    let lifts = |sentence: &[Word]| {
        let has = |list| sentence.iter().any(|word| word.is(list));
        has(name)
            && has(ALLOWING)
            && !has(NEGATING)
            && !complains(sentence)
            && !is_for_one_case(sentence)
            && sentence.last().is_some_and(|last| last.pause != Pause::Question)
    };
    text.contains(name) && sentences(&crate::words::words(text)).any(lifts)
}

/// A sentence of nothing but framing words and such tools: "pnpm, not npm!", "stop using npm", "we use pnpm here".
fn tools_chosen(sentence: &[Word], ran: &[String]) -> Option<Vec<String>> {
    let set = sentence.iter().find_map(|word| substitutes(&word.plain))?;
    let is_asked = sentence.last()?.pause != Pause::Question || point(sentence).first()?.is("can could");
    // "Npm is …", "I never said …".
    let is_no_order = |two: &[Word]| {
        two[0].pause == Pause::None
            && ((two[0].is(set) && two[1].is("is")) || (two[0].is(NEGATING) && two[1].is("said say told")))
    };
    if !is_asked || complains(sentence) || sentence.windows(2).any(is_no_order) || !is_accounted_for(sentence, set) {
        return None;
    }
    let (mut wanted, mut avoided) = (Vec::new(), Vec::new());
    for clause in without_reason(sentence, set).split_inclusive(|word| word.pause > Pause::None) {
        for (at, tool) in clause.iter().enumerate().filter(|(_, word)| word.is(set)) {
            let since = clause[..at].iter().rposition(|word| word.is("but")).unwrap_or(0);
            let is_ordered_anew =
                at > 1 && clause[at - 1].is("use") && clause[since..at].iter().any(|word| word.is(set));
            let negations = clause[since..at].iter().filter(|word| word.is(NEGATING) && !word.is("rather")).count();
            let is_negated = negations % 2 == 1 || clause[..at].last().is_some_and(|last| last.is("no than"));
            if is_negated && !is_ordered_anew { &mut avoided } else { &mut wanted }.push(&*tool.plain);
        }
    }
    wanted.dedup();
    if avoided.is_empty() && sentence.iter().any(|word| word.is("use uses using on")) {
        avoided.extend(ran.iter().map(String::as_str).filter(|used| substitutes(used) == Some(set)));
    }
    let checks = match wanted[..] {
        [] if !sentence.iter().any(|word| word.is("run running")) => {
            avoided.iter().map(|tool| format!("Never run `{tool}`.")).collect()
        }
        [wanted] if avoided.is_empty() && is_standing(sentence) => vec![format!("Use `{wanted}`.")],
        [wanted] if !avoided.contains(&wanted) => {
            avoided.iter().map(|tool| format!("Use `{wanted}`, not `{tool}`.")).collect()
        }
        _ => Vec::new(),
    };
    Some(checks).filter(|checks| !checks.is_empty())
}

fn check_in(text: &str, sentence: &[Word]) -> Option<String> {
    let is_order = is_standing(sentence) && !complains(sentence);
    let check = is_order.then(|| ProseValidator::default().check(spanned(text, point(sentence))))??.sentence;
    let is_invented_list =
        check.contains("` or `") && check.starts_with("Never") && !sentence.iter().any(|word| word.is("or nor and"));
    (is_accounted_for(sentence, &check) && !is_invented_list && !check.contains(" `-")).then_some(check)
}

/// "You always use npm" says what the agent does, and means the reverse.
fn complains(words: &[Word]) -> bool {
    let describes = |two: &[Word]| two[0].is("you") && two[1].is("always never keep kept used ran did are still just");
    words
        .windows(2)
        .enumerate()
        .any(|(at, two)| describes(two) && !words.get(at + 2).is_some_and(|next| next.is("need have")))
}

/// Whether every word of `sentence`, up to any reason that it gives, is in `check` or only frames it.
fn is_accounted_for(sentence: &[Word], check: &str) -> bool {
    let rendered: Vec<_> = crate::words::words(check).iter().map(|word| stem(&word.plain)).collect();
    without_reason(sentence, check).iter().all(|word| is_framing(word) || rendered.contains(&stem(&word.plain)))
}

/// Up to "because …", or ", it breaks …", or ", npm breaks …".
fn without_reason<'a>(sentence: &'a [Word], check: &str) -> &'a [Word] {
    let is_named = |word: &Word| substitutes(&word.plain).is_some() && check.contains(&*word.plain);
    let begins_reason = |&at: &usize| {
        let explains = sentence
            .get(at + 1)
            .is_some_and(|next| next.is("will would") || (next.plain.ends_with('s') && !is_framing(next)));
        let is_subject = sentence[at].is("it they") || (is_named(&sentence[at]) && explains);
        sentence[at].is("because") || (sentence[at - 1].pause == Pause::Comma && is_subject)
    };
    let reason =
        (2..sentence.len()).find(begins_reason).filter(|&at| !sentence[at..].iter().any(|word| word.is(LIMITING)));
    &sentence[..reason.unwrap_or(sentence.len())]
}

fn is_framing(word: &Word) -> bool {
    static FRAMING: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        "no nope not never always ever only please ok okay yes and or nor but so also again ugh hmm hey oh well just wait \
         we you i our us let can could should must do is are am be have need want prefer stop avoid quit use uses using \
         run running instead rather than over of to a an the this that it in on here now from going forward future \
         next time times repo repository project codebase remember told said say like how many rule note reminder thanks \
         moved switched migrated sure make damn fucking dude seriously"
            .split_whitespace()
            .collect()
    });
    FRAMING.contains(&*word.plain)
}
