use std::fs::File;

use kasper_hosts::{Damage, ReadError, limits::MAX_RECORD_BYTES, list_paths};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_bom_crlf_blank_lines_utf_16_and_a_missing_last_line_end_cost_nothing() {
    for name in all_fixtures() {
        let log = fixture(name);
        let forms = [
            format!("\u{feff}{log}").into_bytes(),
            log.replace('\n', "\r\n").into_bytes(),
            format!("\n{}", log.replace('\n', "\n \n\n")).into_bytes(),
            format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            log.trim_end().into(),
        ];
        let clean = read(&log);
        for form in forms {
            let session = read(form);
            assert_eq!((session.counts, session.reading.damage), (clean.counts, Damage::default()), "{name}");
            assert_eq!(session.only("person"), clean.only("person"), "{name}");
        }
    }
}

#[test]
fn half_an_emoji_or_an_invalid_byte_costs_one_character() {
    for name in all_fixtures() {
        let log = fixture(name);
        let counts = read(&log).counts;
        for bad in [&br"\ud83d"[..], b"\xff"] {
            // Into a prompt, a command and a result.
            let marked =
                log.replace("Fix ", "Fix\0 ").replace("npm test", "npm\0 test").replace("failing", "failing\0");
            let session = read(marked.split('\0').map(str::as_bytes).collect::<Vec<_>>().join(bad));
            assert_eq!((session.counts, session.reading.damage), (counts, Damage::default()), "{name}");
            assert!(session.only("person")[0].contains("Fix\u{fffd}"), "{name}");
        }
    }
}

#[test]
fn a_30_mb_result_costs_nothing() {
    let log = fixture("claude-code.jsonl");
    let session = read(log.replace("Two callers.", "").replace("Both fine.", &"output ".repeat(30_000_000 / 7)));
    assert_eq!((session.counts, session.reading.damage), (read(log).counts, Damage::default()));
}

#[test]
fn torn_lines_and_unknown_records_cost_only_themselves_and_are_counted() {
    for name in jsonl_fixtures() {
        let log = fixture(name);
        let mut lines: Vec<_> = log.lines().collect();
        let half = &lines[3][..lines[3].len() / 2];
        lines.splice(3..3, [half, r#"{"type":"from-the-future"}"#, "[1]", "\0\0\0"]);
        lines.insert(0, r#"end of an earlier line"}"#);

        let (session, clean) = (read(lines.join("\n")), read(&log));
        assert_eq!((session.counts, session.events.len()), (clean.counts, clean.events.len()), "{name}");
        assert_eq!(session.reading.damage, Damage { torn: 3, unknown: 1, first_step: Some(1) }, "{name}");
    }
}

#[test]
fn a_log_is_recognised_behind_a_long_run_of_unknown_records() {
    let session = read("{\"type\":\"from-the-future\"}\n".repeat(10_000) + &fixture("claude-code.jsonl"));
    assert_eq!((session.counts.prompts, session.reading.damage.unknown), (3, 10_000));
}

#[test]
fn a_field_of_the_wrong_type_costs_only_itself() {
    let blocks =
        json!([7, {"type": "text", "text": "Kept."}, {"type": "tool_use", "id": 1, "name": "Bash", "input": []}]);
    let message = json!({"id": {}, "model": 4, "usage": "none", "content": blocks});
    let session = read(jsonl(&[json!({"type": "assistant", "timestamp": false, "cwd": [], "message": message})]));
    assert_eq!(session.story(), [r#"agent "Kept.""#, r#"call 1 Bash with "[]""#]);
}

#[test]
fn nesting_of_any_depth_costs_nothing() {
    let deep = format!(r#""deep":{}{},"command":"#, "[".repeat(100_000), "]".repeat(100_000));
    for name in ["claude-code.jsonl", "opencode-1.json"] {
        let log = fixture(name);
        assert_eq!(read(log.replacen(r#""command":"#, &deep, 1)).story(), read(log).story());
    }
}

#[test]
fn a_file_that_yields_no_events_says_why() {
    let export = fixture("opencode-1.json");
    let cases: [(&[u8], _); 8] = [
        (b"", "no conversation"),
        (br#"{"type":"summary","leafUuid":"u1"}"#, "no conversation"),
        (b"{\n\"steps\": [NaN]\n}", "invalid at line 2"),
        (b"# Notes", "not a session log"),
        (br#"{"name":"app"}"#, "not a session log"),
        (b"\x89PNG\r\n{\xff\x00", "not a session log"),
        (br#"{"type":"user","session_id":"printed","message":{}}"#, "not a session log"),
        (&export.as_bytes()[..export.len() / 2], "stops before the end"),
    ];
    for (content, reason) in cases {
        let error = try_read(content).unwrap_err();
        assert!(error.is_not_a_log() && error.to_string().contains(reason), "{error}");
    }
}

#[test]
fn a_line_over_the_limit_is_refused_without_reading_the_rest() {
    let folder = Folder::new();
    let path = folder.write("log.jsonl", fixture("cursor.jsonl").repeat(100));
    File::options().write(true).open(&path).unwrap().set_len(40 * MAX_RECORD_BYTES as u64).unwrap();
    let error = read_from(&list_paths(SOURCES, &[path]).logs[0], None).unwrap_err();
    assert!(matches!(error, ReadError::TooLarge(601)) && !error.is_not_a_log(), "{error}");
}

#[test]
fn compressed_data_that_is_damaged_or_expands_too_far_is_refused() {
    let packed = zstd(fixture("codex.jsonl").repeat(10));
    assert!(matches!(try_read(&packed[..packed.len() / 2]), Err(ReadError::BadCompression)));

    // A frame of 2,000 blocks, each of which repeats one byte 128 Ki times.
    let (frame, block, last_block) = ([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38], [2, 0, 0x10, b'x'], [1, 0, 0]);
    let bomb = [&packed[..], &frame, &block.repeat(2000), &last_block].concat();
    assert!(matches!(try_read(bomb), Err(ReadError::ExpandsTooFar(128))));
}

#[test]
fn a_log_that_has_gone_since_it_was_listed_is_an_error_of_its_own() {
    let log = Folder::new().log("log", fixture("pi.jsonl"));
    assert!(matches!(read_from(&log, None), Err(ReadError::Missing)));
}

/// The JSON pointer of every value below `value`.
fn pointers(value: &Value, pointer: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key.replace('/', "~1"), member)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        found.push(format!("{pointer}/{key}"));
        pointers(child, &format!("{pointer}/{key}"), found);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn odd_values_give_events_or_no_log(changes in prop::collection::vec(any::<(Index, Index)>(), 1..20)) {
        let odd = json!([null, true, -1, i64::MAX, 1e300, "é\\", [[]], {}]);
        for name in all_fixtures() {
            let log = fixture(name);
            let records = serde_json::Deserializer::from_str(&log).into_iter::<Value>();
            let mut records: Value = records.map(Result::unwrap).collect();
            let mut places = Vec::new();
            pointers(&records, "", &mut places);
            for (place, value) in &changes {
                if let Some(slot) = records.pointer_mut(place.get::<String>(&places)) {
                    *slot = value.get(odd.as_array().unwrap()).clone();
                }
            }
            let outcome = try_read(jsonl(records.as_array().unwrap()));
            prop_assert!(outcome.map_or_else(|error| error.is_not_a_log(), |session| !session.events.is_empty()));
        }
    }
}
