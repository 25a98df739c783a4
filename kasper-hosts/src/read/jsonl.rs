//! Streams a log of one JSON object a line.

use kasper_core::engines::SavedState;
use serde::de::DeserializeOwned;

use super::{Cursor, Input, decode};
use crate::{ReadError, host::Host, json::Json, translate::Events};

/// Turns one host's lines into events.
pub(crate) trait LineReader {
    /// Takes the next line, which is not blank. Returns `None` if it is no valid JSON object.
    fn line(&mut self, line: &str, events: &mut Events<'_>) -> Option<()>;

    /// Takes the end of the log. Only a reader that is never saved may emit events here.
    fn end(&mut self, _events: &mut Events<'_>) {}

    /// What is needed to go on after the last line, or `None` if that would mean storing the log's text.
    fn save(&self) -> Option<SavedState>;
}

/// The reader that was saved, or a fresh one from the default state.
pub(crate) fn restore<R>(saved: &SavedState) -> Option<Box<dyn LineReader>>
where
    R: LineReader + DeserializeOwned + Default + 'static,
{
    Some(Box::new(saved.restore::<R>().ok()?))
}

/// Reads to the end of `input`, and returns where to go on.
pub(super) fn read(
    host: &dyn Host,
    mut input: Input<'_>,
    reader: &mut dyn LineReader,
    events: &mut Events<'_>,
) -> Result<Option<Cursor>, ReadError> {
    loop {
        events.begin(input.line_number());
        let Some(line) = input.next_line()? else { break };
        read_line(&decode(trim(line)), reader, events);
    }

    // A reader may stop early, so only a check of the whole last line tells whether its writer has finished.
    let rest = decode(trim(input.buffered()));
    let is_unfinished = !rest.is_empty() && !Json::parse(&rest).is_some_and(Json::is_object);
    if !rest.is_empty() && !is_unfinished {
        read_line(&rest, reader, events);
        input.consume_rest();
    }
    let cursor = reader.save().and_then(|state| Cursor::new(host, input.position(), events.progress(), state));
    if is_unfinished {
        events.torn();
    }
    reader.end(events);
    Ok(cursor)
}

fn read_line(line: &str, reader: &mut dyn LineReader, events: &mut Events<'_>) {
    if !line.is_empty() && (!line.ends_with('}') || reader.line(line, events).is_none()) {
        events.torn();
    }
}

/// A line without white space around it, or the zeros that a crash leaves in a file.
pub(super) fn trim(line: &[u8]) -> &[u8] {
    let is_content = |byte: &u8| *byte != 0 && !byte.is_ascii_whitespace();
    let end = line.iter().rposition(is_content).map_or(0, |last| last + 1);
    &line[line.iter().position(is_content).unwrap_or(0)..end]
}
