//! What a call is about, from the words of its arguments.

use serde::{Deserialize, Serialize};

use super::{Class, Memory};

const ABOUT_TIME: &[&str] = &["bench", "clock", "date", "latency", "mtime", "now", "stat", "time", "uptime"];
const ABOUT_A_JOB: &[&str] = &["jobs", "logs", "pgrep", "ps", "squeue"];

/// What a call is about.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Subject {
    /// Whether it has a word that no call had before. Flags are no words, and nor are numbers other than ids.
    pub is_new: bool,
    /// Whether it is time, so that the times in the answer are no noise.
    pub is_time: bool,
    /// Whether it is a process or its log, which may move on by itself.
    pub is_job: bool,
}

impl Subject {
    /// Of redacted `arguments`.
    pub(super) fn of(arguments: &str, class: Class, memory: &mut Memory) -> Self {
        let mut subject = Self::default();
        for word in arguments.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')) {
            // `part2` is another thing to move or build than `part1`, but hardly another thing to look for.
            let word = if class == Class::Look { word.trim_end_matches(|c: char| c.is_ascii_digit()) } else { word };
            // With a letter after it, as in `40p` or `5s`, a number is still one.
            let is_number =
                !word.trim_start_matches(|c: char| c.is_ascii_digit()).chars().skip(1).any(char::is_alphanumeric);
            if !word.starts_with('-') && (word.starts_with(char::is_alphabetic) || !is_number) {
                subject.is_new |= is_new(word, memory);
            }
        }
        // Whole arguments, so that no part of a path is among them.
        let whole = arguments.split(|c: char| c.is_whitespace() || "=;|('\"".contains(c));
        for (before, argument) in [""].into_iter().chain(whole.clone()).zip(whole) {
            subject.is_time |= ABOUT_TIME.contains(&argument.trim_start_matches(['-', '.', '/']));
            subject.is_job |= ABOUT_A_JOB.contains(&argument) || is_log(argument);
            subject.is_new |= is_id(before, argument) && is_new(argument, memory);
        }
        subject
    }

    /// Of a read, where each file is a subject of its own.
    pub(super) fn of_file(path: &str, memory: &mut Memory) -> Self {
        Self { is_new: is_new(path, memory), is_time: false, is_job: is_log(path) }
    }
}

fn is_new(word: &str, memory: &mut Memory) -> bool {
    memory.learn(memory.print(["word", word]))
}

fn is_log(path: &str) -> bool {
    [".log", ".out", ".output"].iter().any(|ending| path.ends_with(ending))
}

/// Whether `argument` names a thing by number, as in `issue_id=7`, `gh pr close 412` or `/orders/9`, and is no setting.
fn is_id(before: &str, argument: &str) -> bool {
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    let is_label = ["id", "Id", "ID", "number", "Number", "issue"].iter().any(|label| before.ends_with(label));
    let is_verb = ["close", "delete", "kill", "merge", "remove", "rm", "stop", "view"].contains(&before);
    ((is_label || is_verb) && is_number(argument)) || argument.split('/').skip(1).any(is_number)
}
