//! Lenient views of JSON that borrow from the log and decode only what is asked for.
//!
//! A value of the wrong type reads as a missing one, so it costs only itself. Nothing here recurses into a value,
//! so nesting needs no limit.

mod fields;

use std::{borrow::Cow, ops::Index};

use kasper_core::{Timestamp, session::Text};
use serde::{Deserialize, Deserializer, de::MapAccess};
use serde_json::value::RawValue;

pub(crate) use fields::{Fields, Nested, read_fields, skip};

/// The text of one valid JSON value. The default stands for a missing one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// The value that `text` holds, if it is valid JSON.
    pub fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// The value that `text` starts with, and what follows it.
    pub fn parse_start(text: &'a str) -> Option<(Self, &'a str)> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let value = values.next()?.ok()?;
        Some((value, &text[values.byte_offset()..]))
    }

    /// The value as logged.
    pub fn raw(self) -> &'a str {
        self.0
    }

    /// Whether it is neither missing nor `null`.
    pub fn exists(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    /// This value, or `other` if it does not exist.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_false(self) -> bool {
        self.0 == "false"
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    /// What stands between a string's quotes, still escaped: enough to match a keyword. Empty for any other value.
    pub fn tag(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    /// The decoded string. Empty for any other value.
    pub fn string(self) -> Cow<'a, str> {
        match self.tag() {
            plain if !plain.contains('\\') => Cow::Borrowed(plain),
            _ => Cow::Owned(self.text::<()>().get().into_owned()),
        }
    }

    /// The decoded string, unless it is empty.
    pub fn name(self) -> Option<Cow<'a, str>> {
        Some(self.string()).filter(|name| !name.is_empty())
    }

    /// Like [`Json::name`], to keep.
    pub fn owned(self) -> Option<String> {
        self.name().map(Cow::into_owned)
    }

    /// A string or number that identifies something. Empty for any other value.
    pub fn id(self) -> Cow<'a, str> {
        if self.0.starts_with(|first: char| first.is_ascii_digit()) { self.0.into() } else { self.string() }
    }

    /// The string, left undecoded.
    pub fn text<Author>(self) -> Text<'a, Author> {
        Text::escaped(self.tag())
    }

    /// The string, or the `text` of each part of an array, a line apart. Any other value is given as logged.
    pub fn content<Author>(self) -> Text<'a, Author> {
        if self.is_array() {
            let part = |part: Self| if part.is_string() { part } else { part.get("text") };
            join(self.items().into_iter().map(part))
        } else if self.is_string() || !self.exists() {
            self.text()
        } else {
            Text::new(self.0)
        }
    }

    /// A whole number, which may be written in quotes or with a fraction.
    pub fn integer(self) -> Option<i64> {
        let digits = if self.is_string() { self.tag() } else { self.0 };
        let rounded = || digits.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number as i64);
        digits.parse().ok().or_else(rounded)
    }

    /// A whole number that is not negative.
    pub fn unsigned(self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    /// An exit code. Those of Windows wrap to their signed form.
    pub fn exit_code(self) -> Option<i32> {
        self.integer().map(|code| code as i32)
    }

    /// An amount, which is zero unless stated.
    pub fn count(self) -> u64 {
        self.unsigned().unwrap_or(0)
    }

    /// A time, as RFC 3339 or as milliseconds since the Unix epoch.
    pub fn time(self) -> Option<Timestamp> {
        if self.is_string() { self.tag().parse().ok() } else { self.integer().map(Timestamp::from_millis) }
    }

    /// The elements of an array.
    pub fn items(self) -> Vec<Self> {
        if self.is_array() { serde_json::from_str(self.0).unwrap_or_default() } else { Vec::new() }
    }

    /// The members of an object.
    pub fn object(self) -> Object<'a> {
        if self.is_object() { Object::parse(self.0).unwrap_or_default() } else { Object::default() }
    }

    /// The elements of an array, each as an object.
    pub fn objects(self) -> impl Iterator<Item = Object<'a>> {
        self.items().into_iter().map(Self::object)
    }

    /// One member of an object. For several, [`Json::object`] is cheaper.
    pub fn get(self, key: &str) -> Self {
        self.object()[key]
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|value| Self(value.get()))
    }
}

/// The strings among `parts`, a line apart. A single one stays undecoded.
fn join<'a, Author>(parts: impl IntoIterator<Item = Json<'a>>) -> Text<'a, Author> {
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.tag().is_empty()).collect();
    match parts[..] {
        [only] => only.text(),
        _ => Text::new(parts.iter().map(|part| part.string()).collect::<Vec<_>>().join("\n")),
    }
}

/// One level of a JSON object. Indexing with an absent key gives a missing value.
#[derive(Default)]
pub(crate) struct Object<'a> {
    members: Vec<(Cow<'a, str>, Json<'a>)>,
    missing: Json<'a>,
}

impl<'a> Object<'a> {
    /// The object that `text` holds, if it is valid JSON.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut object = Self::default();
        read_fields(text, &mut object).then_some(object)
    }

    /// The value of the first of `keys` that exists.
    pub fn first(&self, keys: &[&str]) -> Json<'a> {
        keys.iter().map(|key| self[key]).find(|value| value.exists()).unwrap_or_default()
    }

    /// Each key with its value, in order.
    pub fn members(&self) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        self.members.iter().cloned()
    }
}

impl<'a> Index<&str> for Object<'a> {
    type Output = Json<'a>;

    fn index(&self, key: &str) -> &Json<'a> {
        self.members.iter().rfind(|(name, _)| *name == key).map_or(&self.missing, |(_, value)| value)
    }
}

impl<'a> Fields<'a> for Object<'a> {
    fn field<A: MapAccess<'a>>(&mut self, key: Cow<'a, str>, map: &mut A) -> Result<(), A::Error> {
        map.next_value().map(|value| self.members.push((key, value)))
    }
}
