//! A log's bytes: unpacked, buffered, split into lines, and hashed as they are consumed.

use std::{
    borrow::Cow,
    io::{self, Read},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use kasper_core::{Fingerprint, ports::Files, session::Step};
use memchr::{memchr, memmem};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{jsonl::trim, zstd};
use crate::{Log, ReadError, limits::MAX_RECORD_BYTES};

/// Large enough to make system calls rare, small enough to stay in the processor's cache.
const MOST_READ: usize = 128 << 10;
const LEAST_READ: usize = 4 << 10;

/// Bytes as text. Those that are no UTF-8 become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0
}

/// About the first `bytes` bytes of a log's content, at a cost that does not depend on the rest.
pub(crate) fn head(files: &dyn Files, log: &Log, bytes: usize) -> Result<Vec<u8>, ReadError> {
    let mut head = Vec::with_capacity(bytes.min(MOST_READ));
    files.open(&log.path, 0)?.take(bytes as u64).read_to_end(&mut head)?;
    if head.starts_with(zstd::MAGIC) { zstd::head(files.open(&log.path, 0)?, bytes) } else { Ok(head) }
}

/// The whole content of a file.
pub(crate) fn read_text(files: &dyn Files, file: &Log) -> Result<String, ReadError> {
    let mut input = Input::open(files, file)?;
    input.buffer(usize::MAX)?;
    Ok(decode(input.buffered()).into_owned())
}

/// How much of a log has been consumed, and what that part held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    bytes: u64,
    hash: Fingerprint,
    line_ends: Step,
    /// Whether the last line consumed had no line end yet.
    mid_line: bool,
}

/// The content of one log.
pub(crate) struct Input<'a> {
    stream: Box<dyn Read + 'a>,
    ended: bool,
    /// How much is asked for at once.
    read_bytes: usize,
    /// `..start` is consumed but not yet hashed, `start..end` is unread, and the rest is spare.
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    hasher: Box<Xxh3Default>,
    hashed: u64,
    line_ends: Step,
    mid_line: bool,
}

impl<'a> Input<'a> {
    pub fn open(files: &'a dyn Files, log: &Log) -> Result<Self, ReadError> {
        let mut file = files.open(&log.path, 0)?;
        let mut magic = Vec::new();
        file.by_ref().take(zstd::MAGIC.len() as u64).read_to_end(&mut magic)?;
        let is_packed = magic == zstd::MAGIC;
        let file = io::Cursor::new(magic).chain(file);
        let content: Box<dyn Read> =
            if is_packed { Box::new(zstd::Unpacked::new(file, log.bytes)) } else { Box::new(file) };
        Ok(Self {
            stream: Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(content)),
            ended: false,
            read_bytes: if is_packed {
                MOST_READ
            } else {
                log.bytes.clamp(LEAST_READ as u64, MOST_READ as u64) as usize
            },
            bytes: Vec::new(),
            start: 0,
            end: 0,
            hasher: Box::default(),
            hashed: 0,
            line_ends: 0,
            mid_line: false,
        })
    }

    /// What has been read ahead.
    pub fn buffered(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Reads ahead until `bytes` bytes are buffered, or all that there are.
    pub fn buffer(&mut self, bytes: usize) -> Result<(), ReadError> {
        while self.buffered().len() < bytes && self.read_more()? {}
        Ok(())
    }

    /// Like [`Input::buffer`], and on to the end of that line.
    pub(super) fn buffer_lines(&mut self, bytes: usize) -> Result<(), ReadError> {
        self.buffer(bytes)?;
        self.line_end(bytes.min(self.buffered().len())).map(|_| ())
    }

    /// Whether the rest of the content holds `needle`. It is searched without being kept.
    pub fn contains(mut self, needle: &str) -> Result<bool, ReadError> {
        let finder = memmem::Finder::new(needle);
        while self.read_more()? {
            if finder.find(self.buffered()).is_some() {
                return Ok(true);
            }
            self.start = self.end.saturating_sub(needle.len());
        }
        Ok(false)
    }

    /// The number of the next line, from 1.
    pub(super) fn line_number(&self) -> Step {
        self.line_ends.saturating_add(1)
    }

    /// Consumes the next line that has a line end. After the last, what remains is in [`Input::buffered`].
    pub(super) fn next_line(&mut self) -> Result<Option<&[u8]>, ReadError> {
        let Some(length) = self.line_end(0)? else { return Ok(None) };
        let start = self.start;
        self.start += length + 1;
        self.line_ends = self.line_number();
        self.mid_line = false;
        Ok(Some(&self.bytes[start..start + length]))
    }

    /// Consumes a last line that has no line end.
    pub(super) fn consume_rest(&mut self) {
        self.start = self.end;
        self.mid_line = true;
    }

    pub(super) fn position(&mut self) -> Position {
        self.drop_consumed();
        let hash = Fingerprint(self.hasher.digest());
        Position { bytes: self.hashed, hash, line_ends: self.line_ends, mid_line: self.mid_line }
    }

    /// Consumes everything before `position`, and says whether that is still what it was.
    pub(super) fn skip_to(&mut self, position: &Position) -> Result<bool, ReadError> {
        loop {
            let wanted = usize::try_from(position.bytes - self.hashed).unwrap_or(usize::MAX);
            self.start = wanted.min(self.end);
            if self.start == wanted || !self.read_more()? {
                break;
            }
        }
        (self.line_ends, self.mid_line) = (position.line_ends, position.mid_line);
        if self.position() != *position {
            return Ok(false);
        }
        if !position.mid_line {
            return Ok(true);
        }
        // The line that was taken for finished must not have grown.
        let length = self.line_end(0)?.unwrap_or(self.buffered().len());
        Ok(trim(&self.buffered()[..length]).is_empty())
    }

    /// Where in the buffer the first line end at or after `from` is, reading ahead as far as needed.
    fn line_end(&mut self, mut from: usize) -> Result<Option<usize>, ReadError> {
        loop {
            if let Some(found) = memchr(b'\n', &self.buffered()[from..]) {
                return Ok(Some(from + found));
            }
            from = self.buffered().len();
            if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    fn drop_consumed(&mut self) {
        if self.start > 0 {
            self.hasher.update(&self.bytes[..self.start]);
            self.hashed += self.start as u64;
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
    }

    /// Reads once, and says whether there was anything.
    fn read_more(&mut self) -> Result<bool, ReadError> {
        if self.ended {
            return Ok(false);
        }
        self.drop_consumed();
        if self.end > MAX_RECORD_BYTES {
            return Err(ReadError::TooLarge(self.line_number()));
        }
        if self.bytes.len() < self.end + self.read_bytes / 2 {
            self.bytes.resize(self.end + self.read_bytes, 0);
        }
        let room = self.end..self.bytes.len().min(self.end + self.read_bytes);
        let count = loop {
            match self.stream.read(&mut self.bytes[room.clone()]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                count => break count?,
            }
        };
        self.end += count;
        self.ended = count == 0;
        Ok(!self.ended)
    }
}
