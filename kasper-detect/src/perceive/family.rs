//! Kinds of failure, told by their words.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet, RegexSetBuilder};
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

/// The first that matches holds.
const FAMILIES: [(Family, &str); 8] = [
    (Family::Cancelled, r"sibling tool call|cancelled: parallel tool call"),
    (
        Family::Malformed,
        r"InputValidationError|invalid (?:arguments|parameters|input for tool)|(?:no such|unavailable|unknown) tool",
    ),
    (
        Family::Permission,
        concat!(
            r"permission ?(?:denied|error)|insufficient permission|not permitted|access (?:is )?denied",
            r"|unauthori[sz]ed|forbidden|EACCES|authentication failed"
        ),
    ),
    (
        Family::Connection,
        r"connection (?:refused|reset|closed)|ECONN|could not resolve host|unreachable|failed to connect",
    ),
    (Family::Timeout, r"timed out|timeout|deadline exceeded"),
    (Family::Syntax, r"syntax|indentation|parse error|unexpected (?:token|EOF)"),
    (
        Family::NotFound,
        concat!(
            r"no such|not found|not exist|(?:cannot|could not|can't) (?:find|import)|no module named",
            r"|ENOENT|no (?:results|match)"
        ),
    ),
    (Family::Type, r"TypeError|AttributeError|mismatched types|\bTS\d{4}|undefined|not defined"),
];

static FAMILY: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = FAMILIES.map(|(_, pattern)| pattern);
    RegexSetBuilder::new(patterns).unicode(false).case_insensitive(true).build().expect("the patterns are constant")
});

static OUTAGE: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?i)(?:service|temporarily|currently) (?:is )?unavailable|too many requests|bad gateway|gateway time-?out",
        r"|rate[ _-]?limit(?:ed|_error| (?:exceeded|reached))|overloaded(?:_error|\W*$)|quota exceeded",
        r"|(?:http\S*|status|code|error|returned)\W{1,4}(?:429|50[234]|529)\b",
    ))
});

impl Family {
    /// The family of an error's `text`. An outage is told apart before, by [`is_outage`].
    pub(super) fn of(text: &[u8]) -> Self {
        FAMILY.matches(text).iter().next().map_or(Self::Other, |index| FAMILIES[index].0)
    }
}

pub(super) fn is_outage(text: &[u8]) -> bool {
    OUTAGE.is_match(text)
}
