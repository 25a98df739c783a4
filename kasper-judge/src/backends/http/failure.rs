//! What went wrong with a call, and what the user can do about it.

use std::{
    io,
    time::{Duration, SystemTime},
};

use kasper_core::ports::ModelError;
use serde_json::Value;
use ureq::http::{HeaderMap, response::Parts};

use super::{HttpModel, LONGEST_RESPONSE, SHORTEST_SECRET, wire::Extra};
use crate::backends::one_line;

/// A failed call. Its texts may still hold the key.
pub enum Failure {
    Transport(ureq::Error),
    Status {
        code: u16,
        message: String,
        retry_after: Option<Duration>,
    },
    /// The server answered with something other than a model's reply.
    WrongFormat,
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        Self::Transport(error)
    }
}

impl Failure {
    /// From a response with a bad status, or with an `error` in its body: gateways send those under 200.
    pub fn of_response(head: &Parts, error: &Value, body: &str) -> Self {
        let inner_code = || error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let code = if head.status.is_success() { inner_code().unwrap_or(200) } else { head.status.as_u16() };
        let message = match (error["message"].as_str().or(error.as_str()), error["code"].as_str()) {
            (Some(message), Some(name)) => format!("{message} ({name})"),
            (message, _) => message.unwrap_or(body).to_owned(),
        };
        Self::Status { code, message, retry_after: retry_after(&head.headers) }
    }

    /// The parameters to try next, if this failure may be an objection to some of `extras`.
    pub fn fewer(&self, extras: &[Extra]) -> Option<Vec<Extra>> {
        let Self::Status { code: code @ (400 | 404 | 422 | 500 | 501), message, .. } = self else { return None };
        let message = message.to_lowercase();
        let unnamed: Vec<_> = extras.iter().copied().filter(|extra| !extra.is_named_in(&message)).collect();
        if unnamed.len() < extras.len() {
            return Some(unnamed);
        }
        // Not every server says what it objects to.
        (matches!(code, 400 | 422) && !extras.is_empty() && !is_too_long(&message)).then(Vec::new)
    }

    pub fn explain(self, model: &HttpModel) -> ModelError {
        let server = &model.address.server;
        let shown = |message: &str| one_line(&model.masked(message, SHORTEST_SECRET));
        match self {
            Self::Transport(ureq::Error::Timeout(_)) => ModelError::Timeout(model.timeout),
            Self::Transport(ureq::Error::BodyExceedsLimit(_)) => ModelError::Refused(format!(
                "{server} sent more than {} MiB, which is no reply",
                LONGEST_RESPONSE >> 20
            )),
            Self::Transport(ureq::Error::Io(error)) if is_broken_off(&error) => {
                ModelError::Busy { cause: format!("{server} broke the connection off"), retry_after: None }
            }
            Self::Transport(error) => ModelError::Unavailable(format!(
                "{server} cannot be reached ({}); check that it is running, and `judge.url`",
                shown(&error.to_string())
            )),
            Self::WrongFormat => ModelError::Unavailable(format!(
                "{server} did not answer as a model does; check `judge.url` and `judge.api`"
            )),
            Self::Status { code, message, retry_after } => {
                let said = shown(&message);
                let cause = format!("{server} answered {code}{}{said}", if said.is_empty() { "" } else { ": " });
                let message = message.to_lowercase();
                match next_step(code, &message, model) {
                    Some(step) => ModelError::Unavailable(format!("{cause}; {step}")),
                    None if code != 429 && is_too_long(&message) => {
                        ModelError::Refused(format!("{cause}; lower `max_score_input_chars`"))
                    }
                    None if matches!(code, 408 | 409 | 425 | 429 | 500..) => ModelError::Busy { cause, retry_after },
                    None => ModelError::Refused(cause),
                }
            }
        }
    }
}

/// What the user must do, if no call can work until then.
fn next_step(code: u16, message: &str, model: &HttpModel) -> Option<&'static str> {
    let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
    let bad_key = matches!(code, 401 | 403) || (code == 400 && says(&["api key", "api_key"]));
    Some(match code {
        _ if bad_key && model.api_key.is_none() => "set `judge.api_key_env` to the variable that holds your key",
        _ if bad_key => "check the key in the variable that `judge.api_key_env` names",
        _ if code == 402 || says(&["insufficient_quota", "credit balance"]) => "add credit, or choose another judge",
        300..400 => "redirects are not followed, so set `judge.url` to the final address",
        404 | 405 => "check `judge.url` and `model`",
        407 => "check the login in your proxy variable",
        400 | 422 if is_too_long(message) => return None,
        400 | 422 if model.model.is_none() && says(&["model"]) => "set `model`",
        400 | 422 if says(&["invalid model", "valid model", "unknown model", "model_not_found"]) => "check `model`",
        _ => return None,
    })
}

fn is_too_long(message: &str) -> bool {
    ["context", "too long", "too large"].iter().any(|words| message.contains(words))
}

fn is_broken_off(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
}

/// `Retry-After`, in seconds or as a date. A date is compared with the server's own clock, where it tells that.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let date = |name| httpdate::parse_http_date(header(name)?).ok();
    match header("retry-after")?.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            Some(date("retry-after")?.duration_since(date("date").unwrap_or_else(SystemTime::now)).unwrap_or_default())
        }
    }
}
