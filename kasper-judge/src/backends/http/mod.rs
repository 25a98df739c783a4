//! An HTTP endpoint as the model.

mod address;
mod failure;
mod wire;

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use kasper_core::{
    ports::{Model, ModelError, Request},
    redact::MASK,
};
use serde_json::Value;
use ureq::{Agent, Proxy, http::HeaderValue, tls::TlsConfig};

use self::{address::Address, failure::Failure, wire::Extra};
use super::one_line;
use crate::Api;

/// The most bytes that are read of a response.
const LONGEST_RESPONSE: u64 = 2 << 20;

/// A credential shorter than this is a placeholder for a server that wants none, and masking it would garble messages.
const SHORTEST_SECRET: usize = 4;

/// In a reply only real keys are masked: a stand-in such as `ollama` may be a word of the session that it quotes.
const SHORTEST_REAL_KEY: usize = 16;

/// Where a model is served.
#[derive(Clone)]
pub struct Endpoint {
    /// A base URL such as `http://localhost:11434` or `https://api.openai.com/v1`, or the full path.
    pub url: String,
    /// Its wire format, or `None` to tell that from the URL.
    pub api: Option<Api>,
    /// The model. A server that has only one needs no name.
    pub model: Option<String>,
    /// The key, if the server wants one.
    pub api_key: Option<String>,
    /// How long one call may take in all.
    pub timeout: Duration,
}

impl fmt::Debug for Endpoint {
    /// Leaves out the key, and the URL, which may hold one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("api", &self.api).field("model", &self.model).finish_non_exhaustive()
    }
}

/// Asks an OpenAI- or Anthropic-style server.
pub struct HttpModel {
    agent: Agent,
    address: Address,
    model: Option<String>,
    api_key: Option<String>,
    timeout: Duration,
    /// The optional parameters that this server is not known to refuse.
    extras: Mutex<Vec<Extra>>,
}

impl HttpModel {
    /// Checks `endpoint`, without connecting to it.
    pub fn new(endpoint: Endpoint) -> Result<Self, ModelError> {
        let address = Address::parse(&endpoint.url, endpoint.api)?;
        let given = |value: Option<String>| Some(value?.trim().to_owned()).filter(|value| !value.is_empty());
        let api_key = given(endpoint.api_key);
        if api_key.as_ref().is_some_and(|key| !key.is_ascii() || HeaderValue::from_str(key).is_err()) {
            let advice =
                "the API key holds a character that no key has; check the variable that `judge.api_key_env` names";
            return Err(ModelError::Unavailable(advice.into()));
        }
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no large C build")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
            .proxy(if address.is_local { None } else { Proxy::try_from_env() })
            // A redirect would take the key and the session to a server that the user never named.
            .max_redirects(0)
            .http_status_as_error(false)
            // A model takes longer to answer than to connect to, and an idle connection may have been closed.
            .max_idle_connections(0)
            .user_agent(concat!("kasper/", env!("CARGO_PKG_VERSION")))
            .build();
        let (model, extras) = (given(endpoint.model), Mutex::new(Extra::of(address.api)));
        Ok(Self { agent: config.into(), address, model, api_key, timeout: endpoint.timeout, extras })
    }

    /// Sends `request`, and again with fewer optional parameters for as long as the server objects to them.
    fn ask(&self, request: &Request) -> Result<String, Failure> {
        let started = Instant::now();
        let known_extras = || self.extras.lock().unwrap_or_else(PoisonError::into_inner);
        let mut extras = known_extras().clone();
        loop {
            let body = wire::body(self.address.api, self.model.as_deref(), request, &extras);
            match self.post(&body, self.timeout.saturating_sub(started.elapsed())) {
                Ok(reply) => {
                    *known_extras() = extras;
                    return Ok(reply);
                }
                Err(failure) => extras = failure.fewer(&extras).ok_or(failure)?,
            }
        }
    }

    fn post(&self, body: &Value, timeout: Duration) -> Result<String, Failure> {
        let mut post = self.agent.post(&self.address.url).config().timeout_global(Some(timeout)).build();
        for (name, value) in wire::headers(self.address.api, self.api_key.as_deref()) {
            post = post.header(name, value);
        }
        let (head, body) = post.send(body.to_string())?.into_parts();
        let body = body.into_with_config().limit(LONGEST_RESPONSE).read_to_vec()?;
        let body = String::from_utf8_lossy(&body);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        if !head.status.is_success() || !json["error"].is_null() {
            return Err(Failure::of_response(&head, &json["error"], &body));
        }
        wire::reply(self.address.api, &json).ok_or(Failure::WrongFormat)
    }

    /// `text` without the key or the URL's credentials, which some servers repeat.
    fn masked(&self, text: &str, shortest: usize) -> String {
        let secrets = self.api_key.iter().chain(&self.address.secrets).filter(|secret| secret.len() >= shortest);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }
}

#[async_trait]
impl Model for HttpModel {
    fn name(&self) -> String {
        match &self.model {
            Some(model) => format!("{} at {}", one_line(model), self.address.server),
            None => self.address.server.clone(),
        }
    }

    async fn complete(&self, request: &Request) -> Result<String, ModelError> {
        self.ask(request).map(|reply| self.masked(&reply, SHORTEST_REAL_KEY)).map_err(|failure| failure.explain(self))
    }

    async fn wait(&self, delay: Duration) {
        thread::sleep(delay);
    }
}
