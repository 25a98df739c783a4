//! Memory is flat over a million events. This is a program of its own, since it counts every allocation.
#![cfg(test)]

use kasper_detect::{
    Key, Observer, Settings, Watcher,
    session::{Action, Event, EventKind, Status, ToolCall, ToolResult},
};
use peak_alloc::PeakAlloc;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// Five events of one endless request: a remark, a call that never ends, a call with its result, and the end of a turn.
fn lap(number: u32) -> [EventKind<'static>; 5] {
    let call = |id: String, command: String| {
        let action = Action::Shell { command: command.into(), cwd: None };
        EventKind::Call(ToolCall { id: id.into(), name: "bash".into(), input: "".into(), action })
    };
    // Three laps in fifty are a loop, each time another.
    let (status, subject) = if number % 50 < 3 { (Status::Failed, number / 50) } else { (Status::Succeeded, number) };
    let output = format!("r{subject}").into();
    [
        EventKind::Agent(format!("s{number}").into()),
        call(format!("lost{number}"), "x".into()),
        call(number.to_string(), format!("c{subject}")),
        EventKind::Result(ToolResult { call: number.to_string().into(), status, exit_code: None, output }),
        EventKind::TurnEnd,
    ]
}

#[test]
fn memory_is_flat_over_a_million_events() {
    let mut watcher = Watcher::new(Settings::default(), Key([1; 16]));
    let mut run = |laps: std::ops::Range<u32>| {
        let events = laps.flat_map(|number| lap(number).map(|kind| Event::new(number, kind)));
        let found: usize = events.map(|event| watcher.observe(&event).len()).sum();
        assert!(found > 0);
        ALLOCATOR.current_usage()
    };
    let early = run(0..20_000);
    let late = run(20_000..200_000);
    // The regex library fills its bounded caches as it goes. One byte kept for each event would be 900 kB.
    assert!(late <= early + 128 * 1024, "{early} bytes grew to {late}");
}
