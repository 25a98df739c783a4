use kasper_core::session::Role;
use kasper_hosts::{ReadError, list_paths};
use serde_json::{Value, json};

use crate::support::*;

fn record(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload})
}

/// A version 7 UUID that was minted at `millis`.
fn uuid(millis: u16) -> String {
    format!("019c0000-{millis:04x}-7000-8000-000000000000")
}

fn turn(id: &str, prompt: &str, total_tokens: u64) -> Vec<Value> {
    let usage = json!({"total_token_usage": {"total_tokens": total_tokens}, "last_token_usage": {"output_tokens": 10}});
    vec![
        record("event_msg", json!({"type": "task_started", "turn_id": id})),
        record("event_msg", json!({"type": "user_message", "message": prompt})),
        record("event_msg", json!({"type": "token_count", "info": usage})),
    ]
}

fn fork(meta: Value, turns: &[Vec<Value>]) -> Session {
    let metas = vec![record("session_meta", meta), record("session_meta", json!({"id": uuid(1), "cwd": "/parent"}))];
    read(jsonl(&[metas, turns.concat()].concat()))
}

#[test]
fn a_fork_keeps_its_own_id_and_skips_the_restamped_copy_of_its_parent() {
    let session = fork(json!({"id": uuid(5), "cwd": "/own"}), &[turn(&uuid(2), "old", 10), turn(&uuid(5), "new", 20)]);
    assert_eq!((session.only("person"), session.tokens.output), (vec![r#"person Prompt "new""#], 10));
    let info = session.reading.info;
    assert_eq!((info.id, info.forked_from, info.cwd), (uuid(5), Some(uuid(1)), Some("/own".into())));
}

#[test]
fn only_what_is_shown_to_be_inherited_is_dropped() {
    for id in [uuid(6), "an older kind of id".to_owned()] {
        assert_eq!(fork(json!({"id": uuid(5)}), &[turn(&id, "own", 10)]).tokens.output, 10);
    }
}

#[test]
fn a_sub_agent_that_is_no_fork_inherits_nothing_even_within_its_parents_turn() {
    let meta =
        record("session_meta", json!({"id": uuid(5), "parent_thread_id": "p", "source": {"subagent": "review"}}));
    assert_eq!(read(jsonl(&[vec![meta], turn(&uuid(2), "Review it", 10)].concat())).tokens.output, 10);
}

#[test]
fn a_sub_agent_is_linked_by_either_field_and_has_no_prompts() {
    let spawn = json!({"subagent": {"thread_spawn": {"parent_thread_id": "parent", "agent_role": "explorer"}}});
    let metas = [
        (json!({"id": uuid(5), "session_id": "root", "source": spawn}), "explorer"),
        (json!({"id": uuid(5), "parent_thread_id": "parent", "source": {"subagent": "review"}}), "review"),
    ];
    for (meta, agent) in metas {
        let session = fork(meta, &[turn(&uuid(6), "Find callers", 10)]);
        assert_eq!(session.story()[0], r#"harness Brief "Find callers""#);
        let info = session.reading.info;
        assert_eq!((info.id, info.role), (uuid(5), Role::Subagent));
        assert_eq!((info.parent.as_deref(), info.agent.as_deref()), (Some("parent"), Some(agent)));
    }
}

#[test]
fn ordinals_bound_what_is_inherited_and_the_inherited_rules_still_hold() {
    let rules = "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>\nUse pnpm.\n</INSTRUCTIONS>";
    let message =
        |role, text| record("response_item", json!({"type": "message", "role": role, "content": [{"text": text}]}));
    let mut records = [
        record("session_meta", json!({"id": "child", "subagent_history_start_ordinal": 3})),
        message("user", rules),
        message("assistant", "Inherited."),
        message("assistant", "Own."),
    ];
    records.iter_mut().zip(0..).for_each(|(record, ordinal)| record["ordinal"] = ordinal.into());
    assert_eq!(read(jsonl(&records)).story(), [r#"rules /app/AGENTS.md "Use pnpm.""#, r#"agent "Own.""#]);
}

#[test]
fn a_compressed_rollout_is_found_and_read_through_all_its_frames() {
    let (folder, log) = (Folder::new(), fixture("codex.jsonl"));
    let (start, end) = log.split_at(1000);
    folder.write("2026/03/01/rollout-1.jsonl.zst", [zstd(start), zstd(end)].concat());
    let listing = list_paths(SOURCES, std::slice::from_ref(&folder.root));
    assert_eq!(read_log(&listing.logs[0]).events, read(log).events);
}

#[test]
fn a_prompt_logged_in_both_generations_of_events_counts_once() {
    let event = record("event_msg", json!({"type": "user_message", "message": "again"}));
    let item = json!({"type": "UserMessage", "content": [{"type": "text", "text": "again"}]});
    let item = record("event_msg", json!({"type": "item_completed", "item": item}));
    assert_eq!(read(jsonl(&[event.clone(), item.clone(), event.clone(), item])).counts.prompts, 2);
    assert_eq!(read(jsonl(&[event.clone(), event])).counts.prompts, 2);
}

#[test]
fn where_a_scripts_commands_are_not_logged_those_that_it_spells_out_are_taken() {
    let script = r#"tools.exec_command({cmd:"npm i"});
        tools.exec_command({cmd: "rm " + x});
        tools.exec_command({"cmd":"ls","a":1})"#;
    let call =
        record("response_item", json!({"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": script}));
    assert_eq!(read(jsonl(&[call])).story(), [r#"call c exec Shell { command: "npm i\nls", cwd: None }"#]);
}

#[test]
fn an_outcome_is_read_from_the_header_and_never_from_the_output_below_it() {
    let cases = [
        ("Exit code: 0\nOutput:\nerror: a word\nProcess exited with code 1", "Succeeded Some(0)"),
        ("Note: something new\nExit code: -1\nOutput:\n", "Failed Some(-1)"),
        ("Process running with session ID 1\nOutput:\nerror: a word", "Unknown None"),
        ("execution error: Io", "Failed None"),
        ("error: invalid hunk", "Failed None"),
        ("exec_command failed for `ls`", "Failed None"),
        ("aborted by user after 2s", "Stopped None"),
        ("Plan updated", "Succeeded None"),
    ];
    for (output, outcome) in cases {
        let item = json!({"type": "function_call_output", "call_id": "c", "output": output});
        let session = read(jsonl(&[record("response_item", item)]));
        assert!(session.story()[0].starts_with(&format!("result c {outcome}")), "{:?}", session.story());
    }
}

#[test]
fn what_codex_exec_prints_is_named_as_no_log() {
    let printed = jsonl(&[
        json!({"type": "thread.started", "thread_id": "t"}),
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}),
    ]);
    assert!(matches!(try_read(printed), Err(ReadError::UnknownFormat)));
}
