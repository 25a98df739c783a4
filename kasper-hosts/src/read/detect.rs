//! Tells a file's format from its content.

use serde::de::IgnoredAny;

use super::{Input, decode, jsonl::trim};
use crate::{
    ReadError,
    host::{HOSTS, Host},
    json::Object,
};

/// How much of a file is looked at, first for a usual log and then for one that opens with damage or bookkeeping.
const LOOKS: [usize; 2] = [16 << 10, 4 << 20];

pub(super) enum Format {
    /// One JSON document, which is now buffered whole.
    Document(&'static dyn Host),
    Lines(&'static dyn Host),
}

/// Finds the format without consuming anything.
pub(super) fn detect(input: &mut Input<'_>) -> Result<Format, ReadError> {
    let [short, long] = LOOKS;
    input.buffer(short)?;
    if !input.buffered().contains(&b'{') {
        input.buffer(long)?;
    }
    match input.buffered().trim_ascii() {
        [] => return Err(ReadError::NoEvents),
        start if !start.contains(&b'{') => return Err(ReadError::UnknownFormat),
        _ => {}
    }

    input.buffer_lines(short)?;
    let opens_object = input.buffered().trim_ascii_start().starts_with(b"{");
    if opens_object && starts_one_value(input.buffered()) {
        input.buffer(usize::MAX)?;
        if let Some(root) = Object::parse(&decode(input.buffered()))
            && let Some(&host) = HOSTS.iter().find(|host| host.owns_document(&root))
        {
            return Ok(Format::Document(host));
        }
    }

    for look in LOOKS {
        input.buffer_lines(look)?;
        if let Some(host) = input.buffered().split(|&byte| byte == b'\n').find_map(owner) {
            return Ok(Format::Lines(host));
        }
    }
    Err(syntax_error(input.buffered()).filter(|_| opens_object).unwrap_or(ReadError::UnknownFormat))
}

/// What is wrong with the first JSON value in `bytes`, if anything.
fn syntax_error(bytes: &[u8]) -> Option<ReadError> {
    let error = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>().next()?.err()?;
    Some(if error.is_eof() { ReadError::CutOff } else { ReadError::InvalidJson(error.line()) })
}

/// Whether `bytes` hold one JSON value, or the start of one.
fn starts_one_value(bytes: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(bytes).map_or_else(|error| error.is_eof(), |_| true)
}

fn owner(line: &[u8]) -> Option<&'static dyn Host> {
    let line = decode(trim(line));
    let record = line.starts_with('{').then(|| Object::parse(&line))??;
    HOSTS.iter().copied().find(|host| host.owns_record(&record))
}
