//! Models that touch the world. Their calls block the thread, and need no async runtime.

#[cfg(feature = "command")]
pub mod command;
#[cfg(feature = "http")]
pub mod http;

/// Another program's `message` as one short, plain, redacted line.
#[cfg(any(feature = "command", feature = "http"))]
fn one_line(message: &str) -> String {
    crate::text::excerpt_of(message, 400).split_whitespace().collect::<Vec<_>>().join(" ")
}
