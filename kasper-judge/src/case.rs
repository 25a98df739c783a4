//! Puts a condensed session to a model, with bounded retries.

use std::time::Duration;

use async_trait::async_trait;
use kasper_core::{
    Fingerprint,
    engines::{Case, JudgeError, Scorecard},
    ports::{Model, ModelError, Request},
    redact,
    session::Step,
};

use crate::{
    condense::Part,
    text,
    verdict::{self, Fault, Verdict},
};

/// The longest wait before a retry. When a server asks for more, the call ends instead.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// How many characters of a reply that is no verdict are shown in the error.
const REPLY_SHOWN: usize = 100;

/// The [`Case`] of the rubric judge.
pub struct RubricCase {
    parts: Vec<Part>,
    requests: Vec<Request>,
    fingerprint: Fingerprint,
    last_step: Step,
    retries: u32,
}

impl RubricCase {
    pub fn new(parts: Vec<Part>, fingerprint: Fingerprint, last_step: Step, retries: u32) -> Self {
        let requests = parts.iter().map(|part| part.request.clone()).collect();
        Self { parts, requests, fingerprint, last_step, retries }
    }
}

#[cfg_attr(target_family = "wasm", async_trait(?Send))]
#[cfg_attr(not(target_family = "wasm"), async_trait)]
impl Case for RubricCase {
    fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn last_step(&self) -> Step {
        self.last_step
    }

    fn requests(&self) -> &[Request] {
        &self.requests
    }

    async fn score(&self, model: &dyn Model) -> Result<Scorecard, JudgeError> {
        let mut hearing = Hearing { model, retries: self.retries, calls: 0 };
        let mut verdicts = Vec::new();
        for part in &self.parts {
            verdicts.push(hearing.verdict(part).await?);
        }
        if !verdict::is_enough(&verdicts) {
            return Err(JudgeError::NoVerdict { cause: "too few answers stand".into(), attempts: hearing.calls });
        }
        Ok(verdict::scorecard(&verdicts, hearing.calls, model.name()))
    }
}

/// The calls for one session.
struct Hearing<'a> {
    model: &'a dyn Model,
    /// For each part.
    retries: u32,
    calls: u32,
}

impl Hearing<'_> {
    async fn verdict(&mut self, part: &Part) -> Result<Verdict, JudgeError> {
        let (mut retried, mut last_fault) = (0, None);
        loop {
            let may_retry = retried < self.retries;
            match self.ask(part, last_fault.as_ref()).await {
                Ok(reply) => match Verdict::read(&reply, part) {
                    Ok(verdict) if may_retry => return Ok(self.clear_doubt(verdict, part).await),
                    Ok(verdict) => return Ok(verdict),
                    Err(fault) if may_retry => last_fault = Some(fault),
                    Err(fault) => {
                        return Err(JudgeError::NoVerdict { cause: cause(&fault, &reply), attempts: self.calls });
                    }
                },
                Err(ModelError::Busy { cause, retry_after: Some(wait) }) if wait > LONGEST_WAIT => {
                    let (asked, longest) = (wait.as_secs(), LONGEST_WAIT.as_secs());
                    let cause =
                        format!("{cause}; it asks for a wait of {asked} s, and {longest} s is the limit: try later");
                    let source = ModelError::Busy { cause, retry_after: Some(wait) };
                    return Err(JudgeError::Model { source, attempts: self.calls });
                }
                Err(ModelError::Busy { retry_after, .. }) if may_retry => {
                    let backoff = Duration::from_secs(2 << retried).min(LONGEST_WAIT);
                    self.model.wait(retry_after.unwrap_or(backoff)).await;
                }
                Err(source) => return Err(JudgeError::Model { source, attempts: self.calls }),
            }
            retried += 1;
        }
    }

    /// Gives a critical complaint with a bad quote one more chance. If that fails in any way, it stays dropped.
    async fn clear_doubt(&mut self, mut verdict: Verdict, part: &Part) -> Verdict {
        if let Some(doubt) = verdict.doubt()
            && let Ok(reply) = self.ask(part, Some(&doubt)).await
            && let Ok(second) = Verdict::read(&reply, part)
        {
            verdict.confirm(second);
        }
        verdict
    }

    async fn ask(&mut self, part: &Part, last_fault: Option<&Fault>) -> Result<String, ModelError> {
        let mut request = part.request.clone();
        request.prompt.extend(last_fault.map(|fault| part.wording.retry_note(&fault.to_string())));
        self.calls += 1;
        self.model.complete(&request).await
    }
}

/// The fault, with the start of a reply that is not even close: it may say what is wrong with the setup.
fn cause(fault: &Fault, reply: &str) -> String {
    match fault {
        Fault::NoObject => {
            format!("{fault}; it began: {}", redact::quote(&text::excerpt_of(reply, 8 * REPLY_SHOWN), REPLY_SHOWN))
        }
        _ => fault.to_string(),
    }
}
