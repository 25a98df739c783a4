//! The runtime as a library, with ports and engines of the caller's own.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use kasper_core::{
    engines::{Key, Loop, LoopDetector, Observer, SavedState, StateError},
    ports::{Model, ModelError},
    session::Event,
};
use kasper_runtime::{
    AuditOptions, Backend, Backends, Kasper, Ports, Progress, ScoreOptions, Selector, Task, native::Native,
};

use crate::sandbox::{Sandbox, USER_CONFIG};

const SESSION: &str = "person: Build it.\nok: make\nagent: It builds.";

/// Notes whatever the runtime tells it.
struct Recorder<T>(Mutex<Vec<T>>);

impl<T> Recorder<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Progress for Recorder<(Task, usize, usize)> {
    fn report(&self, task: Task, done: usize, total: usize) {
        self.0.lock().unwrap().push((task, done, total));
    }
}

impl Backends for Recorder<Duration> {
    fn has(&self, _: &str) -> bool {
        true
    }

    fn connect(&self, _: Backend, timeout: Duration) -> Result<Box<dyn Model>, ModelError> {
        self.0.lock().unwrap().push(timeout);
        Err(ModelError::Unavailable("no model here".into()))
    }
}

/// Finds nothing, and marks its saved state.
struct Marker;

impl Observer<Loop> for Marker {
    fn observe(&mut self, _: &Event<'_>) -> Vec<Loop> {
        Vec::new()
    }

    fn save(&self) -> SavedState {
        SavedState::of(&"resumed")
    }
}

/// A detector that notes from which state each scan begins.
struct Starts(Arc<Recorder<String>>);

impl LoopDetector for Starts {
    fn lesson(&self, _: &str) -> Option<String> {
        None
    }

    fn version(&self) -> String {
        "starts".into()
    }

    fn watch(&self, state: &SavedState, _: Key) -> Result<Box<dyn Observer<Loop>>, StateError> {
        self.0.0.lock().unwrap().push(state.restore::<Option<String>>()?.unwrap_or("fresh".into()));
        Ok(Box::new(Marker))
    }
}

fn ports(sandbox: &Sandbox) -> Ports {
    Ports::native([("HOME", sandbox.home.to_str().unwrap())].into_iter().collect())
}

#[test]
fn a_log_is_scanned_anew_resumed_or_left_alone_as_it_needs() {
    let sandbox = Sandbox::new();
    sandbox.session("a", 1, SESSION);
    sandbox.run("audit");
    let starts = Arc::new(Recorder::new());
    let audit = || {
        let mut kasper = Kasper::open(ports(&sandbox), &sandbox.project, Native::now()).unwrap();
        kasper.engines_mut().loops = Box::new(Starts(starts.clone()));
        kasper.audit(&AuditOptions::default()).unwrap();
        starts.take().pop()
    };
    assert_eq!(audit().as_deref(), Some("fresh"), "another engine's findings are no use");
    assert_eq!(audit(), None);
    sandbox.session("a", 1, &format!("{SESSION}\n{SESSION}"));
    assert_eq!(audit().as_deref(), Some("resumed"));
    sandbox.session("a", 1, &[SESSION; 3].join("\n").replacen("make", "bake", 1));
    assert_eq!(audit().as_deref(), Some("fresh"));
}

#[test]
fn progress_is_reported_unless_quiet_and_the_timeout_reaches_the_backend() {
    let sandbox = Sandbox::new();
    sandbox.session("a", 1, SESSION);
    let (progress, backends) = (Arc::new(Recorder::<(Task, usize, usize)>::new()), Recorder::<Duration>::new());
    let score = |settings: &str| {
        sandbox.write(USER_CONFIG, settings);
        let kasper =
            Kasper::open(Ports { progress: progress.clone(), ..ports(&sandbox) }, &sandbox.project, Native::now())
                .unwrap();
        let options = ScoreOptions { selector: Selector::Last(1), paths: Vec::new(), dry_run: false, force: false };
        pollster::block_on(kasper.score(&options, &backends)).unwrap();
        (progress.take(), backends.take())
    };
    let reports = vec![(Task::Reading, 0, 1), (Task::Reading, 1, 1), (Task::Scoring, 0, 1), (Task::Scoring, 1, 1)];
    assert_eq!(score("{}"), (reports, vec![Duration::from_secs(120)]));
    assert_eq!(score(r#"{ "quiet": true, "scoring_timeout_ms": 10000 }"#), (Vec::new(), vec![Duration::from_secs(10)]));
}
