//! From a URL as a person types it to the one that is posted to.

use std::net::IpAddr;

use kasper_core::ports::ModelError;
use ureq::http::Uri;

use crate::Api;

/// The paths of Ollama's own API, which it serves beside the compatible ones.
const OLLAMA_PATHS: [&str; 2] = ["/api/chat", "/api/generate"];

pub struct Address {
    /// The whole URL, credentials included.
    pub url: String,
    pub api: Api,
    /// The host and port: all of the URL that is ever shown.
    pub server: String,
    /// Whether the server is this machine.
    pub is_local: bool,
    /// What in the URL may be a credential.
    pub secrets: Vec<String>,
}

impl Address {
    pub fn parse(typed: &str, api: Option<Api>) -> Result<Self, ModelError> {
        let invalid = || ModelError::Unavailable("`judge.url` is no HTTP URL such as http://localhost:11434".into());
        let (scheme, rest) =
            typed.trim().split_once("://").map_or((None, typed.trim()), |(scheme, rest)| (Some(scheme), rest));
        let uri: Uri = format!("http://{rest}").parse().map_err(|_| invalid())?;
        let authority = uri.authority().ok_or_else(invalid)?;
        let (user, server) = authority.as_str().rsplit_once('@').unwrap_or(("", authority.as_str()));
        let host = authority.host().to_ascii_lowercase();
        // What follows a colon and is no port is likely to be part of a password.
        if host.is_empty() || (server.len() > host.len() && authority.port().is_none()) {
            return Err(invalid());
        }
        let is_local = is_local(&host);
        let scheme = scheme.map_or_else(|| if is_local { "http" } else { "https" }.into(), str::to_ascii_lowercase);
        if scheme != "http" && scheme != "https" {
            return Err(invalid());
        }

        let path = uri.path().trim_end_matches('/');
        let api = api.unwrap_or_else(|| guess_api(&host, path));
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let values = uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.rsplit('=').next());
        Ok(Self {
            url: format!("{scheme}://{authority}{}{query}", full_path(path, api)),
            api,
            server: server.to_owned(),
            is_local,
            secrets: user.split(':').chain(values).map(str::to_owned).collect(),
        })
    }
}

fn is_local(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

fn guess_api(host: &str, path: &str) -> Api {
    let anthropic =
        host == "api.anthropic.com" || path.ends_with("/messages") || path.split('/').any(|part| part == "anthropic");
    if anthropic && !path.ends_with("/chat/completions") { Api::Anthropic } else { Api::OpenAi }
}

/// Completes a base path as each vendor's own client does: OpenAI's base holds the version, and Anthropic's does not.
fn full_path(path: &str, api: Api) -> String {
    let path = if OLLAMA_PATHS.contains(&path) { "" } else { path };
    match api {
        _ if path.ends_with("/chat/completions") || path.ends_with("/messages") => path.to_owned(),
        Api::OpenAi if path.is_empty() => "/v1/chat/completions".to_owned(),
        Api::OpenAi => format!("{path}/chat/completions"),
        Api::Anthropic => format!("{}/v1/messages", path.strip_suffix("/v1").unwrap_or(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_completed_as_people_mean_them() {
        for (typed, api, url) in [
            ("http://localhost:11434", Api::OpenAi, "http://localhost:11434/v1/chat/completions"),
            (" localhost:11434/ ", Api::OpenAi, "http://localhost:11434/v1/chat/completions"),
            ("http://localhost:11434/api/chat", Api::OpenAi, "http://localhost:11434/v1/chat/completions"),
            ("HTTP://[::1]:8080/v1/", Api::OpenAi, "http://[::1]:8080/v1/chat/completions"),
            ("llm.example/v1beta/openai", Api::OpenAi, "https://llm.example/v1beta/openai/chat/completions"),
            ("https://llm.example/chat/completions?v=2", Api::OpenAi, "https://llm.example/chat/completions?v=2"),
            ("https://api.anthropic.com", Api::Anthropic, "https://api.anthropic.com/v1/messages"),
            ("https://api.anthropic.com/v1", Api::Anthropic, "https://api.anthropic.com/v1/messages"),
            ("https://llm.example/anthropic", Api::Anthropic, "https://llm.example/anthropic/v1/messages"),
            ("http://127.0.0.1:1/v1/messages", Api::Anthropic, "http://127.0.0.1:1/v1/messages"),
        ] {
            let address = Address::parse(typed, None).unwrap();
            assert_eq!((address.api, address.url.as_str()), (api, url), "{typed}");
        }
    }

    #[test]
    fn what_is_no_url_is_refused_without_being_repeated() {
        for typed in ["", "http://", "ftp://llm.example", "http://two words", "https://me:hunter2/x@llm.example"] {
            let error = Address::parse(typed, None).err().unwrap().to_string();
            assert!(error.starts_with("`judge.url` is no HTTP URL") && !error.contains("hunter2"), "{typed}");
        }
    }

    #[test]
    fn only_this_machine_is_local() {
        for host in ["localhost", "llm.localhost", "127.0.0.1", "127.8.0.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"] {
            assert!(is_local(host), "{host}");
        }
        for host in ["localhost.example", "notlocalhost", "127.0.0.1.example", "192.0.2.1"] {
            assert!(!is_local(host), "{host}");
        }
    }
}
