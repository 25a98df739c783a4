//! What a project's configuration may not do. It arrives with a clone, so anyone may have written it.

use serde_json::Value;

use super::{CheckConfig, Config, layer::Layer};

/// Why a project may not set `key` to `wished`, given the `user`'s own settings.
pub(super) fn objection(
    key: &str,
    wished: &Value,
    user: &Layer,
    stays_inside: impl Fn(&str) -> bool,
) -> Option<&'static str> {
    const RAISE: &str = "raise a cap";
    const LOOSEN: &str = "loosen a safeguard that you set";
    let own = user.settings.get(key).map(|(own, _)| own);
    let above = |limit: &Value| rank(wished) > rank(limit);
    let own_or_default = || {
        let defaults = serde_json::to_value(Config::default()).unwrap_or_default();
        own.unwrap_or(key.split('.').fold(&defaults, |outer, inner| &outer[inner])).clone()
    };
    match key {
        "judge" => Some("name a judge"),
        "state_dir" if !wished.as_str().is_none_or(stays_inside) => Some("keep the store outside itself"),
        "max_score_input_chars"
        | "max_agent_guidance_chars"
        | "max_total_guidance_chars"
        | "max_background_calls_per_day"
        | "loops.maxSessions"
        | "loops.maxObservations"
        | "loops.maxEpisodesPerSession"
        | "loops.maxInterventionsPerEpisode"
        | "loops.maxInterventionsPerWindow" => above(&own_or_default()).then_some(RAISE),
        "loops.cooldownMs" | "loops.interventionWindowMs" => (rank(wished) < rank(&own_or_default())).then_some(RAISE),
        "scoring_retries" | "scoring_timeout_ms" | "detail_level" => own.is_some_and(above).then_some(RAISE),
        "enabled" | "auto_update" | "loops.enabled" | "loops.mode" | "loops.experimentalInject" => {
            own.is_some_and(above).then_some(LOOSEN)
        }
        "strict_sanitize" | "min_observations_for_update" | "loops.threshold" | "loops.minRelevantActions" => {
            own.is_some_and(|own| rank(wished) < rank(own)).then_some(LOOSEN)
        }
        "profile" => own.is_some_and(|own| own != wished && wished == "default").then_some(LOOSEN),
        // One more phrase of consent opens a gate, so no change is safe to take for a tightening.
        "built_in" if own != Some(wished) => {
            let has_profile = user.settings.get("profile").is_some_and(|(profile, _)| profile != "default");
            (own.is_some() || has_profile).then_some("change built-in checks that you set up")
        }
        _ => None,
    }
}

/// Whether the user's `own` entry chooses the level of the rule that a project's entry would have `block`.
pub(super) fn answers(own: &CheckConfig, wished: &CheckConfig) -> bool {
    let subject = |entry: &CheckConfig| entry.rule.clone().or_else(|| entry.check.clone());
    own.level.is_some() && subject(own) == subject(wished)
}

/// Orders the values of one key: false before true, and less before more.
fn rank(value: &Value) -> u64 {
    match value {
        Value::Bool(on) => u64::from(*on),
        Value::String(level) => match level.as_str() {
            "standard" | "notify" => 1,
            "thorough" | "inject" => 2,
            _ => 0,
        },
        number => number.as_u64().unwrap_or_default(),
    }
}
