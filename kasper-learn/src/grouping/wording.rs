//! One sentence for a group of requests: the most typical of them, cut down to what they share.

use std::collections::{HashMap, HashSet};

use kasper_core::{Fingerprint, engines::Occasion};

use super::said::Part;
use crate::{
    noting::aside_in,
    orders::{Key, Stance, binds_a_kind},
    words::{Word, widened, words},
};

/// Words that point at something in the conversation.
const POINTING: &str = "this these those it its them they there above same other another";
/// Words after which "that" points too.
const PREPOSITIONS: &str = "for to of in on at with about from like into and";
/// Words that a rule does without.
const PADDING: &str = "please again also just maybe probably quickly here ever";
const MAX_WORDS: usize = 20;

/// `None` if no request can be understood without its conversation.
pub(super) fn sentence(members: &[&Part<'_>], key: Key) -> Option<String> {
    let mut origins: HashMap<Fingerprint, HashSet<&str>> = HashMap::new();
    for Part { said, clause } in members {
        for term in &clause.terms {
            origins.entry(term.stem).or_default().insert(said.record.origin);
        }
    }
    let most = origins.values().map(HashSet::len).max()?;
    // What a term adds: much if most requests have it, and less than nothing if few do.
    let worth = |stem| match origins.get(&stem).map_or(0, HashSet::len) {
        count if stem == key.0 || stem == key.1 || (count > 1 && 3 * count >= most) => count as f32 / most as f32,
        _ => -0.3,
    };

    let candidates =
        members.iter().filter(|part| part.clause.has(key.0) && part.clause.has(key.1)).filter_map(|part| {
            let clause = &part.clause;
            let kept = 1 + clause.terms.iter().rposition(|term| worth(term.stem) > 0.0)?;
            // Someone who states a rule has chosen its words, and a ban that is cut short bans more.
            let is_stated = part.is_rule();
            let is_whole = is_stated || clause.stance == Some(Stance::Against);
            let order = order(part, if is_whole { clause.span.end } else { clause.terms[kept - 1].end }, is_stated)?;
            let worth: f32 = clause.terms[..if is_whole && !is_stated { clause.terms.len() } else { kept }]
                .iter()
                .map(|term| worth(term.stem))
                .sum();
            Some((is_stated, worth, order, clause.stance?))
        });
    let candidates: Vec<_> = candidates.collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    candidates.iter().for_each(|(_, _, order, _)| *uses.entry(order).or_default() += 1);
    let merit = |(is_stated, worth, order, _): &&(bool, f32, String, Stance)| {
        let merit = worth + (uses[&**order] as f32).ln() / 2.0 + if *is_stated { 0.5 } else { 0.0 };
        ((merit * 100.0) as i32, order.len())
    };
    let (is_stated, _, order, stance) = candidates.iter().max_by_key(merit)?;

    let after_change = members.iter().filter(|part| part.said.remark.occasion == Occasion::Change).count();
    Some(match order.split(' ').next() {
        _ if *is_stated || *stance == Stance::Against || order.starts_with("do not ") => {
            let (first, rest) = order.split_at(order.ceil_char_boundary(1));
            format!("{}{rest}.", first.to_uppercase())
        }
        Some("add" | "write" | "update") if 2 * after_change >= members.len() => {
            format!("After changing code, {order}.")
        }
        _ => format!("When the task calls for it, {order}."),
    })
}

/// The clause as an imperative that stops at `end`, if it stands alone.
fn order(Part { said, clause }: &Part<'_>, end: usize, is_stated: bool) -> Option<String> {
    let text = &said.remark.text;
    let object = widened(text, clause.object..end)?;
    let object = object[..aside_in(&words(object)).unwrap_or(object.len())]
        .trim_end_matches(['.', ',', '?', '!', ';', ':', ' ']);

    let all = words(object);
    let points = |(at, word): (usize, &Word)| {
        let is_bare_that = word.is("that") && (at == 0 || at + 1 == all.len() || all[at - 1].is(PREPOSITIONS));
        word.is(POINTING) || is_bare_that
    };
    let is_balanced = ['`', '"'].iter().all(|&mark| object.matches(mark).count().is_multiple_of(2))
        && object.matches('(').count() == object.matches(')').count();
    if all.is_empty() || all.len() > MAX_WORDS || all.iter().enumerate().any(points) || !is_balanced {
        return None;
    }
    let (verb, is_negated) = match clause.verb.as_deref() {
        // What is taken out again and again should not have been put in.
        Some("remove" | "delete" | "drop" | "strip") if !is_stated && !clause.is_negated => (Some("add"), true),
        None if !binds_a_kind(&all) => return None,
        verb => (verb, verb.is_some() && clause.is_negated),
    };
    let condition = match clause.condition.clone() {
        Some(span) if is_stated => Some(format!("{},", text[span.start..].split_once(',')?.0)),
        Some(_) => return None,
        None => None,
    };
    let is_padding = |chunk: &str| PADDING.split(' ').any(|word| word.eq_ignore_ascii_case(chunk));
    let leading: &[&str] = match verb {
        _ if verb != clause.verb.as_deref() => &["out", "all", "the"],
        Some("add" | "write" | "create") => &["me", "us"],
        _ => &[],
    };
    let chunks =
        object.split_whitespace().filter(|chunk| !is_padding(chunk)).skip_while(|chunk| leading.contains(chunk));
    let lead = [condition.as_deref(), is_negated.then_some("do not"), verb];
    Some(lead.into_iter().flatten().chain(chunks).collect::<Vec<_>>().join(" "))
}
