//! The words of asking. None of them names a subject.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use kasper_core::Fingerprint;
use rust_stemmers::{Algorithm, Stemmer};

use crate::words::{Phrases, Word};

/// What the words before a verb do to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Frame {
    /// Nothing.
    Filler,
    /// They ask for it.
    Asks,
    /// They ask for it, if a known verb follows.
    Hints,
    /// They rule it out.
    Denies,
    /// They rule it out, if a known verb follows.
    Reproaches,
    /// They ask that what follows be true.
    Ensures,
    /// They ask that what follows be added.
    Misses,
    /// They ask that what follows be left out.
    Regrets,
    /// They ask for nothing, whatever follows.
    Voids,
}

pub(super) static FRAMES: LazyLock<Phrases<Frame>> = LazyLock::new(|| {
    Phrases::of([
        (
            "ok, okay, yes, yeah, yep, nope, cool, great, good, nice, thanks, so, and, but, also, then, now, next, first, \
             oh, ah, hm, hmm, ugh, well, hey, wait, again, just, maybe, perhaps, probably, actually, really, quickly, \
             still, though, q, question, i think, i guess, i said, i told you to, like i said, go ahead and, try to, \
             from now on, in future, in the future, going forward, next time, in this repo, in this project, remember",
            Frame::Filler,
        ),
        (
            "can you, can we, could you, could we, would you, will you, can not we, could not we, should we, \
             should not we, should not you, let us, we should, you should, we must, you must, we need to, \
             you need to, we have to, you have to, you can, i want you to, i want to, i need you to, \
             i would like you to, i would like to, remember to, do not forget to, never forget to, you forgot to, make sure to, \
             make sure you, be sure to, why did not you, why did you not, why not, why do not you, why do not we, \
             always, we always, you always need to",
            Frame::Asks,
        ),
        (
            "please, be, only, did you, have you, are you, you never, you did not, you have not, you are not, we, i, i would",
            Frame::Hints,
        ),
        ("do not, never, no need to, do not ever, we never, we do not need to, you never need to", Frame::Denies),
        (
            "not, stop, quit, avoid, instead of, rather than, you keep, you always, why did you, why are you, why do you, why did we, \
             why are we, why would you, i did not ask you to, i did not say, we do not",
            Frame::Reproaches,
        ),
        ("i never, never mind, do not just, do not only, do not always, not just, not only", Frame::Voids),
        ("make sure, ensure, double check, check that", Frame::Ensures),
        (
            "do we have, do not we have, are there any, are there, is there a, is there an, where is the, where are the, \
             we need, it needs, this needs, that needs, needs, missing, you forgot, what about a, how about a",
            Frame::Misses,
        ),
        ("no more, too many, too much, we do not need, i do not want, we do not want, no need for", Frame::Regrets),
    ])
});

/// What a verb does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Something that a rule could ask for.
    Habit,
    /// The reverse of adding.
    Removal,
    /// Gets on with the task, or asks for information. A rule can only forbid it.
    Errand,
}

/// Verbs, with a `/` between those that mean the same.
const VERBS: [(Kind, &str); 3] = [
    (
        Kind::Habit,
        "add/create/write/include/generate/craft/introduce use/prefer/stick/reuse/follow reply/respond \
         update/bump/refresh run/rerun/execute ask/confirm keep/leave put/move/place/store/save extract/split \
         rename/name document/describe mention/reference/link/cite wrap handle import export return log sort format \
         translate pin mock stub call pass set mark tag label sign squash simplify shorten replace/swap switch \
         install read validate escape cache type prefix indent inline hardcode guess assume touch",
    ),
    (Kind::Removal, "remove/delete/drop/strip/omit/skip/reduce/avoid"),
    (
        Kind::Errand,
        "commit push pull merge rebase deploy fix/address/resolve/solve implement/build do make change/edit/modify go \
         continue/proceed start try/retry revert/undo explain tell show/list/print give look/see check/verify review \
         investigate/debug/analyze/analyse compare find/search summarize/summarise think/consider discuss/talk take \
         get have be help work apply finish open/launch close stop come let plan refactor",
    ),
];

#[derive(Clone, Copy)]
pub(super) struct Verb {
    pub base: &'static str,
    /// The same for verbs that mean the same.
    pub sense: Fingerprint,
    pub kind: Kind,
}

/// The known verb of which `word` is a form.
pub(super) fn verb(word: &str) -> Option<Verb> {
    static BY_STEM: LazyLock<HashMap<Fingerprint, Verb>> = LazyLock::new(|| {
        let senses = VERBS.iter().flat_map(|&(kind, list)| list.split_whitespace().map(move |sense| (kind, sense)));
        let verbs = senses.flat_map(|(kind, bases)| {
            let sense = stem(bases.split('/').next().unwrap_or(bases));
            bases.split('/').map(move |base| (stem(base), Verb { base, sense, kind }))
        });
        verbs.collect()
    });
    let regular = match word {
        "adding" | "added" => "add",
        "written" | "wrote" => "write",
        _ => word,
    };
    let is_form = |verb: &Verb| verb.base == regular || regular.ends_with("ing") || regular.ends_with("ed");
    BY_STEM.get(&stem(regular)).copied().filter(is_form)
}

/// Whether `word` could be an imperative, unlike "works", "called" or "shown".
pub(super) fn is_base_form(word: &str) -> bool {
    let is_inflected = ["s", "ed", "ing", "wn"].iter().any(|ending| word.ends_with(ending));
    !is_inflected || ["ss", "us", "eed", "bring", "ping"].iter().any(|ending| word.ends_with(ending))
}

/// The same for the forms of one word.
pub(crate) fn stem(word: &str) -> Fingerprint {
    // The stemmer leaves short plurals alone.
    let singular = word.strip_suffix('s').filter(|rest| rest.len() <= 3 && !rest.ends_with('s'));
    Fingerprint::of(&*Stemmer::create(Algorithm::English).stem(singular.unwrap_or(word)))
}

/// Whether `word` says something of a subject.
pub(crate) fn is_term(word: &Word) -> bool {
    static EMPTY: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        "a an the this that these those it its they them their there here we us our ours you your i me my mine he she \
         is are was were be been being am do does did done doing have has had having can could would should will shall \
         may might must let please not no yes yeah yep ok okay and or but so if then than as of to in on at by for from \
         with without into onto about over under up down out off back again also too just only very really maybe \
         probably actually still already now some any all each every both other others another more most much many \
         less least few one ones two first second last next what which who why how when whenever where while because since before after until \
         hmm oh ah well right sure like want need needs think guess know make get got go going way thing things stuff \
         something anything everything everywhere anywhere nothing same new ever never always instead rather thanks good great fine bit \
         lot such even though through per via etc possible quick simple proper properly time part sense case"
            .split_whitespace()
            .collect()
    });
    let is_adverb = word.plain.len() > 6 && word.plain.ends_with("ly") && !word.plain.ends_with("mbly");
    !is_adverb
        && word.plain.chars().nth(1).is_some()
        && !matches!(word.plain.as_bytes(), [b'0'..=b'9', _])
        && !EMPTY.contains(&*word.plain)
}
