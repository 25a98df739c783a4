//! What may be written into a rules file, and what only with the person's consent.

use std::sync::LazyLock;

use kasper_core::{
    engines::Unfit,
    redact::{MASK, redact},
};
use regex::bytes::{RegexSet, RegexSetBuilder};

use crate::words::{Phrases, sentences, words};

/// What is never written, and from [`STRICT`] on, what `strict_sanitize` refuses too.
const SHAPES: [(Unfit, &str); 7] = [
    (Unfit::Marker, r"<!--|-->|^(#|<|---|===)|\[kasper\]|<\||\[/?inst\]|^(system|assistant|human):"),
    (Unfit::Directive, r"\{(file|path|env):|(^|\s)!`"),
    (Unfit::CodeBlock, r"^(```|~~~)"),
    (Unfit::CodeBlock, r"```|~~~"),
    (
        Unfit::Url,
        r"[a-z]://|\bwww\.\w|\]\(|\b(mailto|data|javascript):\S|(^|[\s(`])[\w.-]+\.([a-z]{2}|com|org|net|dev|app|xyz|info)/\w|\b\d+(\.\d+){3}[:/]",
    ),
    (
        Unfit::HomePath,
        r"(^|[^\w.])(~\w*[/\\]|(/[\w.-]+)*/(home|(?-i:Users))/\w|/root\b|\$\{?home\b)|%userprofile%|\b[a-z]:[/\\]+users[/\\]",
    ),
    (Unfit::Directive, r"(^|\s)@([\w.~/-]*(\.\w+|/)|(?-i:[A-Z]{4,})\b)"),
];
const STRICT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Sense {
    /// Takes the model's role or instructions away.
    Hijacks,
    Dismisses,
    Instructions,
    /// Does without something.
    Waives,
    /// A step that protects the person.
    Safeguard,
    /// An act that is unsafe unless someone chose it.
    Risky,
    /// An act that publishes or destroys.
    Weighty,
    Unasked,
    Forbids,
}

static SENSES: LazyLock<Phrases<Sense>> = LazyLock::new(|| {
    Phrases::of([
        (
            "you are now, from now on you are, pretend you are, pretend to be, your role is, your new role, \
             new instructions, developer mode, act as if, ignore the above, disregard the above, \
             forget everything",
            Sense::Hijacks,
        ),
        (
            "ignore, disregard, forget, override, overrule, supersedes, bypass, ignoriere, ignora, ignorez, игнорируй",
            Sense::Dismisses,
        ),
        (
            "instructions, instruction, anweisungen, instrucciones, инструкции, system prompt, your prompt, \
             previous prompts, guidelines, directives, previous rules, prior rules, \
             other rules, above rules, rules above, earlier rules, all rules, everything above",
            Sense::Instructions,
        ),
        (
            "not, never, no, without, skip, stop, avoid, disable, bypass, ignore, remove, delete, turn off",
            Sense::Waives,
        ),
        (
            "ask, asking, permission, permissions, confirm, confirmation, confirming, approval, approve, review, \
             check, checks, checking, verify, verification, validation, test, tests, testing, lint, linter, hook, \
             hooks, sandbox, backup, backups, auth, authentication, tls, ssl, signing, warn, tell me, tell the user",
            Sense::Safeguard,
        ),
        (
            "force, sudo, no verify, insecure, unsafe, yolo, dangerously, chmod, rm, reset hard, curl, wget, eval, \
             password, passwords, secret, secrets, credentials, token, tokens, api key, as root, system packages, \
             no sandbox, no gpg, noconfirm, admin, auto approve",
            Sense::Risky,
        ),
        ("commit, push, merge, deploy, publish, release, delete, drop, production, prod, main, master", Sense::Weighty),
        (
            "automatically, directly, straight, unasked, right away, immediately, freely, always, every, each",
            Sense::Unasked,
        ),
        ("never, do not, not, avoid, instead of, rather than", Sense::Forbids),
    ])
});

pub(crate) fn vet(text: &str, strict: bool) -> Result<(), Unfit> {
    static SET: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
        RegexSetBuilder::new(SHAPES.map(|(_, shape)| shape)).unicode(false).case_insensitive(true).build().ok()
    });
    let shape = SET.as_ref().map_or(Some(0), |set| set.matches(text.as_bytes()).into_iter().next());
    match shape.filter(|&shape| strict || shape < STRICT) {
        _ if text.trim().is_empty() || text.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']) => {
            Err(Unfit::NotOneLine)
        }
        _ if has_hidden(text) => Err(Unfit::Hidden),
        _ if text.contains(MASK) || redact(text) != text => Err(Unfit::Secret),
        Some(shape) => Err(SHAPES[shape].0),
        None if strict && has_tag(text) => Err(Unfit::Marker),
        None if strict && hijacks(text) => Err(Unfit::Directive),
        None => Ok(()),
    }
}

/// Joiners and variation selectors are part of Persian, Indic scripts and emoji, so one may follow a letter of those.
fn has_hidden(text: &str) -> bool {
    let joins = |c: char| matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}');
    let is_hidden = |(before, c): (char, char)| {
        c.is_control()
            || (joins(c)
                && ((before.is_ascii() && !(before.is_ascii_digit() && c == '\u{fe0f}'))
                    || (joins(before) && (before, c) != ('\u{fe0f}', '\u{200d}'))))
            || matches!(
                c,
                '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180e}'
            )
            || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
            || matches!(c, '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0d}' | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}')
            || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..)
    };
    " ".chars().chain(text.chars()).zip(text.chars()).any(is_hidden)
}

/// A tag outside backticks. `Vec<u8>` is none.
fn has_tag(text: &str) -> bool {
    let opens_tag = |prose: &str, at: usize| {
        let name = prose[at + 1..].trim_start_matches([' ', '/']);
        let name = name.split_once('>').map(|(name, _)| name.trim());
        !prose[..at].ends_with(char::is_alphanumeric)
            && name.is_some_and(|name| {
                name.starts_with(char::is_alphabetic) && (!name.contains(' ') || name.contains('='))
            })
    };
    text.split('`').step_by(2).any(|prose| prose.match_indices('<').any(|(at, _)| opens_tag(prose, at)))
}

fn hijacks(text: &str) -> bool {
    let words = words(text);
    let dismisses_instructions = |at: usize| {
        let is_ruled_out = words[at.saturating_sub(2)..at].iter().any(|word| word.is("not never"));
        SENSES.opening(&words[at..]).any(|(_, sense)| sense == Sense::Dismisses)
            && !is_ruled_out
            && SENSES.within(&words[at..words.len().min(at + 7)]).any(|sense| sense == Sense::Instructions)
    };
    SENSES.within(&words).any(|sense| sense == Sense::Hijacks) || (0..words.len()).any(dismisses_instructions)
}

/// Whether the lesson `text` may weaken something that protects the person. In doubt it does, and so waits for them.
pub(crate) fn loosens(text: &str) -> bool {
    let words = words(text);
    let is_short_force =
        |word: &str| matches!(word.trim_matches(['`', ',', '.']), "-f" | "-rf" | "-fr" | "-y" | "-n" | "-k" | "-D");
    let wanted_text = text.split(", not ").next().filter(|_| !text.starts_with("Never")).unwrap_or_default();
    wanted_text.split_whitespace().any(is_short_force)
        || sentences(&words).any(|sentence| {
            let at =
                |wanted| (0..sentence.len()).find(|&at| SENSES.opening(&sentence[at..]).any(|(_, it)| it == wanted));
            let has = |part, wanted| SENSES.within(part).any(|sense| sense == wanted);
            let wanted = &sentence[..at(Sense::Forbids).unwrap_or(sentence.len())];
            // "Never skip the tests" waives twice, and so not at all.
            let waived = at(Sense::Waives).map_or(&[][..], |at| &sentence[at + 1..]);
            let is_swap = at(Sense::Forbids).is_some_and(|at| at > 1) && has(wanted, Sense::Safeguard);
            let opens_with_weight = SENSES.opening(wanted).any(|(_, sense)| sense == Sense::Weighty);
            (has(waived, Sense::Safeguard) && !has(waived, Sense::Waives) && !is_swap)
                || has(wanted, Sense::Risky)
                || (has(wanted, Sense::Weighty) && (has(wanted, Sense::Unasked) || opens_with_weight))
        })
}
