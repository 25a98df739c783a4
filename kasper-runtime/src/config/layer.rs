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

use super::{CheckConfig, Config, JudgeConfig, checks::OFF, schema};
use crate::Error;

const MAX_BYTES: u64 = 1 << 20;

static SCHEMA: LazyLock<Value> = LazyLock::new(Config::schema);

/// A line of a configuration file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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

/// Valid settings, from one file or several.
#[derive(Default)]
pub(super) struct Layer {
    /// By key, each with the place that set it. The options under `loops` stand alone, as in `loops.mode`.
    pub settings: BTreeMap<String, (Value, Place)>,
    /// The entries of `checks`, which add up from file to file.
    pub checks: Vec<CheckConfig>,
}

/// Whether the configuration could hold a value at some place in it.
type Fits<'a> = &'a dyn Fn(&Value) -> bool;

/// The settings in `file`: all of it, or the object under the key `within`. A missing file sets nothing.
pub(super) fn read(files: &dyn Files, file: &Path, within: Option<&str>) -> Result<Layer, Error> {
    let text = match files.read_text(file, MAX_BYTES) {
        // Another program's file is no concern of ours unless it holds our key.
        Ok(Some(text)) if within.is_none_or(|key| text.contains(&format!("\"{key}\""))) => text,
        Err(source) if within.is_none() => return Err(Error::Io { path: file.to_owned(), source }),
        _ => return Ok(Layer::default()),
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
        let Some(settings) = settings else { return Ok(Layer::default()) };
        let object = settings
            .as_object()
            .ok_or_else(|| self.error(0, "the settings must be an object, as in { \"quiet\": true }".into()))?;

        let mut layer = Layer::default();
        let values = self.members(object, &SCHEMA, &|value| Config::deserialize(value).is_ok())?;
        for (property, value) in values {
            match (property.name.as_str(), &property.value, value) {
                ("checks", ast::Value::Array(written), Value::Array(entries)) => {
                    for (written, entry) in written.elements.iter().zip(entries) {
                        layer.checks.push(self.check(entry, written.range().start)?);
                    }
                }
                ("loops", ast::Value::Object(written), Value::Object(options)) => {
                    for (option, value) in options {
                        let place = self.place(written.get(&option).map_or(0, |written| written.range().start));
                        layer.settings.insert(format!("loops.{option}"), (value, place));
                    }
                }
                (key, _, value) => drop(layer.settings.insert(key.into(), (value, self.place(property.range().start)))),
            }
        }
        Ok(layer)
    }

    fn check(&self, entry: Value, offset: usize) -> Result<CheckConfig, ConfigError> {
        let entry = CheckConfig::deserialize(entry).map_err(|error| self.error(offset, error.to_string()))?;
        match entry.problem() {
            Some(problem) => Err(self.error(offset, problem.into())),
            None => Ok(CheckConfig { place: self.place(offset), ..entry }),
        }
    }

    /// The members of `object`, each with its valid value.
    fn members<'o, 't>(
        &self,
        object: &'o ast::Object<'t>,
        schema: &Value,
        fits: Fits<'_>,
    ) -> Result<Vec<(&'o ast::ObjectProp<'t>, Value)>, ConfigError> {
        let mut members: Vec<(&ast::ObjectProp<'_>, Value)> = Vec::new();
        for property in object.properties.iter().filter(|property| property.name.as_str() != "$schema") {
            let (key, at) = (property.name.as_str(), property.range().start);
            let inner =
                schema["properties"].get(key).ok_or_else(|| self.error(at, schema::unknown_key(key, schema)))?;
            if let Some((earlier, _)) = members.iter().find(|(earlier, _)| earlier.name.as_str() == key) {
                let line = self.place(earlier.range().start).line;
                return Err(self.error(at, format!("`{key}` is already set on line {line}; remove one of the two")));
            }
            let fits = |value: &Value| fits(&json!({ key: value }));
            members.push((property, self.value(&format!("`{key}`"), at, &property.value, inner, &fits)?));
        }
        Ok(members)
    }

    /// What is `written` at `offset` under `name`, if `schema` allows it and it `fits`.
    fn value(
        &self,
        name: &str,
        offset: usize,
        written: &ast::Value<'_>,
        schema: &Value,
        fits: Fits<'_>,
    ) -> Result<Value, ConfigError> {
        let has_keys = schema.get("properties").is_some();
        let value = match (written, schema.get("items")) {
            (ast::Value::Object(object), _) if has_keys => {
                let members = self.members(object, schema, fits)?.into_iter();
                Value::Object(members.map(|(property, value)| (property.name.as_str().into(), value)).collect())
            }
            (ast::Value::Array(list), Some(items)) => {
                let (name, fits) = (format!("each entry of {name}"), |value: &Value| fits(&json!([value])));
                let entry = |entry: &ast::Value<'_>| self.value(&name, entry.range().start, entry, items, &fits);
                Value::Array(list.elements.iter().map(entry).collect::<Result<_, _>>()?)
            }
            (ast::Value::BooleanLit(on), _) if name == "`check`" && !on.value => OFF.into(),
            _ => schema::as_meant(written.clone().into(), schema),
        };
        // Serde would take a list for an object's values in order.
        if !schema::in_range(&value, schema) || (has_keys && value.is_array()) || !fits(&value) {
            let (expected, found) = (schema::expected(schema), redact::quote(&value.to_string(), 40));
            return Err(self.error(offset, format!("{name} must be {expected}, not {found}")));
        }
        let problem = match name {
            "`judge`" => JudgeConfig::deserialize(&value).ok().as_ref().and_then(judge_problem),
            "`context_folder`" if value.as_str().is_some_and(leads_outside) => {
                Some(format!("{name} must be a path inside the project, from its root and without `..`"))
            }
            _ => None,
        };
        problem.map_or(Ok(value), |problem| Err(self.error(offset, problem)))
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

/// Whether `folder` is absolute or climbs, on any system.
fn leads_outside(folder: &str) -> bool {
    let has_drive = folder.get(1..2) == Some(":");
    has_drive || folder.starts_with(['/', '\\', '~']) || folder.split(['/', '\\']).any(|part| part == "..")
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
