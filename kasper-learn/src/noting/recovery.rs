//! A command that fails, and the variant of it that works.

use kasper_core::{
    engines::Recovery,
    redact::redact,
    session::{Action, Event, EventKind, Status},
    shell::file_name,
};
use kasper_validate::grammar::{Verifier, are_rivals, is_known};
use serde::{Deserialize, Serialize};

/// Longer command lines are one of a kind.
const MAX_BYTES: usize = 200;
/// How many commands after a failure its fix may come.
const PATIENCE: u8 = 4;

/// Follows the shell calls of one session.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Recoveries {
    /// The id and command of the latest call.
    running: Option<(String, String)>,
    /// Commands that failed since the last edit, each with the number of commands after it.
    failed: Vec<(String, u8)>,
}

impl Recoveries {
    pub fn observe(&mut self, event: &Event<'_>) -> Option<Recovery> {
        match &event.kind {
            EventKind::Call(call) => match &call.action {
                Action::Shell { command, .. } => {
                    let is_short = command.stored_len() <= MAX_BYTES;
                    self.running = is_short.then(|| (call.id.chars().take(MAX_BYTES).collect(), command.get().into()));
                }
                // What works after an edit may work because of it.
                Action::Edit { .. } => self.failed.clear(),
                _ => {}
            },
            EventKind::Result(result) => {
                let (_, command) = self.running.take_if(|(id, _)| *id == result.call)?;
                self.failed.retain_mut(|(failed, since)| {
                    *since += 1;
                    *since <= PATIENCE && *failed != command
                });
                match result.status {
                    Status::Failed => self.failed.push((command, 0)),
                    Status::Succeeded => {
                        let (failed, fixed) = self.failed.iter().find_map(|(failed, _)| variation(failed, &command))?;
                        self.failed.clear();
                        let [failed, fixed] = [failed, fixed].map(|command| redact(&command).into_owned());
                        return Some(Recovery { step: event.step, at: event.at, failed, fixed });
                    }
                    Status::Stopped | Status::Unknown => {}
                }
            }
            _ => {}
        }
        None
    }

    /// A copy that holds no secret.
    pub fn redacted(&self) -> Self {
        let mut copy = self.clone();
        let running = copy.running.iter_mut().map(|(_, command)| command);
        for command in running.chain(copy.failed.iter_mut().map(|(command, _)| command)) {
            *command = redact(command).into_owned();
        }
        copy
    }
}

/// What tells two forms of one command apart. Only a few kinds of difference count, so that no page or log can get
/// words of its own into a lesson by way of the agent.
fn variation(failed: &str, fixed: &str) -> Option<(String, String)> {
    let (failed, fixed) = (plain_words(failed), plain_words(fixed));
    let (program, arguments) = failed.split_first()?;
    let is_subcommand =
        |word: &&&str| word.bytes().all(|byte| byte.is_ascii_lowercase()) && Verifier::all_in(program).is_empty();
    let named = arguments.iter().take(1).filter(is_subcommand);
    let short = [program].into_iter().chain(named).copied().collect::<Vec<_>>().join(" ");
    if let Some(before) = fixed.strip_suffix(&failed[..]) {
        let is_launcher = match before {
            [launcher] | [launcher, "run" | "exec" | "-m"] => is_known(launcher),
            ["cd", folder, "&&"] => !folder.starts_with(['/', '~', '.']),
            _ => false,
        };
        return is_launcher.then(|| (short.clone(), format!("{} {short}", before.join(" "))));
    }
    let (other, other_arguments) = fixed.split_first()?;
    if other_arguments == arguments && !arguments.is_empty() {
        let is_same_job = are_rivals(file_name(program), file_name(other)) && !other.starts_with(['/', '~']);
        return is_same_job.then(|| ((*program).into(), (*other).into()));
    }
    let added: Vec<_> = fixed.iter().filter(|word| !failed.contains(word)).collect();
    let is_option =
        |word: &str| word.starts_with("--") && !word.contains('=') && !["--help", "--version"].contains(&word);
    match added[..] {
        [option] if other == program && fixed.len() == failed.len() + 1 && is_option(option) => {
            Some((short.clone(), format!("{short} {option}")))
        }
        _ => None,
    }
}

/// The words of `line` up to its first pipe, redirect or quotation, and past a move to an absolute path.
fn plain_words(line: &str) -> Vec<&str> {
    let is_plain = |word: &&str| *word == "&&" || word.chars().all(|c| c.is_alphanumeric() || "_-./:=@".contains(c));
    let mut words: Vec<_> = line.split_whitespace().take_while(is_plain).collect();
    if matches!(words[..], ["cd", folder, "&&", ..] if folder.starts_with('/')) {
        words.drain(..3);
    }
    words
}
