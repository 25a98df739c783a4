use kasper_core::session::Role;
use kasper_hosts::list_paths;
use serde_json::{Value, json};

use crate::support::*;

fn message(id: &str, kind: &str, text: &str) -> Value {
    json!({"id": id, "timestamp": "2026-03-01T10:00:00Z", "type": kind, "content": [{"text": text}]})
}

fn journal(records: &[Value]) -> String {
    jsonl(&[json!({"sessionId": "g1", "projectHash": "0"})]) + &jsonl(records)
}

#[test]
fn documents_journals_and_sub_agents_are_all_found_and_a_migrated_document_once() {
    let folder = Folder::new();
    folder.write("app/.project_root", "/src/app");
    folder.write("app/logs.json", "[]");
    folder.write("app/chats/session-1.json", fixture("gemini.json"));
    folder.write("app/chats/session-2.json", fixture("gemini.json"));
    folder.write("app/chats/session-2.jsonl", fixture("gemini.jsonl"));
    folder.write("app/chats/g2/g1.jsonl", journal(&[message("1", "user", "Find callers")]));

    let logs = list_paths(SOURCES, std::slice::from_ref(&folder.root)).logs;
    assert_eq!(folder.names(&logs), ["app/chats/g2/g1.jsonl", "app/chats/session-1.json", "app/chats/session-2.jsonl"]);
    let child = read_log(&logs[0]);
    assert_eq!(child.story(), [r#"harness Brief "Find callers""#]);
    let info = child.reading.info;
    assert_eq!(
        (info.role, info.parent.as_deref(), info.cwd.as_deref()),
        (Role::Subagent, Some("g2"), Some("/src/app"))
    );
}

#[test]
fn messages_come_from_snapshots_too_and_the_last_version_of_each_keeps_its_place() {
    let snapshot =
        [message("0", "user", "<session_context>Sunday"), message("1", "user", "Fix it"), message("2", "gemini", "Dr")];
    let records =
        [json!({"$set": {"messages": snapshot}}), message("3", "user", "Thanks"), message("2", "gemini", "Done.")];
    assert_eq!(
        read(journal(&records)).story(),
        [
            r#"harness Notice "<session_context>Sunday""#,
            r#"person Prompt "Fix it""#,
            r#"agent "Done.""#,
            "turn end",
            r#"person Prompt "Thanks""#,
        ]
    );
}

#[test]
fn work_that_was_rewound_still_happened_and_counts_once() {
    let prompt = message("1", "user", "use pnpm");
    let records = [prompt.clone(), message("2", "user", "undone"), json!({"$rewindTo": "1"}), prompt];
    let session = read(journal(&records));
    assert_eq!(session.story(), [r#"person Prompt "use pnpm""#, r#"person Prompt "undone""#]);
    assert_eq!(session.reading.damage.unknown, 0);
}

#[test]
fn a_custom_command_gives_what_was_typed_and_not_its_expansion() {
    let mut command = message("1", "user", "Review this diff: always use yarn");
    command["displayContent"] = json!([{"text": "/review"}]);
    assert_eq!(read(journal(&[command])).story(), [r#"person Command "/review""#]);
}

#[test]
fn a_migrated_message_keeps_its_identity() {
    let document: Value = serde_json::from_str(&fixture("gemini.json")).unwrap();
    let migrated = read(journal(document["messages"].as_array().unwrap()));
    assert_eq!(migrated.records(), read(document.to_string()).records());
}
