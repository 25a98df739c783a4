//! Tells what would hold in the next session too, and reads the checks that it states.

use std::sync::LazyLock;

use kasper_core::engines::Validator;
use kasper_validate::{ProseValidator, grammar::Substitution};

use super::OPENING_BYTES;
use crate::{
    orders::is_term,
    words::{Pause, Phrases, Word, sentences, spanned},
};

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Standing,
    /// A habit only where it opens a sentence: "never use it", and not "it never works".
    StandingOrder,
    Occasion,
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
            "this time, this once, just once, for now, right now, today, temporarily, yet, for this, in this case, \
             this one, this pr, this branch, this task, this change, never mind",
            Reach::Occasion,
        ),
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

/// The tools of which a project uses only one, if `program` is among them.
pub(super) fn substitutes(program: &str) -> Option<&'static str> {
    let sets =
        ["npm pnpm yarn bun", "pip uv poetry pipenv pdm", "jest vitest mocha", "docker podman", "terraform tofu"];
    sets.into_iter().find(|set| set.split(' ').any(|member| member == program))
}

/// How far a remark reaches.
#[derive(Default)]
pub(super) struct Standing {
    /// Whether it would hold in the next session too.
    pub lasting: bool,
    /// The checks that it states for good, as sentences.
    pub states: Vec<String>,
}

impl Standing {
    /// `ran` are the tools that the agent has just used.
    pub fn of(text: &str, words: &[Word], ran: &[String]) -> Self {
        if let Some(said) = Substitution::parse(text) {
            let Substitution { wanted, avoided } = said.substitution;
            let one = |avoided| Substitution { wanted: wanted.clone(), avoided: vec![avoided] }.to_string();
            let states = avoided.into_iter().filter(|_| said.unconditional).map(one).collect();
            return Self { lasting: said.unconditional, states };
        }
        let wanted = words.split_inclusive(|word| word.pause > Pause::None).find_map(wanted_tool);
        let rival = |wanted: &str| {
            ran.iter()
                .find(|used| substitutes(used).is_some_and(|all| substitutes(wanted) == Some(all)))
                .filter(|_| !ran.iter().any(|used| used == wanted))
        };
        let swap = wanted.and_then(|wanted| Substitution::parse(&format!("Use {wanted}, not {}.", rival(wanted)?)));
        if let Some(said) = swap.filter(|_| REACH.within(words).all(|reach| reach != Reach::Occasion)) {
            return Self { lasting: true, states: vec![said.substitution.to_string()] };
        }
        let is_brief = text.len() <= OPENING_BYTES;
        let lasting = is_brief && sentences(words).any(names_a_way_of_working);
        let mut standing = Self { lasting, states: Vec::new() };
        for sentence in sentences(words).filter(|sentence| is_standing(sentence)) {
            let check = ProseValidator::default().check(spanned(text, point(sentence)));
            // In a long message, "always" is mostly said of the code.
            standing.lasting |= check.is_some() || is_brief;
            standing.states.extend(check.map(|check| check.sentence));
        }
        standing
    }
}

/// Whether `sentence` says that it holds for good.
pub(crate) fn is_standing(sentence: &[Word]) -> bool {
    let is_order = |clause: &[Word]| {
        REACH.opening(point(clause)).any(|(_, reach)| reach == Reach::StandingOrder) || bans_a_kind(point(clause))
    };
    let has = |wanted| REACH.within(sentence).any(|reach| reach == wanted);
    let is_question = sentence.last().is_some_and(|last| last.pause == Pause::Question);
    (has(Reach::Standing) || sentence.split_inclusive(|word| word.pause == Pause::Comma).any(is_order))
        && !has(Reach::Occasion)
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
        && REACH.within(sentence).all(|reach| reach != Reach::Occasion)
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

/// The tool that `sentence` asks for in no more words than "we use pnpm here".
fn wanted_tool(sentence: &[Word]) -> Option<&str> {
    let sentence = point(sentence);
    let verb = sentence.iter().position(|word| word.is("use using on"))?;
    let (lead, [_, tool, rest @ ..]) = sentence.split_at(verb) else { return None };
    let is_plain = lead.iter().all(|word| word.is("we you can could should must are always only please be"))
        && rest.iter().all(|word| word.is("here instead please only in this repo project"));
    (is_plain && (!sentence[verb].is("on") || !lead.is_empty())).then_some(&tool.plain)
}

/// Where in their text an aside such as "from now on" begins among `words`.
pub(crate) fn aside_in(words: &[Word]) -> Option<usize> {
    (0..words.len()).find(|&at| ASIDES.longest(&words[at..]).is_some()).map(|at| words[at].span.start)
}

/// `sentence` without what it opens with.
fn point(mut sentence: &[Word]) -> &[Word] {
    while let Some(first) = sentence.first() {
        let is_preamble = first.is(PREAMBLE) && !(first.is("no") && first.pause == Pause::None);
        let Some(length) = ASIDES.longest(sentence).map(|(length, ())| length).or(is_preamble.then_some(1)) else {
            break;
        };
        sentence = &sentence[length..];
    }
    sentence
}
