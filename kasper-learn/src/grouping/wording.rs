//! One sentence for a group of requests: the most typical of them, cut down to what they share.

use std::collections::{HashMap, HashSet};

use kasper_core::{Fingerprint, engines::Occasion};

use super::said::Part;
use crate::{
    noting::aside_in,
    orders::{Key, Stance},
    words::{Word, words},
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
            // Someone who states a rule has chosen its words.
            let whole = part.is_rule().then(|| order(part, clause.span.end)).flatten();
            let is_stated = whole.is_some();
            let order = whole.or_else(|| order(part, clause.terms[kept - 1].end))?;
            let worth: f32 = clause.terms[..kept].iter().map(|term| worth(term.stem)).sum();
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
    let is_upkeep = ["add ", "write ", "update "].iter().any(|verb| order.starts_with(verb));
    Some(match stance {
        Stance::Against => format!("Do not {order}."),
        Stance::For if *is_stated => {
            let (first, rest) = order.split_at(order.ceil_char_boundary(1));
            format!("{}{rest}.", first.to_uppercase())
        }
        Stance::For if is_upkeep && 2 * after_change >= members.len() => format!("After changing code, {order}."),
        Stance::For => format!("When the task calls for it, {order}."),
    })
}

/// The clause as an imperative that stops at `end`, if it stands alone.
fn order(Part { said, clause }: &Part<'_>, end: usize) -> Option<String> {
    let text = &said.remark.text;
    let start = text[..clause.object].trim_end_matches(|c: char| !c.is_whitespace() && !c.is_alphanumeric()).len();
    let end = text[end..].find(char::is_whitespace).map_or(text.len(), |rest| end + rest);
    let object = text.get(start..end)?;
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
    let verb = clause.verb.as_deref()?;
    let is_padding = |chunk: &str| PADDING.split(' ').any(|word| word.eq_ignore_ascii_case(chunk));
    // "Write me a …", and "strip out the …" turned into "do not add …".
    let leading: &[&str] = match (verb, clause.stance) {
        ("add", Some(Stance::Against)) => &["out", "all", "the"],
        ("add" | "write" | "create", _) => &["me", "us"],
        _ => &[],
    };
    let chunks =
        object.split_whitespace().filter(|chunk| !is_padding(chunk)).skip_while(|chunk| leading.contains(chunk));
    Some([verb].into_iter().chain(chunks).collect::<Vec<_>>().join(" "))
}
