//! What a shell command is for, from its programs' names alone. In doubt it runs something, which errs towards silence.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Class, compile};

const LOOKING: &[&str] = &[
    "awk", "cat", "cut", "date", "diff", "echo", "egrep", "fd", "file", "find", "grep", "head", "jq", "ls", "nl",
    "pgrep", "printf", "ps", "pwd", "rg", "sed", "sort", "stat", "tail", "test", "tree", "true", "uniq", "wc", "which",
];
const LOOKING_GIT: &[&str] = &["blame", "diff", "grep", "log", "ls-files", "show", "status"];

/// Quoted text, and redirections that write no file.
static INERT: LazyLock<Regex> = LazyLock::new(|| compile(r#""(?:[^"\\]|\\.)*"|'[^']*'|\d?>(?:&\d| ?/dev/null)|\\\n"#));

static DELAY: LazyLock<Regex> = LazyLock::new(|| compile(r"\bsleep [\d.]+[smh]?"));

/// What a command line does.
pub(super) struct Purpose {
    pub class: Class,
    /// Whether it sleeps, or blocks until something else happens.
    pub waits: bool,
    /// Whether its exit code is that of a filter, and so says nothing.
    pub hides_exit: bool,
}

pub(super) fn purpose(command: &str) -> Purpose {
    // In a notebook, `!` and `%` introduce a command.
    let bare = INERT.replace_all(command.trim_start_matches(['!', '%']).as_bytes(), b"");
    let bare = String::from_utf8_lossy(&bare);
    // The body of a heredoc is no command.
    let (bare, has_heredoc) = bare.split_once("<<").map_or((&*bare, false), |(before, _)| (before, true));
    let mut purpose = Purpose { class: Class::Wait, waits: false, hides_exit: false };
    let mut is_guarded = false;
    for part in bare.split_inclusive(['|', '&', ';', '\n']) {
        let words = part.trim_end_matches(['|', '&', ';']).split_whitespace();
        let words: Vec<_> = words.skip_while(|word| matches!(*word, "do" | "then")).collect();
        match words[..] {
            [] => continue,
            // Alone it changes where the next command runs, and before another it is only that one's place.
            ["cd", ..] => {}
            ["sleep" | "wait" | "Start-Sleep", ..] => purpose.waits = true,
            _ if only_looks(&words) && purpose.class == Class::Run => purpose.hides_exit |= !is_guarded,
            _ if only_looks(&words) => purpose.class = Class::Look,
            _ => {
                purpose.waits |= words.iter().any(|word| matches!(word.trim_start_matches('-'), "watch" | "wait"));
                (purpose.class, purpose.hides_exit) = (Class::Run, false);
            }
        }
        is_guarded = part.ends_with('&');
    }
    if has_heredoc || bare.contains('>') || (purpose.class == Class::Wait && !purpose.waits) {
        purpose.class = Class::Run;
    }
    purpose
}

/// `command` without how long it sleeps, since a check that backs off is still the same check.
pub(super) fn without_delays(command: &str) -> String {
    String::from_utf8_lossy(&DELAY.replace_all(command.as_bytes(), b"sleep")).into_owned()
}

fn only_looks(words: &[&str]) -> bool {
    match words {
        ["git", what, ..] => LOOKING_GIT.contains(what),
        ["sed", ..] => !words.iter().any(|word| word.starts_with("-i") || *word == "--in-place"),
        ["find", ..] => !words.contains(&"-delete") && !words.contains(&"-exec"),
        _ => words.first().is_some_and(|program| LOOKING.contains(program)),
    }
}
