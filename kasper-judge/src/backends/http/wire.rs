//! The two wire formats.

use kasper_core::ports::Request;
use serde_json::{Value, json};

use crate::Api;

/// The most tokens of a reply. A verdict has under a thousand, and a reasoning model thinks within the same limit.
const REPLY_TOKENS: u32 = 8_192;

/// A parameter that helps, but that some servers or models refuse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extra {
    Schema,
    Temperature,
    TokenLimit,
}

impl Extra {
    pub fn of(api: Api) -> Vec<Self> {
        match api {
            Api::OpenAi => vec![Self::Schema, Self::Temperature, Self::TokenLimit],
            // Here the token limit is required.
            Api::Anthropic => vec![Self::Schema, Self::Temperature],
        }
    }

    /// Whether a server's `message`, in lower case, is about this parameter.
    pub fn is_named_in(self, message: &str) -> bool {
        let names: &[&str] = match self {
            Self::Schema => &["response_format", "output_config", "schema", "structured output", "grammar"],
            Self::Temperature => &["temperature"],
            Self::TokenLimit => &["max_tokens"],
        };
        names.iter().any(|name| message.contains(name))
    }
}

pub fn headers(api: Api, key: Option<&str>) -> Vec<(&'static str, String)> {
    let mut headers = vec![("content-type", "application/json".to_owned())];
    match api {
        Api::OpenAi => headers.extend(key.map(|key| ("authorization", format!("Bearer {key}")))),
        Api::Anthropic => {
            headers.push(("anthropic-version", "2023-06-01".to_owned()));
            headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
        }
    }
    headers
}

pub fn body(api: Api, model: Option<&str>, request: &Request, extras: &[Extra]) -> Value {
    let Request { system, prompt, schema } = request;
    let user = json!({ "role": "user", "content": prompt });
    let mut body = match api {
        Api::OpenAi => json!({ "messages": [{ "role": "system", "content": system }, user] }),
        Api::Anthropic => json!({ "system": system, "messages": [user], "max_tokens": REPLY_TOKENS }),
    };
    if let Some(model) = model {
        body["model"] = model.into();
    }
    for extra in extras {
        let (name, value) = match (extra, api) {
            (Extra::Schema, _) if schema.is_null() => continue,
            (Extra::Schema, Api::OpenAi) => {
                let format = json!({ "name": "reply", "strict": true, "schema": schema });
                ("response_format", json!({ "type": "json_schema", "json_schema": format }))
            }
            (Extra::Schema, Api::Anthropic) => {
                ("output_config", json!({ "format": { "type": "json_schema", "schema": schema } }))
            }
            (Extra::Temperature, _) => ("temperature", 0.into()),
            (Extra::TokenLimit, _) => ("max_tokens", REPLY_TOKENS.into()),
        };
        body[name] = value;
    }
    body
}

/// The model's text without its reasoning, or `None` if `response` is not in this format.
pub fn reply(api: Api, response: &Value) -> Option<String> {
    let content = match api {
        Api::OpenAi => {
            let message = response.pointer("/choices/0/message")?;
            if message["refusal"].is_string() && message["content"].is_null() {
                &message["refusal"]
            } else {
                &message["content"]
            }
        }
        Api::Anthropic => response.get("content")?,
    };
    Some(match content {
        Value::Array(blocks) => {
            blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str()).collect()
        }
        text => text.as_str().unwrap_or_default().to_owned(),
    })
}
