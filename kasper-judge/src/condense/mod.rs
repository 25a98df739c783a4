//! From a stream of events of any length to a few prompts within the cap.
//!
//! [`turns`] finds the turns that have ended and makes an [`entry`] of each thing that happened in them. A [`timeline`]
//! keeps the most telling of those in bounded memory. At the end [`view`] lays out each call, and [`fit`] decides how
//! much of the log goes into it.

mod entry;
mod fit;
mod rules;
mod timeline;
mod turns;
mod view;

pub use fit::Passage;
pub use turns::Turns;
pub use view::Part;
