//! Turns text into fingerprints and flags. No later stage sees any text.

mod answer;
mod command;
mod failure;
mod family;
mod memory;
mod noise;
mod question;
mod remark;
mod subject;

use regex::bytes::{Regex, RegexBuilder};

pub(crate) use self::{
    answer::{Answer, quote},
    failure::Failure,
    family::Family,
    memory::{Memory, Print},
    question::{Class, Question, Source},
    remark::{is_rejection, restated_words},
};

fn compile(pattern: &str) -> Regex {
    // ASCII classes compile a hundred times faster than Unicode ones, which a hook would feel.
    RegexBuilder::new(pattern).unicode(false).multi_line(true).build().expect("the pattern is constant")
}

/// The lines of `text` that are not blank, without the space around them.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text).chain([text.len()]);
    ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim_ascii()).filter(|line| !line.is_empty())
}
