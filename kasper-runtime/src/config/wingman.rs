//! Agent Wingman's environment variables. An option in a file beats its variable.

use kasper_core::{engines::NudgeMode, ports::Environment, redact};
use serde::Deserialize;
use serde_json::Value;

const VARIABLES: [(&str, &str); 3] = [
    ("AGENT_WINGMAN_ENABLED", "loops.enabled"),
    (MODE, "loops.mode"),
    ("AGENT_WINGMAN_EXPERIMENTAL_INJECT", "loops.experimentalInject"),
];
const MODE: &str = "AGENT_WINGMAN_MODE";

/// The settings that the variables make. One that makes none is left out, and added to `notices`.
pub(super) fn settings(environment: &Environment, notices: &mut Vec<String>) -> Vec<(&'static str, Value)> {
    let mut setting = |(name, key)| {
        let written = environment.get(name)?;
        let word = Value::from(written.trim().to_lowercase());
        let (value, expected) = match name {
            MODE => (NudgeMode::deserialize(&word).is_ok().then_some(word), "inject, notify or shadow"),
            _ => (word.as_str().and_then(switch).map(Value::from), "true or false"),
        };
        if value.is_none() {
            notices.push(format!(
                "{name} is ignored, since `{}` is no value of it. Set it to {expected}.",
                redact::quote(written, 40)
            ));
        }
        Some((key, value?))
    };
    VARIABLES.into_iter().filter_map(&mut setting).collect()
}

fn switch(word: &str) -> Option<bool> {
    match word {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}
