//! Builds sessions, one step for each call.

use kasper_detect::{
    Episode, Key, Loop, Nudge, Observer, Settings, Timestamp, Watcher,
    session::{Action, Channel, Event, EventKind, FileChange, HarnessKind, Status, Text, ToolCall, ToolResult},
};

pub const KEY: Key = Key([7; 16]);

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub events: Vec<Event<'static>>,
    step: u32,
    /// The present moment, and how far each event moves it.
    clock: Option<(i64, i64)>,
}

/// Lines `from..to` of a file, as a read tool shows them.
pub fn page(name: &str, from: u64, to: u64) -> String {
    (from..to).map(|line| format!("{line:>6}\tlet {name}_{line} = load({line});\n")).collect()
}

fn text<Author>(text: &str) -> Text<'static, Author> {
    text.to_owned().into()
}

impl Session {
    /// One that has had enough actions for the detector to speak. The next step is 1.
    pub fn new() -> Self {
        let mut session = Self::default();
        for file in 0..8 {
            session.ok(&format!("cat earlier{file}"), &format!("text {file}"));
        }
        session.person("Now for the next thing.");
        session.events.iter_mut().for_each(|event| event.step = 0);
        Self { step: 0, ..session }
    }

    /// As [`Self::new`], with an event every `seconds`.
    pub fn timed(seconds: i64) -> Self {
        Self { clock: Some((0, 1000 * seconds)), ..Self::new() }
    }

    pub fn idle(&mut self, seconds: i64) -> &mut Self {
        self.clock.as_mut().unwrap().0 += 1000 * seconds;
        self
    }

    pub fn times(&mut self, times: u64, mut each: impl FnMut(&mut Self, u64) -> &mut Self) -> &mut Self {
        for time in 0..times {
            each(self, time);
        }
        self
    }

    /// Adds an event to the current step.
    pub fn also(&mut self, kind: EventKind<'static>) -> &mut Self {
        let at = self.clock.as_mut().map(|(now, gap)| {
            *now += *gap;
            Timestamp::from_millis(*now)
        });
        self.events.push(Event { at, ..Event::new(self.step, kind) });
        self
    }

    pub fn event(&mut self, kind: EventKind<'static>) -> &mut Self {
        self.step += 1;
        self.also(kind)
    }

    pub fn person(&mut self, words: &str) -> &mut Self {
        self.event(EventKind::Person { text: text(words), channel: Channel::Prompt })
    }

    pub fn say(&mut self, words: &str) -> &mut Self {
        self.event(EventKind::Agent(text(words)))
    }

    pub fn rejected(&mut self, words: &str) -> &mut Self {
        self.event(EventKind::Harness { text: text(words), kind: HarnessKind::Rejection })
    }

    pub fn call(&mut self, name: &str, input: &str, action: Action<'static>) -> &mut Self {
        let id = (self.step + 1).to_string().into();
        self.event(EventKind::Call(ToolCall { id, name: name.to_owned().into(), input: text(input), action }))
    }

    /// Ends the call of `step`.
    pub fn result_of(&mut self, step: u32, status: Status, output: &str) -> &mut Self {
        let exit_code = (status == Status::Failed).then_some(1);
        self.also(EventKind::Result(ToolResult {
            call: step.to_string().into(),
            status,
            exit_code,
            output: text(output),
        }))
    }

    pub fn result(&mut self, status: Status, output: &str) -> &mut Self {
        self.result_of(self.step, status, output)
    }

    pub fn start(&mut self, command: &str) -> &mut Self {
        self.call("bash", command, Action::Shell { command: text(command), cwd: None })
    }

    pub fn ok(&mut self, command: &str, output: &str) -> &mut Self {
        self.start(command).result(Status::Succeeded, output)
    }

    pub fn fail(&mut self, command: &str, output: &str) -> &mut Self {
        self.start(command).result(Status::Failed, output)
    }

    pub fn tool(&mut self, name: &str, input: &str, output: &str) -> &mut Self {
        self.call(name, input, Action::Other).result(Status::Succeeded, output)
    }

    pub fn read(&mut self, path: &str, from: u64, to: u64) -> &mut Self {
        let action = Action::Read { path: path.to_owned().into(), offset: Some(from), limit: Some(to - from) };
        let input = format!(r#"{{"path":"{path}","offset":{from},"limit":{}}}"#, to - from);
        self.call("read", &input, action).result(Status::Succeeded, &page(path, from, to))
    }

    pub fn search(&mut self, input: &str, output: &str) -> &mut Self {
        self.call("grep", input, Action::Search { pattern: text(input), path: None }).result(Status::Succeeded, output)
    }

    pub fn try_edit(&mut self, path: &str, old: &str, new: &str) -> &mut Self {
        let changes = vec![FileChange { path: path.to_owned().into(), old: text(old), new: text(new) }];
        self.call("edit", "", Action::Edit { changes })
    }

    pub fn edit(&mut self, path: &str, old: &str, new: &str) -> &mut Self {
        self.try_edit(path, old, new).result(Status::Succeeded, "Edited.")
    }

    pub fn bad_edit(&mut self, path: &str, old: &str, new: &str) -> &mut Self {
        self.try_edit(path, old, new).result(Status::Failed, &format!("String to replace not found in file.\n{old}"))
    }

    pub fn found_with(&self, settings: Settings) -> Vec<Loop> {
        let mut watcher = Watcher::new(settings, KEY);
        self.events.iter().flat_map(|event| watcher.observe(event)).collect()
    }

    pub fn nudges_with(&self, settings: Settings) -> Vec<Nudge> {
        let nudge = |found| if let Loop::Nudge(nudge) = found { Some(nudge) } else { None };
        self.found_with(settings).into_iter().filter_map(nudge).collect()
    }

    /// Each episode, at its full extent.
    pub fn episodes(&self) -> Vec<Episode> {
        let mut episodes: Vec<Episode> = Vec::new();
        for found in self.found_with(Settings::default()) {
            match found {
                Loop::Began(episode) => episodes.push(episode),
                Loop::Grew(extent) => episodes.last_mut().unwrap().extent = extent,
                Loop::Nudge(_) => {}
            }
        }
        episodes
    }

    #[track_caller]
    pub fn is_quiet(&self) {
        assert_eq!(self.found_with(Settings::default()), []);
    }

    /// Asserts the first nudge's step and kind, and returns its words.
    #[track_caller]
    pub fn is_nudged(&self, step: u32, kind: &str) -> String {
        let first = self.nudges_with(Settings::default()).into_iter().next().expect("no nudge");
        assert_eq!((first.step, first.kind.as_str()), (step, kind), "{first:?}");
        first.message
    }
}
