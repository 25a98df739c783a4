//! Turns the steps of a trajectory into events.

use std::borrow::Cow;

use kasper_core::session::{Channel, HarnessKind, Status, Step};

use crate::{
    json::{Json, Object},
    translate::{Events, status_of, tokens_including_cache},
};

pub(super) fn read(steps: Json<'_>, events: &mut Events<'_>) {
    let mut is_answered = false;
    for (step, number) in steps.objects().zip(1..) {
        if step["is_copied_context"].is_true() {
            continue;
        }
        let source = step["source"].tag();
        if is_answered && source == "user" {
            events.turn_end();
        }
        events.begin(step["step_id"].unsigned().and_then(|id| Step::try_from(id).ok()).unwrap_or(number));
        events.at = step["timestamp"].time();
        match source {
            "user" => events.person(&step["message"].content::<()>().get(), Channel::Prompt),
            "agent" => {
                events.answered_by(Json::default(), step["model_name"]);
                events.agent(step["message"].content());
            }
            "system" => {
                if step["extra"].get("context_management").exists() {
                    events.compaction();
                }
                events.notice(step["message"].content());
            }
            _ => events.unknown(),
        }
        let calls = calls(&step, events);
        let unasked = if source == "agent" && calls.is_empty() { HarnessKind::Rejection } else { HarnessKind::Notice };
        results(&step["observation"].object(), &calls, unasked, events);
        let metrics = step["metrics"].object();
        let [input, cached, output] =
            ["prompt_tokens", "cached_tokens", "completion_tokens"].map(|key| metrics[key].count());
        let written = metrics["extra"].get("cache_creation_input_tokens").count();
        events.usage(tokens_including_cache(input, cached, written, output));
        is_answered = source == "agent" && calls.is_empty();
    }
}

/// Emits a step's calls, and returns their ids.
fn calls<'a>(step: &Object<'a>, events: &mut Events<'_>) -> Vec<Cow<'a, str>> {
    let emit = |(index, call): (usize, Object<'a>)| {
        let id = events.call_id(call.first(&["tool_call_id", "id"]), index);
        events.call(&id, &call.first(&["function_name", "name"]).string(), call["arguments"]);
        id
    };
    step["tool_calls"].objects().enumerate().map(emit).collect()
}

/// The format has no failure flag, so a result without an exit code has an unknown status. What answers no call
/// is harness text of the kind `unasked`.
fn results(observation: &Object<'_>, calls: &[Cow<'_, str>], unasked: HarnessKind, events: &mut Events<'_>) {
    let results = observation["results"].items();
    for (index, result) in results.iter().map(|result| result.object()).enumerate() {
        let code = result["extra"].get("exit_code").exit_code();
        // One unnamed result for several calls is the screen after the last of them.
        let in_order = if results.len() == calls.len() { calls.get(index) } else { calls.last() };
        let named = result["source_call_id"];
        let id = match in_order {
            Some(call) if !named.exists() => call.clone(),
            None if !named.exists() && code.is_none() => {
                events.harness(result["content"].content(), unasked);
                continue;
            }
            _ => events.call_id(named, index),
        };
        events.result(&id, status_of(code, Status::Unknown), code, result["content"].content());
    }
    events.notice(observation["content"].content());
}
