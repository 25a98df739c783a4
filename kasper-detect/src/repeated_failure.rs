//! The same call failing in the same way, with nothing changed in between.
//!
//! Trying again after a change is work, and so are waiting and a failure whose text moves on. None counts.

use std::{collections::VecDeque, sync::LazyLock};

use kasper_core::{
    Fingerprint,
    engines::{Loop, Observer, SavedState},
    redact,
    session::{Action, Event, EventKind, Status, Step, ToolCall, ToolResult},
};
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

/// The number of identical failures that makes a loop.
const REPEATS: u32 = 3;
/// A failure is forgotten after this many other results, which also bounds the state.
const WINDOW: u64 = 8;
/// The most calls that may await their results.
const MAX_PENDING: usize = 64;

const LOOKING: &[&str] = &["cat", "echo", "grep", "head", "ls", "pwd", "rg", "tail", "wc", "which"];

/// What differs from run to run of the same failure: durations, clock times, addresses and process ids.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds)\b|\d\d[:_]\d\d[:_]\d\d(?:[._]\d+)?|0x[0-9a-f]{6,}|(?i:pid)\W*\d+";
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is constant")
});

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RepeatedFailure {
    pending: VecDeque<Pending>,
    streaks: Vec<Streak>,
    results: u64,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    id: Fingerprint,
    call: Fingerprint,
    step: Step,
    /// Whether its success could make the same call end otherwise.
    changes: bool,
}

#[derive(Serialize, Deserialize)]
struct Streak {
    call: Fingerprint,
    error: Fingerprint,
    first_step: Step,
    repeats: u32,
    last_result: u64,
}

impl RepeatedFailure {
    fn called(&mut self, call: &ToolCall<'_>, step: Step) {
        let arguments = match &call.action {
            Action::Poll => return,
            Action::Shell { command, .. } if command.head(256).contains("sleep ") => return,
            // The model words a command's description anew each time.
            Action::Shell { command, cwd } => Fingerprint::of(&*command.get()).and(cwd.as_deref().unwrap_or_default()),
            _ => Fingerprint::of(&*call.input.get()),
        };
        if self.pending.len() == MAX_PENDING {
            self.pending.pop_front();
        }
        let changes = !only_looks(&call.action);
        self.pending.push_back(Pending {
            id: Fingerprint::of(&*call.id),
            call: arguments.and(&*call.name),
            step,
            changes,
        });
    }

    fn ended(&mut self, result: &ToolResult<'_>, event: &Event<'_>) -> Option<Loop> {
        let id = Fingerprint::of(&*result.call);
        let made = self.pending.remove(self.pending.iter().rposition(|pending| pending.id == id)?)?;
        self.results += 1;
        self.streaks.retain(|streak| self.results.saturating_sub(streak.last_result) <= WINDOW);
        let earlier = self.streaks.iter().position(|streak| streak.call == made.call).map(|at| self.streaks.remove(at));
        if result.status != Status::Failed {
            if made.changes {
                self.streaks.clear();
            }
            return None;
        }

        let output = result.output.ends(16 * 1024);
        let error = Fingerprint::of(NOISE.replace_all(output.as_bytes(), b""));
        let (first_step, repeats) = match earlier {
            Some(streak) if streak.error == error => (streak.first_step, streak.repeats.saturating_add(1)),
            _ => (made.step, 1),
        };
        self.streaks.push(Streak { call: made.call, error, first_step, repeats, last_result: self.results });
        (repeats == REPEATS).then(|| Loop {
            step: event.step,
            at: event.at,
            kind: "repeated_failure".into(),
            first_step,
            call_step: made.step,
            repeats,
            quote: redact::quote(&output, 200),
        })
    }
}

/// Whether a call plainly leaves everything as it was. In doubt it does not, which errs towards silence.
fn only_looks(action: &Action<'_>) -> bool {
    let looks = |part: &str| match (part.split_whitespace().next(), part.split_whitespace().nth(1)) {
        (Some("git"), Some(what)) => matches!(what, "status" | "log" | "diff" | "show"),
        (program, _) => program.is_none_or(|program| LOOKING.contains(&program)),
    };
    match action {
        Action::Shell { command, .. } => command.head(1024).split(['|', '&', ';', '>', '\n']).all(looks),
        Action::Read { .. } | Action::Search { .. } | Action::Web | Action::Plan => true,
        _ => false,
    }
}

impl Observer<Loop> for RepeatedFailure {
    fn observe(&mut self, event: &Event<'_>) -> Vec<Loop> {
        match &event.kind {
            EventKind::Person { .. } => self.streaks.clear(),
            EventKind::Call(call) => self.called(call, event.step),
            EventKind::Result(result) => return self.ended(result, event).into_iter().collect(),
            _ => {}
        }
        Vec::new()
    }

    fn save(&self) -> SavedState {
        SavedState::of(self)
    }
}
