//! Kasper's section of a Markdown file.
//!
//! An entry is a marker line and exactly one line of text, so whatever a person adds below it stays theirs.
//! Every insertion goes before the line ends that were already there, which is what makes removal exact.

use std::ops::Range;

use kasper_core::{
    Timestamp,
    engines::{Edit, Entry, InjectError},
};
use pulldown_cmark::{Event, Options, Parser, Tag};

const HEADING: &str = "## Kasper Inferred Instructions";
const MARKER_START: &str = "<!-- kasper: ";
const MARKER_END: &str = " -->";

pub(crate) struct Document<'a> {
    text: &'a str,
    /// Where the content starts, after any byte order mark.
    start: usize,
    newline: &'static str,
    /// From our heading to the next heading.
    section: Option<Range<usize>>,
    /// Each entry, from its marker to the end of its text.
    entries: Vec<(Entry, Range<usize>)>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Self {
        let content = text.trim_start_matches('\u{feff}');
        let start = text.len() - content.len();
        let crlf = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
        let mut document =
            Self { text, start, newline: if crlf { "\r\n" } else { "\n" }, section: None, entries: Vec::new() };

        let mut depth = 0usize;
        for (event, range) in Parser::new_ext(content, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
            let range = range.start + start..range.end + start;
            match &event {
                Event::Start(Tag::Heading { .. }) if depth == 0 => document.heading(range),
                Event::Start(Tag::HtmlBlock) if depth == 0 => document.entries.extend(entry_at(text, range.start)),
                _ => {}
            }
            match event {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        document
    }

    fn heading(&mut self, range: Range<usize>) {
        // An underlined heading with no blank line above it would take in an entry put there.
        let above = &self.text[..self.back_over_newline(range.start)];
        let stands_apart = self.text[range.clone()].starts_with('#') || above.ends_with('\n');
        match &mut self.section {
            Some(section) if stands_apart => section.end = section.end.min(range.start),
            None if self.text[range.clone()].trim_end() == HEADING => self.section = Some(range.start..self.text.len()),
            _ => {}
        }
    }

    pub fn entries(self) -> Vec<(Entry, u32)> {
        let (mut line, mut counted) = (1usize, 0);
        let with_line = |(entry, range): (Entry, Range<usize>)| {
            line += self.text[counted..range.end].matches('\n').count();
            counted = range.end;
            (entry, u32::try_from(line).unwrap_or(u32::MAX))
        };
        self.entries.into_iter().map(with_line).collect()
    }

    pub fn add(&self, entry: &Entry) -> Result<Option<Edit>, InjectError> {
        let (lines, nl) = (self.lines_for(entry)?, self.newline);
        if self.entries.iter().any(|(present, _)| present.text == entry.text) {
            return Ok(None);
        }
        let end = self.section.as_ref().map_or(self.text.len(), |section| section.end);
        let at = self.text[..end].trim_end_matches(['\r', '\n']).len();
        let insert = match self.section {
            Some(_) => format!("{nl}{nl}{lines}"),
            None if self.text.len() == self.start => format!("{HEADING}{nl}{lines}{nl}"),
            None => format!("{nl}{nl}{HEADING}{nl}{lines}"),
        };
        let edit = Edit { range: at..at, insert };
        let after = edit.apply(self.text).unwrap_or_default();
        let visible = Document::parse(&after).entries.iter().any(|(written, _)| written == entry);
        if visible { Ok(Some(edit)) } else { Err(InjectError::Unclosed) }
    }

    pub fn replace(&self, stamp: Timestamp, entry: &Entry) -> Result<Option<Edit>, InjectError> {
        let old = self.entries.iter().find(|(old, _)| old.stamp == stamp);
        old.map(|(_, range)| Ok(Edit { range: range.clone(), insert: self.lines_for(entry)? })).transpose()
    }

    /// The marker and text of `entry`, if this document can take them.
    fn lines_for(&self, entry: &Entry) -> Result<String, InjectError> {
        if !is_one_line_of_prose(&entry.text) {
            return Err(InjectError::NotOneLine);
        }
        self.refuse_conflict()?;
        Ok(format!("{MARKER_START}{}{MARKER_END}{}{}", entry.stamp, self.newline, entry.text))
    }

    pub fn remove(&self, stamp: Timestamp) -> Result<Option<Edit>, InjectError> {
        let Some(index) = self.entries.iter().position(|(entry, _)| entry.stamp == stamp) else { return Ok(None) };
        self.refuse_conflict()?;
        let mut range = self.entries[index].1.clone();
        // Only the entry that brought the heading stands directly under it.
        let heading = self.section.as_ref().map(|section| section.start);
        if let Some(heading) = heading.filter(|at| at + HEADING.len() == self.back_over_newline(range.start)) {
            match self.entries.get(index + 1) {
                Some((_, next)) if self.text[range.end..next.start].trim().is_empty() => {
                    return Ok(Some(cut(range.start..next.start)));
                }
                Some(_) => return Ok(Some(cut(self.back_over_newline(range.start)..range.end))),
                None => range.start = heading,
            }
        }
        if range.start == self.start {
            let rest = &self.text[range.end..];
            range.end += rest.len() - rest.strip_prefix(self.newline).unwrap_or(rest).len();
        }
        Ok(Some(cut(self.back_over_newline(self.back_over_newline(range.start))..range.end)))
    }

    fn back_over_newline(&self, at: usize) -> usize {
        let before = &self.text[..at];
        before.strip_suffix(self.newline).or_else(|| before.strip_suffix('\n')).unwrap_or(before).len()
    }

    fn refuse_conflict(&self) -> Result<(), InjectError> {
        let mut lines = self.text.lines();
        match lines.position(|line| line.starts_with("<<<<<<< ")) {
            Some(index) if lines.any(|line| line.starts_with(">>>>>>> ")) => Err(InjectError::Conflict(index + 1)),
            _ => Ok(()),
        }
    }
}

fn cut(range: Range<usize>) -> Edit {
    Edit { range, insert: String::new() }
}

/// The entry whose marker begins at `at`. A formatter may have put a blank line after the marker.
fn entry_at(text: &str, at: usize) -> Option<(Entry, Range<usize>)> {
    let (marker, rest) = text[at..].strip_prefix(MARKER_START)?.split_once('\n')?;
    let stamp = marker.trim_end().strip_suffix(MARKER_END)?.parse().ok()?;
    let rest = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix('\n')).unwrap_or(rest);
    let line = rest.lines().next().filter(|line| is_one_line_of_prose(line.trim()))?;
    Some((Entry { stamp, text: line.trim().to_owned() }, at..text.len() - rest.len() + line.len()))
}

fn is_one_line_of_prose(text: &str) -> bool {
    let opens_block = text.starts_with(['#', '<']) || text.starts_with("```") || text.starts_with("~~~");
    !text.is_empty() && text == text.trim() && !opens_block && !text.contains(char::is_control)
}
