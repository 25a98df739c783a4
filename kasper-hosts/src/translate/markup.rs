//! The tags that hosts wrap around their own text.
//!
//! What stands in such a block may quote a file or a tool, and so may forge the closing tag. Hence a block runs to
//! the last closing tag, not the first.

use std::{borrow::Cow, ops::Range};

/// What stands between `<tag>` and the last `</tag>`.
pub(crate) fn inside<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

/// `text` without its blocks of any of `tags`, trimmed.
pub(crate) fn without<'t>(text: &'t str, tags: &[&str]) -> Cow<'t, str> {
    if !text.contains('<') {
        return text.trim().into();
    }
    let mut blocks: Vec<_> = tags.iter().filter_map(|tag| block(text, tag)).collect();
    blocks.sort_by_key(|block| block.start);
    let (mut kept, mut from) = (String::new(), 0);
    for block in blocks {
        kept += text.get(from..block.start).unwrap_or_default();
        from = from.max(block.end);
    }
    (kept + &text[from..]).trim().to_owned().into()
}

/// A block that is never closed runs to the end if it starts a line. Elsewhere a person merely names the tag.
fn block(text: &str, tag: &str) -> Option<Range<usize>> {
    let (open, close) = (format!("<{tag}"), format!("</{tag}>"));
    let is_whole_name = |&start: &usize| text[start + open.len()..].starts_with(['>', ' ']);
    let mut starts = text.match_indices(&open).map(|(start, _)| start).filter(is_whole_name).peekable();
    let first = *starts.peek()?;
    match text[first..].rfind(&close) {
        Some(last) => Some(first..first + last + close.len()),
        None => starts.find(|&start| start == 0 || text[..start].ends_with('\n')).map(|start| start..text.len()),
    }
}

/// Whether `text` starts with any of `starts`, after white space.
pub(crate) fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    let text = text.trim_start();
    starts.iter().any(|start| text.starts_with(start))
}
