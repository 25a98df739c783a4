//! Looks at the start of a log, to tell whose it is.

use kasper_core::ports::Files;

use crate::{
    Log, ReadError,
    json::Json,
    read::{decode, head},
};

/// The first is enough for nearly every log. The last gets past a first prompt with images.
const PEEKS: [usize; 4] = [4 << 10, 64 << 10, 1 << 20, 32 << 20];

/// Shows `find` ever more of the start of `log` until it finds something. The text may stop in mid-record.
pub(crate) fn peek<T>(files: &dyn Files, log: &Log, find: impl Fn(&str) -> Option<T>) -> Result<Option<T>, ReadError> {
    for bytes in PEEKS {
        let head = head(files, log, bytes)?;
        let found = find(&decode(&head));
        if found.is_some() || head.len() < bytes {
            return Ok(found);
        }
    }
    Ok(None)
}

/// The first `cwd` that `log` records.
pub(crate) fn recorded_folder(files: &dyn Files, log: &Log) -> Result<Option<String>, ReadError> {
    peek(files, log, |head| string_member(head, "cwd"))
}

/// The first string under `key`, at any depth of JSON that may be cut off.
///
/// A key that is merely quoted inside a string does not match, since its quotes are escaped.
pub(crate) fn string_member(json: &str, key: &str) -> Option<String> {
    json.split(&format!("\"{key}\"")).skip(1).find_map(|rest| {
        let value = rest.trim_start().strip_prefix(':')?;
        Json::parse_start(value)?.0.owned()
    })
}
