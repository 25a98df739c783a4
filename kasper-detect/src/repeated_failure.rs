//! The same call failing in the same way, with nothing changed in between.
//!
//! Running a test again after an edit is work, and so is a failure whose text moves on. Neither counts.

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
    edits: bool,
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
            // The model words a command's description anew each time.
            Action::Shell { command, cwd } => Fingerprint::of(&*command.get()).and(cwd.as_deref().unwrap_or_default()),
            _ => Fingerprint::of(&*call.input.get()),
        };
        if self.pending.len() == MAX_PENDING {
            self.pending.pop_front();
        }
        let edits = matches!(call.action, Action::Edit { .. });
        self.pending.push_back(Pending {
            id: Fingerprint::of(&*call.id),
            call: arguments.and(&*call.name),
            step,
            edits,
        });
    }

    fn ended(&mut self, result: &ToolResult<'_>, event: &Event<'_>) -> Option<Loop> {
        let id = Fingerprint::of(&*result.call);
        let made = self.pending.remove(self.pending.iter().rposition(|pending| pending.id == id)?)?;
        self.results += 1;
        self.streaks.retain(|streak| self.results.saturating_sub(streak.last_result) <= WINDOW);
        let earlier = self.streaks.iter().position(|streak| streak.call == made.call).map(|at| self.streaks.remove(at));
        if result.status != Status::Failed {
            if made.edits {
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
