//! Reads the settings' JSON Schema, to make sense of a value and to say what was expected.

use kasper_core::redact;
use serde_json::Value;

/// Reads what can have only one meaning: `"Minimal"` for a choice, `"true"` for a switch, `"3"` or `3.0` for a count.
pub(super) fn as_meant(value: Value, schema: &Value) -> Value {
    let word = value.as_str().map(|text| text.trim().to_lowercase());
    let value = match (word, schema["type"].as_str()) {
        (Some(word), Some("boolean" | "integer" | "number")) => word.parse().unwrap_or(value),
        (Some(word), _) if choices(schema).contains(&format!("\"{word}\"")) => word.into(),
        _ => value,
    };
    match value.as_f64() {
        Some(number) if schema["type"] == "integer" && number.fract() == 0.0 => (number as i64).into(),
        _ => value,
    }
}

/// Whether `value` is within the range of `schema`, if that has one.
pub(super) fn in_range(value: &Value, schema: &Value) -> bool {
    // Serde would take `{ "inject": null }` for a choice, where the checks on a project's settings expect a word.
    if value.is_object() && !choices(schema).is_empty() {
        return false;
    }
    let range = schema["minimum"].as_f64().zip(schema["maximum"].as_f64());
    range.is_none_or(|(min, max)| value.as_f64().is_some_and(|number| (min..=max).contains(&number)))
}

/// Says that `schema` has no such `key`, and which of its own is nearest.
pub(super) fn unknown_key(key: &str, schema: &Value) -> String {
    let key = redact::quote(key, 60);
    let known = schema["properties"].as_object().into_iter().flat_map(|known| known.keys().map(String::as_str));
    format!("unknown key `{key}`; the nearest valid key is `{}`", nearest(&key, known).unwrap_or_default())
}

/// The one of the `known` words that is most like `word`.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    known.into_iter().max_by_key(|known| (strsim::jaro_winkler(&word, &known.to_lowercase()) * 1e6) as u32)
}

/// What `schema` accepts, in words.
pub(super) fn expected(schema: &Value) -> String {
    let choices = choices(schema);
    let range = || format!("from {} to {}", schema["minimum"], schema["maximum"]);
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        _ if !choices.is_empty() => format!("one of {}", choices.join(", ")),
        Some("boolean") => "true or false".into(),
        Some("integer") => format!("a whole number {}", range()),
        Some("number") => format!("a number {}", range()),
        Some("array") if schema["items"]["type"] == "string" => "a list of strings".into(),
        Some("array") => "a list".into(),
        Some("object") => "an object".into(),
        _ => match schema["anyOf"].as_array() {
            Some(alternatives) => alternatives.iter().map(expected).collect::<Vec<_>>().join(" or "),
            None => "a string".into(),
        },
    }
}

fn choices(schema: &Value) -> Vec<String> {
    let under = |key: &str| schema[key].as_array().into_iter().flatten();
    let own = under("enum").chain(schema.get("const")).filter(|choice| choice.is_string()).map(Value::to_string);
    own.chain(under("oneOf").chain(under("anyOf")).flat_map(choices)).collect()
}
