//! Words between reports, for a guided tour.

use crate::{
    Page, Report,
    page::{PLAIN, STRONG},
};

/// A line that introduces or follows a report.
#[derive(Clone, Copy, Debug)]
pub enum Caption<'a> {
    /// Plain sentences, one paragraph a line.
    Text(&'a str),
    /// The command whose result follows.
    Command(&'a str),
}

impl Report for Caption<'_> {
    fn write(&self, page: &mut Page) {
        match self {
            Self::Text(text) => text.lines().for_each(|line| page.line(0, PLAIN, line)),
            Self::Command(command) => {
                page.line(0, PLAIN, "");
                page.line(0, STRONG, &format!("$ {command}"));
            }
        }
    }
}
