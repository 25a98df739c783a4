//! Points in time. Nothing here reads a clock: time is always an argument.

use std::{fmt, str::FromStr, time::Duration};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A moment, to the millisecond. It is written as RFC 3339 in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

/// A text that is no RFC 3339 time.
#[derive(Debug, thiserror::Error)]
#[error("not a time such as 2026-02-01T10:00:00Z")]
pub struct TimeError;

impl Timestamp {
    /// From milliseconds since the Unix epoch.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    /// Milliseconds since the Unix epoch.
    pub const fn millis(self) -> i64 {
        self.0
    }

    /// The time that has passed since `earlier`, or zero if that is later.
    pub fn saturating_since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }

    /// The moment `span` later.
    #[must_use]
    pub fn after(self, span: Duration) -> Self {
        Self(self.0.saturating_add(i64::try_from(span.as_millis()).unwrap_or(i64::MAX)))
    }

    /// The day in UTC, as `2026-02-01`.
    pub fn date(self) -> String {
        self.exact().strftime("%Y-%m-%d").to_string()
    }

    fn exact(self) -> jiff::Timestamp {
        let limit = if self.0 < 0 { jiff::Timestamp::MIN } else { jiff::Timestamp::MAX };
        jiff::Timestamp::from_millisecond(self.0).unwrap_or(limit)
    }
}

impl FromStr for Timestamp {
    type Err = TimeError;

    /// A time without an offset is taken as UTC.
    fn from_str(text: &str) -> Result<Self, TimeError> {
        let without_offset = |_| jiff::tz::Offset::UTC.to_timestamp(text.parse()?);
        let exact = text.parse::<jiff::Timestamp>().or_else(without_offset).map_err(|_: jiff::Error| TimeError)?;
        Ok(Self(exact.as_millisecond()))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.exact())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_moment_is_the_same_moment() {
        for text in ["2026-02-01T10:00:00.120Z", "2026-02-01T11:00:00.120456+01:00", "2026-02-01 10:00:00.12"] {
            assert_eq!(text.parse::<Timestamp>().unwrap().to_string(), "2026-02-01T10:00:00.120Z");
        }
        assert!("yesterday".parse::<Timestamp>().is_err());
    }

    #[test]
    fn an_absurd_time_still_survives_being_saved() {
        for millis in [i64::MIN, i64::MAX] {
            assert!(Timestamp::from_millis(millis).to_string().parse::<Timestamp>().is_ok());
        }
    }
}
