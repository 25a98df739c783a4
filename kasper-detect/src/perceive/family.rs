//! Kinds of failure, told by their words.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::compile;

/// A kind of failure, whatever its details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Family {
    /// The host dropped the call, because another of the same reply failed.
    Cancelled,
    /// A service is down, overloaded or limiting its rate.
    Outage,
    /// The call does not fit the tool's schema, or names no tool.
    Malformed,
    Permission,
    Connection,
    Timeout,
    Syntax,
    NotFound,
    Type,
    Other,
}

/// The words of each family, in lower case and between bars. The first that matches holds.
const FAMILIES: &[(Family, &str)] = &[
    (Family::Cancelled, "sibling tool call|cancelled: parallel tool call"),
    (Family::Malformed, "inputvalidationerror|invalid arguments|invalid parameters|invalid input for tool"),
    (Family::Malformed, "no such tool|unavailable tool|unknown tool"),
    (Family::Permission, "permission denied|permissionerror|insufficient permission|not permitted|eacces"),
    (Family::Permission, "access denied|access is denied|unauthori|forbidden|authentication failed"),
    (Family::Connection, "connection refused|connection reset|connection closed|econn|unreachable"),
    (Family::Connection, "could not resolve host|failed to connect"),
    (Family::Timeout, "timed out|timeout|deadline exceeded"),
    (Family::Syntax, "syntax|indentation|parse error|unexpected token|unexpected eof"),
    (Family::NotFound, "no such|not found|not exist|not find|can't find|not import|no module named|enoent"),
    (Family::NotFound, "no results|no match"),
    (Family::Type, "typeerror|attributeerror|mismatched types|error ts|undefined|not defined"),
];

static OUTAGE: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?i)(?:service|temporarily|currently) (?:is )?unavailable|too many requests|bad gateway|gateway time-?out",
        r"|(?:http\S*|status|code|error|returned)\W{1,4}(?:429|50[234]|529)\b|(?:rate_limit|overloaded)_error",
        r"|\A\s*(?:429|50[234])\s*\z",
        r"|\brate limit (?:exceeded|reached)|quota exceeded|overloaded\W*$|(?:^|: |are )rate[ -]limited\b",
    ))
});

impl Family {
    /// The family of an error's `text`. An outage is told apart before, by [`is_outage`].
    pub(super) fn of(text: &[u8]) -> Self {
        let text = String::from_utf8_lossy(text).to_ascii_lowercase();
        let found = FAMILIES.iter().find(|(_, words)| words.split('|').any(|word| text.contains(word)));
        found.map_or(Self::Other, |(family, _)| *family)
    }
}

pub(super) fn is_outage(text: &[u8]) -> bool {
    OUTAGE.is_match(text)
}
