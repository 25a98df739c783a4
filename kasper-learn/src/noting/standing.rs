//! Tells what would hold in the next session too.

use std::sync::LazyLock;

use crate::{
    orders::{binds_a_kind, is_term},
    words::{Pause, Phrases, Word, sentences},
};

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Standing,
    /// A habit only where it opens a sentence: "never use it", and not "it never works".
    StandingOrder,
    Moment,
    Case,
}

static REACH: LazyLock<Phrases<Reach>> = LazyLock::new(|| {
    Phrases::of([
        (
            "from now on, from here on, in future, in the future, going forward, next time, as a rule, by default we, \
             wherever, we always, we never, should always, should never, must always, must never, you always, \
             you never, i always want, i never want, do not ever, ever again, in this repo, in this project, \
             in this codebase, our convention, keep telling, how many times, third time, every time you, whenever you, \
             any time you, you keep, remember to, remember that, remember we, unless i ask, unless i say, unless asked, \
             without asking, before you tell me",
            Reach::Standing,
        ),
        (
            "always, never, prefer, stop using, stop adding, quit, no more, we use, we do not use, we only use, \
             we prefer, i prefer, anything new, anything a, anything that, everything we, every new, all new",
            Reach::StandingOrder,
        ),
        (
            "this time, this once, just once, for now, right now, today, temporarily, yet, this one, never mind",
            Reach::Moment,
        ),
        ("for this, in this case, this pr, this branch, this task, this change", Reach::Case),
    ])
});

/// What a sentence opens with before its point.
const PREAMBLE: &str = "no nope ok okay yes yeah and also but so oh hey please again ugh hmm well just";
/// What a person says of a rule's reach, and a rules file does not.
static ASIDES: LazyLock<Phrases<()>> = LazyLock::new(|| {
    let asides = "from now on, from here on, in future, in the future, going forward, next time, remember to, \
                  remember, i told you to, i told you, i said, like i said, in this repo, in this project";
    Phrases::of([(asides, ())])
});

/// Whether a remark of these `words` would hold in the next session too.
pub(super) fn lasts(words: &[Word]) -> bool {
    sentences(words).any(|sentence| is_standing(sentence) || names_a_way_of_working(sentence))
}

/// Whether `words` speak of the moment alone.
pub(crate) fn is_for_now(words: &[Word]) -> bool {
    REACH.within(words).any(|reach| reach == Reach::Moment)
}

/// Whether they speak of the moment, or of the thing in hand.
pub(super) fn is_for_one_case(words: &[Word]) -> bool {
    REACH.within(words).any(|reach| matches!(reach, Reach::Moment | Reach::Case))
}

/// Whether `sentence` says that it holds for good.
pub(crate) fn is_standing(sentence: &[Word]) -> bool {
    let is_order = |clause: &[Word]| {
        REACH.opening(point(clause)).any(|(_, reach)| reach == Reach::StandingOrder)
            || bans_a_kind(point(clause))
            || binds_a_kind(point(clause))
    };
    let is_question = sentence.last().is_some_and(|last| last.pause == Pause::Question);
    (REACH.within(sentence).any(|reach| reach == Reach::Standing)
        || sentence.split_inclusive(|word| word.pause == Pause::Comma).any(is_order))
        && !is_for_one_case(sentence)
        && (!is_question || point(sentence).first().is_some_and(|first| first.is("can could")))
}

/// "Use our helper", "branch first", "let's avoid that": it says how to work, though not that this holds for good.
fn names_a_way_of_working(sentence: &[Word]) -> bool {
    let names_means = |two: &[Word]| two[0].is("use using follow") && two[1].is("our your");
    let orders_steps = |at: usize| {
        let is_last = sentence
            .get(at + 1)
            .is_none_or(|next| sentence[at].pause > Pause::None || next.is("so then and please maybe"));
        sentence[at].is("first")
            && is_last
            && !sentence[at - 1].is("the at this that it them")
            && sentence.len() <= 12
            && !sentence.iter().any(|word| word.is("do address fix start"))
    };
    let warns_off = matches!(point(sentence), [first, ..] if first.is("avoid"))
        || sentence.windows(3).any(|three| three[0].is("let can") && three[1].is("us we") && three[2].is("avoid not"));
    (sentence.windows(2).any(names_means) || (1..sentence.len()).any(orders_steps) || warns_off)
        && !is_for_one_case(sentence)
}

/// "Do not write comments", "no default exports": a plural with no article means all of its kind.
fn bans_a_kind(clause: &[Word]) -> bool {
    let object = match clause {
        [aid, not, _, object @ ..] if aid.is("do") && not.is("not") => object,
        [no, object @ ..] if no.is("no") && object.len() > 1 => object,
        _ => return false,
    };
    let head = object.iter().take_while(|word| is_term(word)).last();
    head.is_some_and(|head| head.plain.ends_with('s') && !head.plain.ends_with("ss"))
        && object.iter().all(|word| !word.is("is are was were"))
}

/// Where in their text an aside such as "from now on" begins among `words`.
pub(crate) fn aside_in(words: &[Word]) -> Option<usize> {
    (0..words.len()).find(|&at| ASIDES.longest(&words[at..]).is_some()).map(|at| words[at].span.start)
}

/// `sentence` without what it opens with.
pub(super) fn point(mut sentence: &[Word]) -> &[Word] {
    while let Some(first) = sentence.first() {
        let is_preamble = first.is(PREAMBLE) && !(first.is("no") && first.pause == Pause::None);
        let Some(length) = ASIDES.longest(sentence).map(|(length, ())| length).or(is_preamble.then_some(1)) else {
            break;
        };
        sentence = &sentence[length..];
    }
    sentence
}
