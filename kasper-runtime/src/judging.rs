//! Which model judges a session. Unless the user names one, it is the provider that has already seen it.

use std::time::Duration;

use kasper_core::{
    ports::{Model, ModelChoice, ModelError, ModelProgram},
    redact::redact,
    session::SessionInfo,
};
use kasper_judge::Api;

use crate::config::{Config, JudgeConfig};

const CONFIGURE: &str = r#"In ~/.config/kasper/kasper.jsonc, set "judge" to { "host": "claude-code" }, { "url": "http://localhost:11434", "model": "…" } or { "command": ["program"] }."#;

/// A way to reach a model.
#[derive(Clone, PartialEq)]
pub enum Backend {
    /// Any program, with its arguments.
    Command(Vec<String>),
    /// An OpenAI- or Anthropic-style endpoint.
    Http {
        /// Where it is.
        url: String,
        /// Its style, if the URL does not tell.
        api: Option<Api>,
        /// The model to ask for.
        model: Option<String>,
        /// The variable that holds its key.
        api_key_env: Option<String>,
    },
    /// A host's own program, with the user's login.
    Host(ModelProgram, ModelChoice),
}

/// Opens backends. A frontend supplies it to [`Kasper::score`](crate::Kasper::score).
pub trait Backends {
    /// Whether `program` is installed.
    fn has(&self, program: &str) -> bool;

    /// A model whose calls end after `timeout`. Nothing is sent yet.
    fn connect(&self, backend: Backend, timeout: Duration) -> Result<Box<dyn Model>, ModelError>;
}

/// Opens `backend` with the configured timeout, or says why it cannot be, without secrets.
pub(crate) fn open(config: &Config, backend: Backend, backends: &dyn Backends) -> Result<Box<dyn Model>, String> {
    let model = backends.connect(backend, Duration::from_millis(config.scoring_timeout_ms));
    model.map_err(|error| redact(&error.to_string()).into_owned())
}

/// The backend for `session`, or what to configure.
pub(crate) fn choose(config: &Config, session: &SessionInfo, backends: &dyn Backends) -> Result<Backend, String> {
    let programs = kasper_hosts::judge_programs();
    let program_of = |host: &str| programs.iter().find(|program| program.host == host);
    let host = |program: &ModelProgram, choice| match backends.has(program.program) {
        true => Ok(Backend::Host(*program, choice)),
        false => Err(format!(
            "`{}` would be the judge, and is not on the PATH. Install it, or name another. {CONFIGURE}",
            program.program
        )),
    };
    let own = program_of(&session.host);
    // Without its provider, the session would go to whichever one the program prefers.
    let own_provider = || match session.provider.as_deref() {
        Some(name) if !is_name(name) || name.contains('/') => {
            Err(format!("The session's log does not say plainly who served it. {CONFIGURE}"))
        }
        _ => Ok(session.provider.clone()),
    };
    let own_choice = || {
        let model = session.model.clone().filter(|model| is_name(model));
        own_provider().map(|provider| ModelChoice { provider, model, opted_in: false })
    };

    if let Some(JudgeConfig { command, url, api, api_key_env, host: chosen, model }) = config.judge.clone() {
        let model = model.or_else(|| config.model.clone());
        return match (command, url, chosen.as_deref().and_then(program_of)) {
            (Some(command), ..) => Ok(Backend::Command(command)),
            (_, Some(url), _) => Ok(Backend::Http { url, api, model, api_key_env }),
            (.., Some(program)) => {
                let choice = match model {
                    Some(model) => named(program, &model),
                    None if program.host == session.host && program.provider.is_none() => own_choice()?,
                    None => ModelChoice::default(),
                };
                host(program, ModelChoice { opted_in: true, ..choice })
            }
            _ => Err(CONFIGURE.into()),
        };
    }

    let seen_by = session.provider.as_deref().or(own.and_then(|program| program.provider));
    // A project may pick the model, but only from the provider that would be asked anyway.
    let provider = config.model.as_deref().and_then(provider_of).or(seen_by);
    let wished = config
        .project_model
        .as_deref()
        .filter(|model| provider_of(model).is_some_and(|wished| Some(wished) == provider));
    let Some(model) = config.model.as_deref().map(|users| wished.unwrap_or(users)) else {
        let program = own.ok_or_else(|| format!("Sessions of {} have no default judge. {CONFIGURE}", session.host))?;
        return host(program, wished.map_or_else(own_choice, |model| Ok(named(program, model)))?);
    };

    let serves = |program: &&ModelProgram| match provider_of(model) {
        Some(provider) => program.provider.is_none_or(|only| only == provider),
        None => program.host == session.host,
    };
    let mut able: Vec<_> = own.into_iter().chain(&programs).filter(serves).collect();
    able.sort_by_key(|program| !backends.has(program.program));
    let program =
        able.first().ok_or_else(|| format!("Write `model` as provider/model, or name a judge. {CONFIGURE}"))?;
    let mut choice = named(program, model);
    if provider_of(model).is_none() {
        choice.provider = own_provider()?;
    }
    host(program, choice)
}

/// The backend for text that is no session's, so that no provider is known to have seen it: only one that the user names.
pub(crate) fn choose_named(config: &Config, backends: &dyn Backends) -> Result<Backend, String> {
    if config.judge.is_none() && config.model.is_none() {
        return Err(format!("This sends your instructions to a model, so you must name one first. {CONFIGURE}"));
    }
    choose(config, &SessionInfo::default(), backends)
}

/// Whether `logged` can be a model or a provider, unlike an option or a placeholder such as `<synthetic>`.
fn is_name(logged: &str) -> bool {
    !logged.trim().is_empty() && !logged.starts_with(['-', '<']) && !logged.contains(char::is_control)
}

fn provider_of(model: &str) -> Option<&str> {
    Some(model.split_once('/')?.0)
}

/// `provider/model` in the terms of `program`, which needs no provider if it serves only one.
fn named(program: &ModelProgram, model: &str) -> ModelChoice {
    let (provider, model) = match (model.split_once('/'), program.provider) {
        (Some((provider, name)), None) => (Some(provider.into()), name),
        (Some((provider, name)), Some(only)) if provider == only => (None, name),
        _ => (None, model),
    };
    ModelChoice { provider, model: Some(model.into()), opted_in: false }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    struct Installed(&'static str);

    impl Backends for Installed {
        fn has(&self, program: &str) -> bool {
            self.0.split(' ').any(|installed| installed == program)
        }

        fn connect(&self, _: Backend, _: Duration) -> Result<Box<dyn Model>, ModelError> {
            unreachable!("choosing connects to nothing")
        }
    }

    const ALL: &str = "claude codex gemini opencode";

    /// Who would judge a session of `host`, served by `provider`, as `program provider/model`.
    fn judge(host: &str, provider: &str, user: Value, project_model: Option<&str>, installed: &'static str) -> String {
        let config = Config { project_model: project_model.map(Into::into), ..serde_json::from_value(user).unwrap() };
        let (provider, model) = (Some(provider.to_owned()), Some("own".to_owned()));
        match choose(
            &config,
            &SessionInfo { host: host.into(), provider, model, ..Default::default() },
            &Installed(installed),
        ) {
            Ok(Backend::Host(program, ModelChoice { provider, model, .. })) => {
                format!("{} {}/{}", program.program, provider.unwrap_or_default(), model.unwrap_or_default())
            }
            Ok(Backend::Http { url, model, .. }) => format!("{url} {}", model.unwrap_or_default()),
            Ok(Backend::Command(argv)) => argv.join(" "),
            Err(why) => why.replace(CONFIGURE, "(how to configure)"),
        }
    }

    #[test]
    fn by_default_a_session_goes_only_to_the_provider_that_has_seen_it() {
        assert_eq!(judge("opencode", "ollama", json!({}), None, ALL), "opencode ollama/own");
        assert_eq!(judge("claude-code", "anthropic", json!({}), None, ALL), "claude anthropic/own");
        assert_eq!(
            judge("pi", "ollama", json!({}), None, ALL),
            "Sessions of pi have no default judge. (how to configure)"
        );
        assert!(
            judge("gemini", "google", json!({}), None, "claude opencode").starts_with("`gemini` would be the judge")
        );
    }

    #[test]
    fn a_model_that_the_user_names_goes_through_a_program_that_serves_it() {
        let haiku = || json!({ "model": "anthropic/haiku" });
        assert_eq!(judge("codex", "openai", haiku(), None, "codex claude"), "claude /haiku");
        assert_eq!(judge("codex", "openai", haiku(), None, "codex opencode"), "opencode anthropic/haiku");
        assert_eq!(judge("opencode", "ollama", json!({ "model": "small" }), None, ALL), "opencode ollama/small");
        assert_eq!(judge("pi", "x", json!({ "model": "a/b", "judge": { "url": "URL" } }), Some("a/c"), ""), "URL a/b");
        assert_eq!(judge("pi", "x", json!({ "judge": { "host": "claude-code" } }), None, ALL), "claude /");
    }

    #[test]
    fn only_real_names_are_taken_from_a_log_and_only_the_user_opts_in() {
        let choice = |user: Value, provider: &str, model: &str| {
            let (provider, model) = (Some(provider.into()), Some(model.into()));
            let session = SessionInfo { host: "opencode".into(), provider, model, ..Default::default() };
            match choose(&serde_json::from_value(user).unwrap(), &session, &Installed(ALL)) {
                Ok(Backend::Host(_, choice)) => Some((choice.model, choice.opted_in)),
                _ => None,
            }
        };
        for odd in ["<synthetic>", "--yolo", " ", "a\0b"] {
            assert_eq!(choice(json!({}), "vendor", odd), Some((None, false)));
            assert_eq!(choice(json!({}), odd, "big"), None);
        }
        assert_eq!(choice(json!({}), "other/vendor", "big"), None);
        let opted_in = json!({ "judge": { "host": "opencode" } });
        assert_eq!(choice(opted_in, "vendor", "@org/big:8b"), Some((Some("@org/big:8b".into()), true)));
    }

    #[test]
    fn a_project_may_pick_the_model_but_not_the_provider() {
        assert_eq!(judge("opencode", "ollama", json!({}), Some("ollama/small"), ALL), "opencode ollama/small");
        assert_eq!(judge("opencode", "ollama", json!({}), Some("elsewhere/free"), ALL), "opencode ollama/own");
        assert_eq!(judge("opencode", "ollama", json!({ "model": "a/b" }), Some("elsewhere/free"), ALL), "opencode a/b");
    }
}
