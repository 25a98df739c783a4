//! Damage costs only itself, and is reported.

use std::fs;

use serde_json::json;

use crate::{sandbox::Sandbox, snapshot};

const SESSION: &str = "person: use pnpm, not npm\nfail: make => HALF broken\nok: ls => BIG\nagent: Done.";

#[test]
fn a_bom_crlf_blank_lines_half_an_emoji_and_a_huge_result_cost_nothing() {
    let sandbox = Sandbox::new();
    let log = sandbox.session("a", 1, SESSION);
    let clean = sandbox.json("audit");
    let saved = fs::read_to_string(&log)
        .unwrap()
        .replace('\n', "\r\n\r\n")
        .replace("HALF", r"\ud83d")
        .replace("BIG", &"x".repeat(30 << 20));
    sandbox.write(&log, format!("\u{feff}{saved}"));

    let session = &sandbox.json("audit")["sessions"][0];
    for field in ["counts", "corrections", "torn_lines", "unknown_records"] {
        assert_eq!(session[field], clean["sessions"][0][field], "{field}");
    }
}

#[test]
fn bad_lines_and_files_are_named_and_the_rest_is_read() {
    let sandbox = Sandbox::new();
    let good = fs::read_to_string(sandbox.session("a", 1, SESSION)).unwrap();
    sandbox.write(
        "logs/a.jsonl",
        good.replacen('\n', "\n{\"type\":\"assistant\",\"mess\n{\"type\":\"from-the-future\"}\n", 1),
    );
    sandbox.write("logs/empty.jsonl", "");
    sandbox.write("logs/other.jsonl", "{\"level\":\"info\"}\n");
    sandbox.write("logs/rollout.jsonl.zst", b"\x28\xb5\x2f\xfd broken");
    sandbox.write("AGENTS.md", b"caf\xe9");
    snapshot!(sandbox.run("audit logs"));
}

#[test]
fn a_path_that_leads_nowhere_is_an_error() {
    let sandbox = Sandbox::new();
    for command in ["audit nowhere", "audit --rules nowhere", "-C nowhere status"] {
        assert_eq!(sandbox.fail(command), "error: nowhere: no such file or folder; check the path\n");
    }
}

#[test]
fn a_damaged_store_is_set_aside_and_reported() {
    // The header, which is met on opening, and the tables, which are met in mid-command.
    for from in [0, 4096] {
        let sandbox = Sandbox::new();
        sandbox.session("a", 1, SESSION);
        sandbox.run("audit");
        let store = sandbox.store();
        let mut bytes = fs::read(&store).unwrap();
        bytes[from..].fill(0xab);
        fs::write(&store, &bytes).unwrap();

        let printed = sandbox.run("audit");
        let aside = printed
            .strip_prefix("warning: The store was damaged, and has been moved to /")
            .unwrap()
            .split_once(". A new")
            .unwrap()
            .0;
        assert_eq!(fs::read(sandbox.root.join(aside)).unwrap(), bytes);
        assert_eq!(sandbox.json("status")["logs_read"], json!(1));
    }
}
