//! Finds the instructions in a Markdown file.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::grammar::{Token, limits_what_follows, tokens};

/// Words that make an obligation wherever they stand.
const MODALS: &str = "always avoid don't ensure must never prefer should shouldn't";
/// Words that make one when they open a sentence.
const IMPERATIVES: &str =
    "add ask check commit create do follow include keep make only put read remember run update use verify write";

/// A paragraph or a list item's own text, with code spans still in backticks.
pub(crate) struct Block {
    pub lines: [u32; 2],
    pub text: String,
    /// Whether a heading or an introduction above it limits where it applies.
    pub limited: bool,
}

/// The prose of `markdown`. Headings, code blocks, tables, comments and front matter are left out.
pub(crate) fn blocks(markdown: &str) -> Vec<Block> {
    let markdown = markdown.trim_start_matches('\u{feff}');
    let newlines: Vec<usize> = markdown.match_indices('\n').map(|(at, _)| at).collect();
    let line = |at: usize| u32::try_from(newlines.partition_point(|&newline| newline < at) + 1).unwrap_or(u32::MAX);

    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut outline, mut skipping) = (Outline::default(), false);
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        let lines = || [line(range.start), line(range.end.saturating_sub(1))];
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_) | Tag::MetadataBlock(_)) => skipping = true,
            Event::End(TagEnd::CodeBlock | TagEnd::Table | TagEnd::MetadataBlock(_)) => skipping = false,
            _ if skipping => {}
            Event::Text(text) => outline.push(&text, lines()),
            Event::Code(code) => outline.push(&format!("`{code}`"), lines()),
            Event::SoftBreak | Event::HardBreak => outline.push(" ", lines()),
            Event::End(TagEnd::Heading(level)) => outline.close_heading(level),
            Event::Start(Tag::List(_) | Tag::BlockQuote(_)) => outline.nest(),
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => drop(outline.nests.pop()),
            Event::Start(Tag::Item | Tag::Paragraph | Tag::Heading { .. })
            | Event::End(TagEnd::Item | TagEnd::Paragraph) => outline.close(),
            _ => {}
        }
    }
    outline.blocks
}

#[derive(Default)]
struct Outline {
    blocks: Vec<Block>,
    open: Option<Block>,
    /// The level of the highest heading above that sets a limit.
    limiting_heading: Option<HeadingLevel>,
    /// Whether the last block introduces something, and limits it.
    introduces_limit: bool,
    /// For each open list or quotation, whether it is limited.
    nests: Vec<bool>,
}

impl Outline {
    fn push(&mut self, text: &str, lines: [u32; 2]) {
        let limited = self.limiting_heading.is_some() || self.nests.last() == Some(&true);
        let block = self.open.get_or_insert_with(|| Block { lines, text: String::new(), limited });
        block.text.push_str(text);
        block.lines[1] = lines[1];
    }

    fn close(&mut self) {
        if let Some(block) = self.open.take() {
            self.introduces_limit = block.text.trim_end().ends_with(':') && limits_what_follows(&tokens(&block.text));
            self.blocks.push(block);
        }
    }

    fn close_heading(&mut self, level: HeadingLevel) {
        let limits = self.open.take().is_some_and(|heading| limits_what_follows(&tokens(&heading.text)));
        // The title names the project, whatever words are in it.
        let own = (limits && level > HeadingLevel::H1).then_some(level);
        self.limiting_heading = self.limiting_heading.filter(|above| *above < level).or(own);
        self.introduces_limit = false;
    }

    fn nest(&mut self) {
        self.close();
        self.nests.push(std::mem::take(&mut self.introduces_limit) || self.nests.last() == Some(&true));
    }
}

/// Whether `text` tells the reader what to do, rather than describing something.
pub(crate) fn is_directive(text: &str) -> bool {
    let mut opening = true;
    tokens(text).iter().any(|token| {
        let opens = std::mem::replace(&mut opening, matches!(token, Token::Stop(_) | Token::Pause));
        token.is_any(MODALS) || (opens && token.is_any(IMPERATIVES))
    })
}
