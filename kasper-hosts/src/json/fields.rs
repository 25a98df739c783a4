//! Reads a record in one pass and stops early, for the formats whose logs run to hundreds of megabytes.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};

#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// The members of an object that a reader needs.
pub(crate) trait Fields<'a> {
    /// Takes the value of `key` from `map`, or skips it. Once settled, it may leave the value unread.
    fn field<A: MapAccess<'a>>(&mut self, key: Cow<'a, str>, map: &mut A) -> Result<(), A::Error>;

    /// Whether nothing later in the line can matter. A record is settled whenever one nested in it is.
    fn is_settled(&self) -> bool {
        false
    }
}

/// Fills `record` from `line`, and says whether the line was valid as far as it was read.
pub(crate) fn read_fields<'a>(line: &'a str, record: &mut impl Fields<'a>) -> bool {
    let mut deserializer = serde_json::Deserializer::from_str(line);
    // serde_json reports an object that is left unfinished as an error.
    deserializer.deserialize_map(Nested(record)).and_then(|()| deserializer.end()).is_ok() || record.is_settled()
}

/// Passes over the next value of `map`.
pub(crate) fn skip<'a, A: MapAccess<'a>>(map: &mut A) -> Result<(), A::Error> {
    map.next_value().map(|IgnoredAny| ())
}

/// Fills a nested record. A value that is no object leaves it as it is.
pub(crate) struct Nested<'r, R>(pub &'r mut R);

impl<'a, R: Fields<'a>> DeserializeSeed<'a> for Nested<'_, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a, R: Fields<'a>> Visitor<'a> for Nested<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while !self.0.is_settled()
            && let Some(Key(key)) = map.next_key()?
        {
            self.0.field(key, &mut map)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, items: A) -> Result<(), A::Error> {
        IgnoredAny.visit_seq(items).map(|_| ())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
