use kasper_hosts::Cursor;
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::json;

use crate::support::*;

/// Reads a log each time that it has grown to one of `lengths`, as a caller with a store would.
fn read_in_pieces(content: &[u8], lengths: impl IntoIterator<Item = usize>) -> (Vec<Seen>, Session) {
    let folder = Folder::new();
    let (mut events, mut stored, mut last) = (Vec::new(), "null".to_owned(), None);
    for length in lengths.into_iter().chain([content.len()]) {
        let cursor: Option<Cursor> = serde_json::from_str(&stored).unwrap();
        match read_from(&folder.log("log", &content[..length]), cursor.as_ref()) {
            Ok(piece) => {
                assert_eq!(piece.resumed, cursor.is_some(), "at {length}");
                if !piece.resumed {
                    events.clear();
                }
                events.extend(piece.events.clone());
                stored = serde_json::to_string(&piece.reading.cursor).unwrap();
                last = Some(piece);
            }
            Err(error) => assert!(error.is_not_a_log() && events.is_empty(), "{error} at {length}"),
        }
    }
    (events, last.unwrap())
}

fn cursor_after(content: &str) -> Cursor {
    read(content).reading.cursor.unwrap()
}

fn read_again(content: impl AsRef<[u8]>, cursor: &Cursor) -> Session {
    read_from(&Folder::new().log("log", content), Some(cursor)).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_pieces_give_what_the_whole_does(cuts in prop::collection::vec(any::<Index>(), 1..8), is_damaged: bool) {
        for name in RESUMABLE {
            let log = fixture(name);
            let log = if is_damaged { log.replacen('\n', "\r\n\n{\"torn\":\n{\"type\":\"new\"}\n", 4) } else { log };
            let mut lengths: Vec<_> = cuts.iter().map(|cut| cut.index(log.len())).collect();
            lengths.sort();

            let ((events, last), whole) = (read_in_pieces(log.as_bytes(), lengths), read(&log));
            prop_assert_eq!(events, whole.events);
            prop_assert_eq!((last.reading.info, last.reading.damage), (whole.reading.info, whole.reading.damage));
        }
    }
}

#[test]
fn a_cut_at_either_side_of_any_line_end_changes_nothing() {
    for name in RESUMABLE {
        let log = fixture(name);
        let lengths = log.match_indices('\n').flat_map(|(end, _)| [end - 1, end, end + 1]);
        assert_eq!(read_in_pieces(log.as_bytes(), lengths).0, read(&log).events, "{name}");
    }
}

#[test]
fn a_log_larger_than_the_read_buffer_resumes() {
    let log = fixture("codex.jsonl").repeat(60);
    assert_eq!(read_in_pieces(log.as_bytes(), [131_072, 200_001]).0, read(&log).events);
}

#[test]
fn an_unfinished_last_line_waits_although_all_that_is_needed_of_it_is_there() {
    let log = fixture("claude-code.jsonl");
    let unfinished = &log[..log.rfind(r#""a copy"}"#).unwrap() + r#""a copy"}"#.len()];
    let early = read(unfinished);
    assert_eq!((early.only("result t5").len(), early.reading.damage.torn), (0, 1));
    let later = read_again(&log, &early.reading.cursor.unwrap());
    assert_eq!((later.only("result t5").len(), later.reading.damage.torn), (1, 0));
}

#[test]
fn a_log_that_was_rewritten_is_read_from_its_start() {
    let log = fixture("pi.jsonl");
    let (start, last_line) = log.trim_end().rsplit_once('\n').unwrap();
    let cursor = cursor_after(start);
    assert!(read_again(&log, &cursor).resumed);

    let shortened = start.rsplit_once('\n').unwrap().0.to_owned();
    for rewritten in
        [log.replace("npm test", "npm lint"), shortened, format!("{start}{last_line}"), fixture("codex.jsonl")]
    {
        let again = read_again(&rewritten, &cursor);
        assert!(!again.resumed);
        assert_eq!(again.events, read(rewritten).events);
    }
}

#[test]
fn a_cursor_of_another_version_is_not_used() {
    let log = fixture("pi.jsonl");
    let mut cursor = serde_json::to_value(cursor_after(&log)).unwrap();
    cursor["version"] = json!(kasper_hosts::VERSION + 1);
    assert!(!read_again(log, &serde_json::from_value(cursor).unwrap()).resumed);
}

#[test]
fn a_cursor_is_small_and_holds_nothing_that_was_said() {
    let unanswered = (0..2000).map(|id| {
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "private words"}});
        json!({"type": "assistant", "message": {"id": format!("m{id}"), "content": [call]}})
    });
    let log = fixture("claude-code.jsonl") + &jsonl(&unanswered.collect::<Vec<_>>());
    let stored = serde_json::to_string(&cursor_after(&log)).unwrap();
    assert!(stored.len() < 4000 && !stored.contains("private") && !stored.contains("pnpm"), "{stored}");
}

#[test]
fn there_is_no_cursor_where_one_would_have_to_hold_text_or_a_secret() {
    let log = fixture("claude-code.jsonl");
    let waiting = jsonl(&[json!({"type": "queue-operation", "operation": "enqueue", "content": "not yet delivered"})]);
    let secret_branch = log.replace("\"main\"", &format!("\"ghp_{}\"", "a1B2".repeat(9)));
    for content in [log + &waiting, secret_branch, fixture("gemini.jsonl"), fixture("atif.json")] {
        assert_eq!(read(content).reading.cursor, None);
    }
}
