//! What hints that a turn is a correction: its wording, what came before it, and how the agent answered.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::weights::{BIAS, WEIGHTS};
use crate::words::{Pause, Phrases, Word, sentences};

/// A turn whose probability is above this counts as a correction.
pub const THRESHOLD: f32 = 0.3;

/// Words that carry nothing at the start of a sentence.
const FILLERS: &str = "ok okay yeah yes so and also oh ah well hey please now question q";

/// One hint. None of them names a subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue {
    Objects,
    Counters,
    Hesitates,
    Exasperated,
    FindsFault,
    ReportsFailure,
    PassesVerdict,
    Persists,
    Redirects,
    Undoes,
    Dislikes,
    AsksInNegative,
    Doubts,
    Challenges,
    AddressesAgent,
    Negates,
    Observes,
    Forbids,
    Asserts,
    Approves,
    Proposes,
    Requests,
    Inquires,
    OwnsSlip,
    Question,
    Terse,
    Long,
    Impersonal,
    Refusal,
    MidTurn,
    Opening,
    AfterInterrupt,
    AfterChange,
    AfterQuestion,
    AfterCorrection,
    Conceded,
    Agreed,
}

/// Where a phrase must stand.
#[derive(Clone, Copy)]
enum Place {
    TurnStart,
    Early,
    SentenceStart,
    Anywhere,
}

const WORDING: &[(Cue, Place, &str)] = &[
    (
        Cue::Objects,
        Place::TurnStart,
        "no, nope, nah, wait, stop, hold on, hang on, not, again, really, actually, wrong",
    ),
    (Cue::Counters, Place::TurnStart, "but, though, however"),
    (Cue::Hesitates, Place::Early, "hm, hmm, uh, uhh, um, umm, emm, er, erm, huh, eh"),
    (
        Cue::Exasperated,
        Place::Anywhere,
        "ugh, argh, argghh, arggh, arrgghh, wtf, fml, ffs, yuck, damn, fuck, fucking, shit, omfg, dude, \
         what are you doing, seriously, come on",
    ),
    (
        Cue::FindsFault,
        Place::Anywhere,
        "wrong, incorrect, not correct, not right, broken, broke, mistake, missed, miss, missing, forgot, lost, off, \
         messed, strange, weird, odd, no good, bad, ugly, confusing, misleading, not true",
    ),
    (
        Cue::ReportsFailure,
        Place::Anywhere,
        "fail, fails, failing, failed, failure, failures, error, errors, crash, crashes, not work, not working, red",
    ),
    (
        Cue::PassesVerdict,
        Place::Anywhere,
        "is wrong, are wrong, not correct, not right, is incorrect, not work, not working, are failing, is failing, \
         fails, is still, it still, still see, still get, still not, still shows",
    ),
    (Cue::Persists, Place::Anywhere, "still, keeps, you keep, same error, same problem, same issue, not fixed"),
    (Cue::Redirects, Place::Anywhere, "instead, rather, prefer, other way, another way, any way, any chance, simply"),
    (
        Cue::Undoes,
        Place::Anywhere,
        "revert, undo, go back, put back, roll back, drop, rewrite, reword, change it, change that",
    ),
    (
        Cue::Dislikes,
        Place::Anywhere,
        "not like, not want, not need, no need, not what i, not ask, not say, i said, i told, i asked, i meant, \
         too much, too many, too long, overkill, unnecessary, even need, really need, we need that",
    ),
    (
        Cue::Doubts,
        Place::Anywhere,
        "are we sure, you sure, really, even, doubt, i thought, have thought, pretty sure, supposed to, questioning, \
         make it up, made it up",
    ),
    (
        Cue::Challenges,
        Place::Anywhere,
        "why did you, why are you, why would you, why did we, why is it, why not, why can not, why are not",
    ),
    (
        Cue::AddressesAgent,
        Place::Anywhere,
        "you said, you wrote, you did, you just, you are, you have, you keep, you were, you should, you forgot, \
         you missed, you broke, you changed, you added, you removed, your, did you, have you, are you",
    ),
    (Cue::Negates, Place::Anywhere, "not, no, never, none, nothing"),
    (
        Cue::Observes,
        Place::Anywhere,
        "not see, not seeing, not show, it is not, it does not, this is not, that is not, are not, showing, shows, \
         it says, i see, we are seeing, i am getting, i get",
    ),
    (Cue::Forbids, Place::SentenceStart, "do not, please do not, never, stop, avoid, let us not, can we not"),
    (Cue::Asserts, Place::TurnStart, "the, it, this, that, there, i, we, you, they, our, right now"),
    (
        Cue::Approves,
        Place::TurnStart,
        "yes, yep, yeah, great, thanks, perfect, good, nice, cool, sure, looks good, go ahead, do it, continue, retry",
    ),
    (Cue::Proposes, Place::Early, "let us"),
    (Cue::Requests, Place::SentenceStart, "can you, can we, could you, could we"),
    (
        Cue::Inquires,
        Place::SentenceStart,
        "what, how, where, when, which, does, is, do we, do you, can you explain, can you tell, can you show, show, \
         explain, give",
    ),
    (
        Cue::OwnsSlip,
        Place::Anywhere,
        "sorry i, sorry my, my bad, my mistake, my fault, my typo, i was wrong, i was mistaken, i messed, oops, whoops, \
         i misread, i misspoke, i mistyped, i forgot, thinking again, second thought, changed my mind, i gave you the wrong",
    ),
];

const ANSWERS: &[(&str, Cue)] = &[
    (
        "you are right, you are absolutely right, you are correct, good catch, my mistake, my bad, i apologize, \
         i apologise, apologies, sorry, i was wrong, i missed, i should have, i misunderstood, fair point, right to",
        Cue::Conceded,
    ),
    ("good point, good call, great point, ah, i see, right, got it, understood", Cue::Agreed),
];

/// The hints that one turn gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cues(u64);

impl Cues {
    /// How many kinds there are.
    pub const KINDS: usize = Cue::Agreed as usize + 1;

    /// Those in `text`, whose `words` these are.
    pub(super) fn in_wording(text: &str, words: &[Word]) -> Self {
        static PHRASES: LazyLock<Phrases<(Cue, Place)>> =
            LazyLock::new(|| Phrases::of(WORDING.iter().map(|&(cue, place, phrases)| (phrases, (cue, place)))));
        let (mut cues, mut seen) = (Self::default(), 0);
        for sentence in sentences(words) {
            let fillers = sentence.iter().take(3).take_while(|word| word.is(FILLERS)).count();
            for at in 0..sentence.len() {
                for (_, (cue, place)) in PHRASES.opening(&sentence[at..]) {
                    let is_placed = match place {
                        Place::TurnStart => seen == 0 && at <= fillers,
                        Place::Early => seen + at < 6,
                        Place::SentenceStart => at <= fillers,
                        Place::Anywhere => true,
                    };
                    cues.set(cue, is_placed);
                }
            }
            cues.set(Cue::AsksInNegative, asks_in_negative(sentence));
            seen += sentence.len();
        }
        cues.set(
            Cue::Exasperated,
            ["??", "!?", "?!", ":(", "🤦", "😬", "🙄", "😡"].iter().any(|mark| text.contains(mark)),
        );
        cues.set(Cue::Question, text.contains('?'));
        cues.set(Cue::Terse, words.len() <= 3);
        if [Cue::Question, Cue::Terse, Cue::Approves].into_iter().any(|cue| cues.has(cue)) {
            cues.0 &= !(1 << Cue::Asserts as u8);
        }
        cues
    }

    /// These and the hints in the first `words` of the agent's answer. An answer only ever bears out the person's
    /// own wording, so it adds nothing to a plain question or request.
    pub(super) fn with_answer(mut self, words: &[Word]) -> Self {
        static PHRASES: LazyLock<Phrases<Cue>> = LazyLock::new(|| Phrases::of(ANSWERS.iter().copied()));
        let pushes_back = self.0 & ((1 << Cue::Approves as u8) - 1) != 0 || self.has(Cue::Refusal);
        for (cue, reach) in [(Cue::Conceded, 30), (Cue::Agreed, 12)] {
            self.set(cue, pushes_back && PHRASES.within(&words[..reach.min(words.len())]).any(|found| found == cue));
        }
        self
    }

    pub(super) fn set(&mut self, cue: Cue, holds: bool) {
        self.0 |= u64::from(holds) << cue as u8;
    }

    pub(super) fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u8) != 0
    }

    /// The number of each kind that is among them.
    pub fn present(self) -> impl Iterator<Item = usize> {
        (0..Self::KINDS).filter(move |kind| self.0 & (1 << kind) != 0)
    }

    /// How likely the turn is a correction, under a logistic model.
    pub fn probability(self, bias: f32, weights: &[f32; Self::KINDS]) -> f32 {
        1.0 / (1.0 + (-bias - self.present().map(|kind| weights[kind]).sum::<f32>()).exp())
    }

    /// Whether the fitted weights take the turn for a correction. Someone who fixes their own slip corrects no agent.
    pub(super) fn is_correction(self) -> bool {
        self.probability(BIAS, &WEIGHTS) > THRESHOLD && !self.has(Cue::OwnsSlip)
    }
}

/// "Isn't this …?", "can we not …?"
fn asks_in_negative(sentence: &[Word]) -> bool {
    let is_subject = |word: &Word| word.is("we it this that the you there they");
    let inverts = |three: &[Word]| {
        three[0].is("is are does do did can could would should was")
            && ((three[1].is("not") && is_subject(&three[2])) || (is_subject(&three[1]) && three[2].is("not")))
    };
    sentence.last().is_some_and(|last| last.pause == Pause::Question) && sentence.windows(3).any(inverts)
}
