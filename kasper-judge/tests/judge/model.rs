//! A model that follows a script, and the replies for it.

use std::{collections::VecDeque, sync::Mutex, time::Duration};

use async_trait::async_trait;
use kasper_core::{
    engines::{JudgeError, Scorecard},
    ports::{Model, ModelError, Request},
};
use kasper_judge::QUESTIONS;
use serde_json::{Value, json};

use crate::session::Session;

/// A verdict, which is built one answer at a time.
#[derive(Clone, Debug)]
pub struct Reply(pub Value);

impl Reply {
    pub fn all(answer: &str) -> Self {
        Self(QUESTIONS.iter().map(|question| (question.id, json!({ "answer": answer, "quote": "" }))).collect())
    }

    pub fn set(mut self, id: &str, member: Value) -> Self {
        self.0[id] = member;
        self
    }

    pub fn no(self, id: &str, quote: &str) -> Self {
        self.set(id, json!({ "answer": "no", "quote": quote }))
    }

    pub fn text(&self) -> String {
        self.0.to_string()
    }
}

/// Gives its outcomes in turn, and records what it was asked and how long it was told to wait.
#[derive(Default)]
pub struct Scripted {
    outcomes: Mutex<VecDeque<Result<String, ModelError>>>,
    pub requests: Mutex<Vec<Request>>,
    pub waits: Mutex<Vec<Duration>>,
}

impl Scripted {
    pub fn new(outcomes: impl IntoIterator<Item = Result<String, ModelError>>) -> Self {
        Self { outcomes: Mutex::new(outcomes.into_iter().collect()), ..Self::default() }
    }
}

#[async_trait]
impl Model for Scripted {
    fn name(&self) -> String {
        "scripted".into()
    }

    async fn complete(&self, request: &Request) -> Result<String, ModelError> {
        self.requests.lock().unwrap().push(request.clone());
        self.outcomes.lock().unwrap().pop_front().expect("more calls than were scripted")
    }

    async fn wait(&self, delay: Duration) {
        self.waits.lock().unwrap().push(delay);
    }
}

impl Session {
    pub fn score(&self, model: &dyn Model) -> Result<Scorecard, JudgeError> {
        pollster::block_on(self.case().score(model))
    }

    /// The result of a single `reply`, with no retry.
    pub fn answered(self, reply: &str) -> Result<Scorecard, JudgeError> {
        self.retrying(0).score(&Scripted::new([Ok(reply.to_owned())]))
    }
}
