//! Finds the instructions in a Markdown file.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::grammar::{Token, tokens};

/// Words that make an obligation wherever they stand.
const MODALS: &[&str] = &["always", "avoid", "don't", "ensure", "must", "never", "prefer", "should", "shouldn't"];
/// Words that make one when they open a sentence.
const IMPERATIVES: &[&str] = &[
    "add", "ask", "check", "commit", "create", "do", "follow", "include", "keep", "make", "only", "put", "read",
    "remember", "run", "update", "use", "verify", "write",
];

/// A paragraph or a list item's own text, with code spans still in backticks.
pub(crate) struct Block {
    pub lines: [u32; 2],
    pub text: String,
}

/// The prose of `markdown`. Headings, code blocks, tables, comments and front matter are left out.
pub(crate) fn blocks(markdown: &str) -> Vec<Block> {
    let markdown = markdown.trim_start_matches('\u{feff}');
    let newlines: Vec<usize> = markdown.match_indices('\n').map(|(at, _)| at).collect();
    let line = |at: usize| u32::try_from(newlines.partition_point(|&newline| newline < at) + 1).unwrap_or(u32::MAX);

    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut blocks, mut open, mut skipping) = (Vec::new(), None::<Block>, false);
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        let piece = match event {
            Event::Text(text) => text.into_string(),
            Event::Code(code) => format!("`{code}`"),
            Event::SoftBreak | Event::HardBreak => " ".into(),
            Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::Table(_) | Tag::MetadataBlock(_)) => {
                blocks.extend(open.take());
                skipping = true;
                continue;
            }
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table | TagEnd::MetadataBlock(_)) => {
                skipping = false;
                continue;
            }
            Event::Start(Tag::Item | Tag::Paragraph) | Event::End(TagEnd::Item | TagEnd::Paragraph) => {
                blocks.extend(open.take());
                continue;
            }
            _ => continue,
        };
        if !skipping {
            let block = open.get_or_insert_with(|| Block { lines: [line(range.start); 2], text: String::new() });
            block.text.push_str(&piece);
            block.lines[1] = line(range.end.saturating_sub(1));
        }
    }
    blocks
}

/// Whether `text` tells the reader what to do, rather than describing something.
pub(crate) fn is_directive(text: &str) -> bool {
    let mut opening = true;
    tokens(text).iter().any(|token| {
        let opens = std::mem::replace(&mut opening, matches!(token, Token::Stop(_) | Token::Pause));
        token.is_any(MODALS) || (opens && token.is_any(IMPERATIVES))
    })
}
