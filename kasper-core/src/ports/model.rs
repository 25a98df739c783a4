//! A language model, the only asynchronous port.

use std::time::Duration;

use async_trait::async_trait;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

/// The most bytes of a reply that are searched.
const LONGEST_REPLY: usize = 128 << 10;

/// One question to a model, with no history and no tools.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Request {
    /// The instructions.
    pub system: String,
    /// The material, already redacted.
    pub prompt: String,
    /// The JSON Schema of the reply, for backends that can enforce one.
    pub schema: Value,
}

impl Request {
    /// The first word of everything that Kasper says to a model. A session that opens with it is Kasper's own.
    pub const MARK: &str = "[Kasper]";

    /// The instructions and then the material, for a model that takes only one text.
    pub fn text(&self) -> String {
        format!("{}{}", self.system, self.prompt)
    }
}

/// The schema of an object with exactly these `members`, in the subset that strict servers accept.
pub fn closed_object(members: Vec<(&str, Value)>) -> Value {
    let required: Vec<_> = members.iter().map(|(name, _)| *name).collect();
    let properties: Map<_, _> = members.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// The last JSON object in `reply` that is an `Answer`, whatever surrounds it.
pub fn answer_in<Answer: DeserializeOwned>(reply: &str) -> Option<Answer> {
    let answer_at = |(start, _)| serde_json::Deserializer::from_str(&reply[start..]).into_iter().next()?.ok();
    (reply.len() <= LONGEST_REPLY).then(|| reply.rmatch_indices('{').find_map(answer_at))?
}

/// Why a model gave no reply. The texts hold no secrets.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// The call was ended because it took too long.
    #[error("no reply within {} s", .0.as_secs())]
    Timeout(Duration),
    /// A fault that may pass, such as a rate limit.
    #[error("{cause}")]
    Busy {
        /// What went wrong.
        cause: String,
        /// How long the server asked us to wait.
        retry_after: Option<Duration>,
    },
    /// This request was refused, though another might not be.
    #[error("{0}")]
    Refused(String),
    /// No request can work until the user acts: a missing program, login or key.
    #[error("{0}")]
    Unavailable(String),
}

/// Answers requests.
#[cfg_attr(target_family = "wasm", async_trait(?Send))]
#[cfg_attr(not(target_family = "wasm"), async_trait)]
pub trait Model: Send + Sync {
    /// What to call it in a report. It holds no secret.
    fn name(&self) -> String;

    /// Sends `request` once, and returns the reply's text.
    async fn complete(&self, request: &Request) -> Result<String, ModelError>;

    /// Lets `delay` pass before a retry. Engines have no clock, so the backend does the waiting.
    async fn wait(&self, delay: Duration);
}
