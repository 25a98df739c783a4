//! Reads typed text as clauses: what each asks for or rules out, whatever the phrasing.

mod lexicon;

use std::ops::Range;

use kasper_core::Fingerprint;

use self::lexicon::{FRAMES, Frame, Kind, Verb, is_base_form, verb};
pub(crate) use self::lexicon::{is_term, stem};
use crate::{
    noting::is_for_now,
    words::{Pause, Word, sentences, words},
};

/// Words that may begin another order.
const JOINING: &str = "and then but also or";
/// Words that always end an order.
const PARTING: &str = "so because since instead rather";
const AUXILIARY: &str = "is are was were has have does did should must will can would seems looks";
const CONDITIONAL: &str = "if when whenever unless while before after in inside on for";
const INDIRECT: &str = "in into from before after with for about";
const NEGATING: &str = "not no never without";

/// Whether something is asked for or ruled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stance {
    For,
    Against,
}

/// One word of substance.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    /// The same for its forms and, for a verb, its synonyms.
    pub stem: Fingerprint,
    /// Where it ends in the text.
    pub end: usize,
    /// Whether it makes one phrase with the term before it, as in "error message".
    continues: bool,
}

/// One or two terms that stand together, in either order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(pub Fingerprint, pub Fingerprint);

pub(crate) struct Clause {
    /// `None` if it only speaks of its terms.
    pub stance: Option<Stance>,
    /// As in an imperative. It is then the first of the terms.
    pub verb: Option<String>,
    /// Whether that imperative has a "do not". "Remove it" has none, and is against it.
    pub is_negated: bool,
    pub terms: Vec<Term>,
    /// Where the "in CI" or "if it fails" before it stands.
    pub condition: Option<Range<usize>>,
    /// Where it stands in the text.
    pub span: Range<usize>,
    /// Where the words after the verb begin.
    pub object: usize,
    /// Whether the first terms after the verb are what it acts on, unlike in "add it to the list".
    is_direct: bool,
}

/// The clauses of `text`.
pub(crate) fn clauses(text: &str) -> Vec<Clause> {
    let all = words(text);
    let mut clauses = Vec::new();
    for sentence in sentences(&all) {
        let stretches = || sentence.split_inclusive(|word| word.pause > Pause::None);
        // "Just this once," limits the whole sentence, and "leave it for now," only itself.
        let (is_all_fleeting, mut condition) = (stretches().any(|own| own.len() <= 3 && is_for_now(own)), None);
        for mut rest in stretches() {
            let is_fleeting = is_all_fleeting || is_for_now(rest);
            while let Some(first) = rest.first() {
                let opening = Opening::of(rest);
                let ends = |&at: &usize| {
                    rest[at].is(PARTING)
                        || (rest[at].is(JOINING) && Opening::of(&rest[at + 1..]).is_order(&rest[at + 1..]))
                };
                let (own, later) = rest.split_at((opening.length + 1..rest.len()).find(ends).unwrap_or(rest.len()));
                rest = later;
                let Some(clause) = opening.clause(own) else { continue };
                let own_condition = (opening.length == 0 && first.is(CONDITIONAL)).then(|| clause.span.clone());
                let condition = std::mem::replace(&mut condition, own_condition);
                clauses.push(Clause { condition, stance: clause.stance.filter(|_| !is_fleeting), ..clause });
            }
        }
    }
    clauses
}

/// "Commit messages should be short": a plural with no article means all of its kind.
pub(crate) fn binds_a_kind(clause: &[Word]) -> bool {
    let (subject, rest) = clause.split_at(clause.iter().take_while(|word| is_term(word) && !word.is("belong")).count());
    subject.last().is_some_and(|head| head.plain.ends_with('s'))
        && subject.len() <= 3
        && rest.first().is_some_and(|verb| verb.is("should must belong"))
}

/// The stems of all the terms in `text`.
pub(crate) fn stems(text: &str) -> Vec<Fingerprint> {
    words(text).iter().filter(|word| is_term(word)).map(|word| stem(&word.plain)).collect()
}

/// What the words before a clause's point do to it.
#[derive(Default)]
struct Opening {
    length: usize,
    /// The last frame that is no filler.
    frame: Option<Frame>,
    is_negated: bool,
    /// Whether grammar makes the next word a verb.
    expects_verb: bool,
}

impl Opening {
    fn of(words: &[Word]) -> Self {
        let mut opening = Self::default();
        loop {
            let rest = &words[opening.length..];
            // "No comments in the code", unlike "no that is wrong" and "no use the other one".
            let bare_no = match rest {
                [no, next, ..] if no.is("no") && is_term(next) && verb(&next.plain).is_none() => Some(Frame::Regrets),
                [no, ..] if no.is("no") => Some(Frame::Filler),
                _ => None,
            };
            // "Avoid mocks" has a verb, and "avoid using mocks" a frame.
            let is_verb = |frame: &(usize, Frame)| {
                rest[0].is("avoid") && frame.0 == 1 && rest.get(1).is_none_or(|next| !next.plain.ends_with("ing"))
            };
            let frame = FRAMES.longest(rest).filter(|frame| !is_verb(frame)).or(bare_no.map(|frame| (1, frame)));
            let Some((length, frame)) = frame else { return opening };
            opening.length += length;
            opening.is_negated ^= matches!(frame, Frame::Denies | Frame::Reproaches | Frame::Regrets);
            if frame != Frame::Filler {
                opening.expects_verb |= matches!(frame, Frame::Asks | Frame::Denies);
                opening.frame = Some(frame);
            }
            if matches!(frame, Frame::Ensures | Frame::Misses | Frame::Regrets | Frame::Voids) {
                return opening;
            }
        }
    }

    fn is_order(&self, words: &[Word]) -> bool {
        let is_imperative = |word: &Word| verb(&word.plain).is_some_and(|verb| verb.base == word.plain);
        self.frame.is_some_and(|frame| frame != Frame::Hints) || words.get(self.length).is_some_and(is_imperative)
    }

    fn clause(&self, words: &[Word]) -> Option<Clause> {
        let (span, point) = (words.first()?.span.start..words.last()?.span.end, &words[self.length..]);
        let (head, rest) = point.split_first()?;
        let last = self.length.checked_sub(1).map(|last| &words[last]);
        let takes_base = last.is_none_or(|last| self.frame.is_none() || (self.expects_verb && !last.is("be")));
        let is_asked = |known: &Verb| match last {
            // "We added it" and "we do not have it" ask for nothing.
            Some(last)
                if !self.expects_verb
                    && (last.is("i we") || words[..self.length].iter().any(|it| it.is("we")) && last.is("not")) =>
            {
                head.is("use prefer")
            }
            // "Import is slow" has no verb in front.
            _ if self.frame.is_none() && rest.first().is_some_and(|next| next.is(AUXILIARY)) => false,
            _ => !takes_base || known.base == head.plain,
        };
        let stance = |is_negated| Some(if is_negated { Stance::Against } else { Stance::For });
        let order = |known: Verb, object, is_negated: bool| {
            let stance = stance(is_negated).filter(|_| known.kind == Kind::Habit || is_negated);
            Clause::new(span.clone(), stance, Some((known.base, known.sense)), object)
        };
        // What must be true, and what must not.
        let condition =
            |words: &[Word]| match words.iter().position(|word| word.is(NEGATING)).map(|at| words.split_at(at)) {
                Some(([.., aid], [_, head, object @ ..])) if aid.is("do does") && is_term(head) => {
                    Clause::new(span.clone(), stance(true), Some((&head.plain, stem(&head.plain))), object)
                }
                negation => Clause::new(span.clone(), stance(negation.is_some() != self.is_negated), None, words),
            };
        let is_inspection =
            head.is("check verify review") && !self.is_negated && rest.iter().any(|word| word.is("not"));
        Some(match (self.frame, verb(&head.plain).filter(is_asked)) {
            (Some(Frame::Misses | Frame::Regrets), _) => order(verb("add")?, point, self.is_negated),
            // "Never use it?" is an echo.
            _ if self.frame == Some(Frame::Voids)
                || (self.frame == Some(Frame::Denies) && words.last()?.pause == Pause::Question) =>
            {
                Clause::new(span, None, None, point)
            }
            (Some(Frame::Ensures), _) => condition(point),
            (None, _) if binds_a_kind(point) => {
                Clause::new(span.clone(), stance(rest.iter().any(|word| word.is(NEGATING))), None, point)
            }
            (_, Some(_)) if is_inspection => condition(rest),
            (_, Some(known)) if known.kind == Kind::Removal => Clause {
                verb: Some(known.base.into()),
                is_negated: self.is_negated,
                ..order(verb("add")?, rest, !self.is_negated)
            },
            (_, Some(known)) => order(known, rest, self.is_negated),
            _ if self.expects_verb && takes_base && is_term(head) && is_base_form(&head.plain) => {
                Clause::new(span, stance(self.is_negated), Some((&head.plain, stem(&head.plain))), rest)
            }
            _ => Clause::new(span, None, None, point),
        })
    }
}

impl Clause {
    fn new(span: Range<usize>, stance: Option<Stance>, verb: Option<(&str, Fingerprint)>, object: &[Word]) -> Self {
        let start = object.first().map_or(span.end, |first| first.span.start);
        let mut terms = Vec::from_iter(verb.map(|(_, stem)| Term { stem, end: start, continues: false }));
        for (at, word) in object.iter().enumerate().filter(|(_, word)| is_term(word)) {
            let continues =
                at > 0 && is_term(&object[at - 1]) && !(word.plain.ends_with("ing") && at + 1 < object.len());
            terms.push(Term { stem: stem(&word.plain), end: word.span.end, continues });
        }
        let is_adding = verb.is_some_and(|(_, sense)| sense == stem("add"));
        let is_direct = !object
            .iter()
            .take_while(|word| !is_term(word))
            .any(|word| word.is("it them") || (is_adding && word.is(INDIRECT)));
        Self {
            stance,
            verb: verb.map(|(base, _)| base.into()),
            is_negated: stance == Some(Stance::Against),
            terms,
            condition: None,
            span,
            object: start,
            is_direct,
        }
    }

    /// What it may share with others: the verb with the head of its object, each phrase of two, and each term alone.
    pub fn keys(&self) -> Vec<Key> {
        let key = |one: &Term, other: &Term| Key(one.stem.min(other.stem), one.stem.max(other.stem));
        let (verb, object) = self.terms.split_at(usize::from(self.verb.is_some()));
        let head = object.chunk_by(|_, next| next.continues).next().and_then(<[Term]>::last);
        let phrases = object.windows(2).filter(|two| two[1].continues).map(|two| key(&two[0], &two[1]));
        let action = verb.first().filter(|_| self.is_direct).zip(head).map(|(verb, head)| key(verb, head));
        let mut keys: Vec<_> = object.iter().map(|term| key(term, term)).chain(phrases).chain(action).collect();
        keys.sort();
        keys.dedup();
        keys
    }

    /// What shows its stance on each of its keys.
    pub fn signs(&self) -> impl Iterator<Item = Fingerprint> {
        self.stance.into_iter().flat_map(|stance| self.keys().into_iter().map(move |key| key.sign(stance)))
    }

    /// Whether it differs from `other` in just one term of its object, as "single quotes" does from "double quotes".
    pub fn is_rival_of(&self, other: &Self) -> bool {
        let mut differences =
            self.terms.iter().zip(&other.terms).enumerate().filter(|(_, (own, it))| own.stem != it.stem);
        self.terms.len() == other.terms.len()
            && differences.next().is_some_and(|(at, _)| at > 0)
            && differences.next().is_none()
    }

    pub fn has(&self, stem: Fingerprint) -> bool {
        self.terms.iter().any(|term| term.stem == stem)
    }
}

impl Key {
    pub fn is_single(self) -> bool {
        self.0 == self.1
    }

    /// What shows that someone has taken `stance` on it.
    pub fn sign(self, stance: Stance) -> Fingerprint {
        self.0.and(self.1.0.to_le_bytes()).and([stance as u8])
    }
}
