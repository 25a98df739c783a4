//! The limits on input. Each is far above real use.

/// The size of one JSONL line, or of a whole JSON document.
pub const MAX_RECORD_BYTES: usize = 256 << 20;

/// How many folders deep a search goes.
pub const MAX_FOLDER_DEPTH: usize = 64;

/// How deeply one document may embed sub-agents.
pub const MAX_SUBAGENT_DEPTH: usize = 16;

/// What a zstd file of `packed` bytes may expand to: 1,000 times its size, at least 128 MiB and at most 4 GiB.
pub fn max_unpacked_bytes(packed: u64) -> u64 {
    packed.saturating_mul(1000).clamp(128 << 20, 4 << 30)
}
