//! Unpacks zstd files, within a limit.

use std::io::{self, BufRead, BufReader, Read};

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::{ReadError, limits::max_unpacked_bytes};

/// The first bytes of a zstd file.
pub(super) const MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

/// The content of all the frames of a zstd file.
pub(super) struct Unpacked<R> {
    packed: BufReader<R>,
    frame: FrameDecoder,
    produced: u64,
    limit: u64,
}

impl<R: Read> Unpacked<R> {
    pub fn new(packed: R, packed_bytes: u64) -> Self {
        let limit = max_unpacked_bytes(packed_bytes);
        Self { packed: BufReader::new(packed), frame: FrameDecoder::new(), produced: 0, limit }
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let damaged = |_| io::Error::other(ReadError::BadCompression);
        while self.frame.can_collect() == 0 {
            if self.frame.is_finished() {
                if self.packed.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.frame.reset(&mut self.packed).map_err(damaged)?;
            }
            self.frame.decode_blocks(&mut self.packed, BlockDecodingStrategy::UptoBlocks(1)).map_err(damaged)?;
        }
        let count = self.frame.read(into)?;
        self.produced += count as u64;
        if self.produced > self.limit {
            return Err(io::Error::other(ReadError::ExpandsTooFar(self.limit >> 20)));
        }
        Ok(count)
    }
}

/// At least the first `bytes` bytes of the first frame, or all of it.
pub(super) fn head(mut packed: impl Read, bytes: usize) -> Result<Vec<u8>, ReadError> {
    /// An empty last block, and room for a checksum.
    const END_OF_FRAME: &[u8] = &[1, 0, 0, 0, 0, 0, 0];

    let damaged = |_| ReadError::BadCompression;
    let mut frame = FrameDecoder::new();
    frame.reset(&mut packed).map_err(damaged)?;
    // The decoder holds back a window of megabytes until its frame ends, so end it here.
    if !frame.decode_blocks(packed, BlockDecodingStrategy::UptoBytes(bytes)).map_err(damaged)? {
        frame.decode_blocks(END_OF_FRAME, BlockDecodingStrategy::All).map_err(damaged)?;
    }
    Ok(frame.collect().unwrap_or_default())
}
