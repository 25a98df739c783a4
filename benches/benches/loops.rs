//! The loop detector's time for one event: `cargo bench -p kasper-benches --bench loops`.

use divan::Bencher;
use kasper_detect::{
    Key, Observer, Settings, Watcher,
    session::{Action, Event, EventKind, FileChange, Status, ToolCall, ToolResult},
};

const KEY: Key = Key([1; 16]);
/// More than any memory of the detector holds, so that all are full and what comes round again is new.
const CALLS: u32 = 3000;

#[derive(Clone, Copy, Debug)]
enum Work {
    /// Reads on through one file, 40 lines at a time.
    Paging,
    /// Replaces ten lines.
    Editing,
    /// Runs the tests, which fail differently each time in 30 lines.
    Testing,
    /// Fails in the same way for ever, so that every signal is counted.
    Stuck,
    /// Gets a megabyte from each failing command.
    Flooded,
}

fn main() {
    divan::main();
}

/// A call and its result.
fn exchange(work: Work, step: u32) -> [Event<'static>; 2] {
    let code = |from: u32, lines: u32| -> String {
        (from..from + lines).map(|line| format!("{line:>6}\t    let order_{line} = cart.total({line})?;\n")).collect()
    };
    let shell = || Action::Shell { command: "cargo test --quiet 2>&1".into(), cwd: None };
    let failure = |lines| format!("{}error: case_{step} went wrong\nfinished in 0.{step}s", code(step, lines));
    let (action, status, output) = match work {
        Work::Paging => (
            Action::Read { path: "src/cart.rs".into(), offset: Some((40 * step).into()), limit: Some(40) },
            Status::Succeeded,
            code(40 * step, 40),
        ),
        Work::Editing => {
            let change = FileChange {
                path: "src/cart.rs".into(),
                old: code(20 * step, 10).into(),
                new: code(20 * step + 10, 10).into(),
            };
            (Action::Edit { changes: vec![change] }, Status::Succeeded, "Edited.".into())
        }
        Work::Testing => (shell(), Status::Failed, failure(30)),
        Work::Stuck => (shell(), Status::Failed, "error: could not find `Cargo.toml`".into()),
        Work::Flooded => (shell(), Status::Failed, failure(24_000)),
    };
    let input = format!(r#"{{"path":"src/cart.rs","offset":{}}}"#, 40 * step).into();
    let call = ToolCall { id: step.to_string().into(), name: "tool".into(), input, action };
    let result = ToolResult { call: call.id.clone(), status, exit_code: None, output: output.into() };
    [Event::new(step, EventKind::Call(call)), Event::new(step, EventKind::Result(result))]
}

/// A watcher whose memories are full, and the events that filled them.
fn warmed(work: Work) -> (Watcher, Vec<Event<'static>>) {
    let calls = if matches!(work, Work::Flooded) { 200 } else { CALLS };
    let events: Vec<_> = (0..calls).flat_map(|step| exchange(work, step)).collect();
    let mut watcher = Watcher::new(Settings::default(), KEY);
    events.iter().for_each(|event| drop(watcher.observe(event)));
    (watcher, events)
}

/// Calls and results alternate, so each sample is their mean.
#[divan::bench(args = [Work::Paging, Work::Editing, Work::Testing, Work::Stuck, Work::Flooded], sample_size = 100)]
fn event(bencher: Bencher<'_, '_>, work: Work) {
    let (mut watcher, events) = warmed(work);
    let mut events = events.iter().cycle();
    bencher.bench_local(|| events.next().map(|event| watcher.observe(event)));
}

/// What a hook adds to that: the state at its largest, to JSON and back.
#[divan::bench]
fn save_and_resume(bencher: Bencher<'_, '_>) {
    let (watcher, _) = warmed(Work::Paging);
    bencher.bench_local(|| {
        let saved = serde_json::from_str(&serde_json::to_string(&watcher.save()).ok()?).ok()?;
        Watcher::resume(Settings::default(), &saved, KEY).ok()
    });
}
