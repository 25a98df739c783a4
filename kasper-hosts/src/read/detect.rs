//! Tells a file's format from its content.

use super::{Input, decode, jsonl::trim};
use crate::{
    ReadError,
    host::{HOSTS, Host},
    json::{Object, starts_one_value},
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

    let mut cause = ReadError::UnknownFormat;
    input.buffer_lines(short)?;
    if input.buffered().trim_ascii_start().starts_with(b"{") && starts_one_value(input.buffered()) {
        input.buffer(usize::MAX)?;
        match Object::parse(&decode(input.buffered())) {
            Some(root) => {
                if let Some(&host) = HOSTS.iter().find(|host| host.owns_document(&root)) {
                    return Ok(Format::Document(host));
                }
            }
            None if starts_one_value(input.buffered()) => cause = ReadError::CutOff,
            None => {}
        }
    }

    for look in LOOKS {
        input.buffer_lines(look)?;
        if let Some(host) = input.buffered().split(|&byte| byte == b'\n').find_map(owner) {
            return Ok(Format::Lines(host));
        }
    }
    Err(cause)
}

fn owner(line: &[u8]) -> Option<&'static dyn Host> {
    let line = decode(trim(line));
    let record = line.starts_with('{').then(|| Object::parse(&line))??;
    HOSTS.iter().copied().find(|host| host.owns_record(&record))
}
