//! One configuration file, checked key by key so that an error can name its line.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged};
use kasper_core::{ports::Files, redact};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Config, JudgeConfig};
use crate::Error;

const MAX_BYTES: u64 = 1 << 20;

static SCHEMA: LazyLock<Value> = LazyLock::new(Config::schema);

/// A line of a configuration file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// What is wrong in a configuration file, and where.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct ConfigError {
    /// Where.
    pub place: Place,
    /// What, and how to put it right.
    pub problem: String,
}

/// Valid settings by key, each with the place that set it.
pub(super) type Layer = BTreeMap<String, (Value, Place)>;

/// The settings in `file`: all of it, or the object under the key `within`. A missing file sets nothing.
pub(super) fn read(files: &dyn Files, file: &Path, within: Option<&str>) -> Result<Layer, Error> {
    let text = match files.read_text(file, MAX_BYTES) {
        // Another program's file is no concern of ours unless it holds our key.
        Ok(Some(text)) if within.is_none_or(|key| text.contains(&format!("\"{key}\""))) => text,
        Err(source) if within.is_none() => return Err(Error::Io { path: file.to_owned(), source }),
        _ => return Ok(Layer::new()),
    };
    Ok(Source { file, text: text.trim_start_matches('\u{feff}') }.layer(within)?)
}

struct Source<'a> {
    file: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn layer(&self, within: Option<&str>) -> Result<Layer, ConfigError> {
        let parsed = jsonc_parser::parse_to_ast(self.text, &CollectOptions::default(), &ParseOptions::default());
        let parsed = parsed
            .map_err(|error| self.error(error.range().start, format!("this is not valid JSONC: {}", error.kind())))?;
        let settings = match (&parsed.value, within) {
            (Some(ast::Value::Object(root)), Some(key)) => root.get(key).map(|property| &property.value),
            (root, _) => root.as_ref(),
        };
        let Some(settings) = settings else { return Ok(Layer::new()) };
        let object = settings
            .as_object()
            .ok_or_else(|| self.error(0, "the settings must be an object, as in { \"quiet\": true }".into()))?;

        let mut layer = Layer::new();
        for property in object.properties.iter().filter(|property| property.name.as_str() != "$schema") {
            let (key, at) = (property.name.as_str(), property.range().start);
            let value =
                self.checked(property, &SCHEMA, &|value| Config::deserialize(json!({ key: value })).map(drop))?;
            if let Some((_, earlier)) = layer.insert(key.to_owned(), (value, self.place(at))) {
                return Err(
                    self.error(at, format!("`{key}` is already set on line {}; remove one of the two", earlier.line))
                );
            }
        }
        Ok(layer)
    }

    /// The value of `property`, if `parent` is a schema that has its key and range and `parse` accepts it.
    fn checked(
        &self,
        property: &ast::ObjectProp<'_>,
        parent: &Value,
        parse: &dyn Fn(&Value) -> serde_json::Result<()>,
    ) -> Result<Value, ConfigError> {
        let key = property.name.as_str();
        let fail = |problem| self.error(property.range().start, problem);
        let schema = parent["properties"].get(key).ok_or_else(|| fail(unknown_key(key, parent)))?;

        let mut value = as_meant(property.value.clone().into(), schema);
        let judge = property.value.as_object().filter(|_| schema.get("properties").is_some());
        for inner in judge.iter().flat_map(|object| &object.properties) {
            let name = inner.name.as_str();
            value[name] =
                self.checked(inner, schema, &|value| JudgeConfig::deserialize(json!({ name: value })).map(drop))?;
        }
        let range = schema["minimum"].as_f64().zip(schema["maximum"].as_f64());
        let in_range =
            range.is_none_or(|(min, max)| value.as_f64().is_some_and(|number| (min..=max).contains(&number)));
        if !in_range || parse(&value).is_err() {
            return Err(fail(format!(
                "`{key}` must be {}, not {}",
                expected(schema),
                redact::quote(&value.to_string(), 40)
            )));
        }
        match judge.and_then(|_| judge_problem(&JudgeConfig::deserialize(&value).ok()?)) {
            Some(problem) => Err(fail(problem)),
            None => Ok(value),
        }
    }

    fn place(&self, offset: usize) -> Place {
        Place {
            file: self.file.to_owned(),
            line: 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count(),
        }
    }

    fn error(&self, offset: usize, problem: String) -> ConfigError {
        ConfigError { place: self.place(offset), problem }
    }
}

/// Reads what can have only one meaning: `"Minimal"` for a choice, `"true"` for a switch, `"3"` or `3.0` for a count.
fn as_meant(value: Value, schema: &Value) -> Value {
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

fn unknown_key(key: &str, schema: &Value) -> String {
    let key = redact::quote(key, 60);
    let likeness = |known: &&String| (strsim::jaro_winkler(&key.to_lowercase(), known) * 1e6) as u32;
    let nearest = schema["properties"].as_object().and_then(|known| known.keys().max_by_key(likeness));
    format!("unknown key `{key}`; the nearest valid key is `{}`", nearest.map_or("", String::as_str))
}

/// What `schema` accepts, in words.
fn expected(schema: &Value) -> String {
    let choices = choices(schema);
    let range = || format!("from {} to {}", schema["minimum"], schema["maximum"]);
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        _ if !choices.is_empty() => format!("one of {}", choices.join(", ")),
        Some("boolean") => "true or false".into(),
        Some("integer") => format!("a whole number {}", range()),
        Some("number") => format!("a number {}", range()),
        Some("array") => "a list of strings".into(),
        Some("object") => "an object".into(),
        _ => "a string".into(),
    }
}

fn choices(schema: &Value) -> Vec<String> {
    let under = |key: &str| schema[key].as_array().into_iter().flatten();
    let own = under("enum").chain(schema.get("const")).filter(|choice| choice.is_string()).map(Value::to_string);
    own.chain(under("oneOf").chain(under("anyOf")).flat_map(choices)).collect()
}

fn judge_problem(judge: &JudgeConfig) -> Option<String> {
    let hosts: Vec<_> = kasper_hosts::judge_programs().iter().map(|program| program.host).collect();
    let is_variable =
        |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && redact::redact(name) == name;
    match (&judge.command, &judge.url, &judge.host) {
        (Some(command), None, None) if command.is_empty() => Some("`judge.command` must name a program".into()),
        (None, None, Some(host)) if !hosts.contains(&host.as_str()) => {
            Some(format!("`judge.host` must be one of {}", hosts.join(", ")))
        }
        (None, Some(_), None) if !judge.api_key_env.as_deref().is_none_or(is_variable) => {
            Some("`judge.api_key_env` must be the name of a variable, not the key itself".into())
        }
        (Some(_), None, None) | (None, Some(_), None) | (None, None, Some(_)) => None,
        _ => Some("`judge` must have exactly one of `command`, `url` and `host`".into()),
    }
}
