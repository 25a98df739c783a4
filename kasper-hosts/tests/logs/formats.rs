//! One session of each format, whole.

use kasper_core::session::Role;
use kasper_hosts::{Damage, limits::MAX_SUBAGENT_DEPTH, list_paths, rules_files};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_format_is_told_by_content_and_gives_its_events() {
    for name in all_fixtures() {
        let session = read(fixture(name));
        assert_eq!(session.reading.damage, Damage::default(), "{name}");
        let mut shown = format!("{}\n{:?}\n\n", serde_json::to_string(&session.reading.info).unwrap(), session.counts);
        for Seen { step, at, what, .. } in &session.events {
            shown +=
                &format!("{step:2} {:8} {what}\n", at.map(|at| at.to_string()[11..19].to_owned()).unwrap_or_default());
        }
        insta::assert_snapshot!(name.replace('.', "_"), shown);
    }
}

#[test]
fn a_session_that_kasper_opened_is_housekeeping_in_every_format() {
    for name in all_fixtures() {
        let session = read(fixture(name).replace("Fix ", "[Kasper] Judge "));
        assert_eq!(session.reading.info.role, Role::Housekeeping, "{name}");
        assert_eq!(session.only("person"), [""; 0], "{name}");
    }
}

#[test]
fn a_pi_fork_shares_its_origins_records_and_a_reused_short_id_does_not() {
    let origin = fixture("pi.jsonl");
    let records = read(&origin).records();
    assert_eq!(read(origin.replace(r#""id":"p1""#, r#""id":"p2""#)).records(), records);
    assert!(read(origin.replace("2026-03-01", "2026-04-01")).records().iter().all(|other| !records.contains(other)));
}

#[test]
fn copilot_logs_an_interrupt_and_a_compaction() {
    let more = jsonl(&[
        json!({"type": "abort", "data": {}}),
        json!({"type": "session.compaction_complete", "data": {"success": false}}),
        json!({"type": "session.compaction_complete", "data": {"success": true, "summaryContent": "So far."}}),
    ]);
    let session = read(fixture("copilot.jsonl") + &more);
    assert!(session.story().ends_with(&["interrupt", "compaction", r#"harness Summary "So far.""#]));
    assert_eq!(session.counts.compactions, 1);
}

fn trajectory(task: &str, subagents: Vec<Value>) -> Value {
    let steps = json!([{"source": "user", "message": task}, {"source": "agent", "message": "Done."}]);
    json!({"session_id": "run", "agent": {}, "steps": steps, "subagent_trajectories": subagents})
}

#[test]
fn sub_agents_embedded_in_atif_are_sessions_of_their_own() {
    let folder = Folder::new();
    let mut child = trajectory("Find callers", vec![trajectory("Look closer", vec![])]);
    child["trajectory_id"] = "finder".into();
    folder.write("run.json", trajectory("Fix the total", vec![child]).to_string());

    let sessions: Vec<_> = list_paths(SOURCES, std::slice::from_ref(&folder.root)).logs.iter().map(read_log).collect();
    let found: Vec<_> = sessions
        .iter()
        .map(|one| (&*one.reading.info.id, one.reading.info.parent.as_deref(), one.story()[0]))
        .collect();
    assert_eq!(
        found,
        [
            ("run", None, r#"person Prompt "Fix the total""#),
            ("finder", Some("run"), r#"harness Brief "Find callers""#),
            ("finder/0", Some("finder"), r#"harness Brief "Look closer""#),
        ]
    );
}

#[test]
fn sub_agents_nested_past_the_limit_are_refused() {
    let nested = (0..=MAX_SUBAGENT_DEPTH).fold(trajectory("Last", vec![]), |child, _| trajectory("Task", vec![child]));
    let folder = Folder::new();
    let listing = list_paths(SOURCES, &[folder.write("run.json", nested.to_string())]);
    assert!(listing.logs.is_empty() && listing.skipped[0].reason.contains("more than 16 deep"));
}

#[test]
fn an_atif_run_that_continues_elsewhere_has_not_ended() {
    let mut run = trajectory("Fix the total", vec![]);
    run["continued_trajectory_ref"] = "next.json".into();
    assert_eq!(read(run.to_string()).story().last(), Some(&r#"agent "Done.""#));
}

#[test]
fn each_host_reads_the_rules_file_that_would_be_created_for_it() {
    let hosts = rules_files();
    assert_eq!(hosts.len(), 7);
    for host in hosts {
        assert!(host.precedence.concat().contains(&host.create), "{}", host.host);
    }
}
