use std::path::{Path, PathBuf};

use kasper_core::{
    ports::{Access, Databases, Sql},
    session::Role,
};
use kasper_hosts::{Log, list_paths};
use kasper_native::Native;
use serde_json::{Value, json};

use crate::support::*;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
    CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data)";
const SCHEMA_2: &str = "
    CREATE TABLE session_v2 (id PRIMARY KEY, parent_id, fork_session_id, directory);
    CREATE TABLE instruction_state (session_id, through_seq, initial_values, current_values);
    CREATE TABLE instruction_blob (hash, value)";

fn messages(export: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(&fixture(export)).unwrap()["messages"].as_array().unwrap().clone()
}

/// Stands for a running opencode: it keeps the database open, so its writes stay in the WAL.
pub struct Server {
    sql: Box<dyn Sql>,
    path: PathBuf,
}

impl Server {
    pub fn start(path: &Path) -> Self {
        let server = Self { sql: Native.open(path, Access::ReadWrite).unwrap(), path: path.to_owned() };
        server.run(SCHEMA);
        server
    }

    fn run(&self, script: &str) {
        script.split(';').for_each(|statement| self.sql.execute(statement, &[]).unwrap());
    }

    fn insert(&self, table: &str, row: Value) {
        let row: Vec<kasper_core::ports::Value> = serde_json::from_value(row).unwrap();
        self.sql.execute(&format!("INSERT INTO {table} VALUES ({})", vec!["?"; row.len()].join(",")), &row).unwrap();
    }

    /// The ids of its messages count down, as they seem to when they wrap around.
    pub fn add_session(&self, id: &str, parent: Option<&str>, folder: &Path) {
        self.insert("session", json!([id, parent, folder]));
        for (index, message) in messages("opencode-1.json").iter().enumerate() {
            let (key, at) = (format!("{id}_{}", 99 - index), &message["info"]["time"]["created"]);
            self.insert("message", json!([key, id, at, at, message["info"].to_string()]));
            for (index, part) in message["parts"].as_array().unwrap().iter().enumerate() {
                self.insert("part", json!([format!("{key}_{index}"), key, id, at, at, part.to_string()]));
            }
        }
    }

    fn add_session_2(&self, id: &str, messages: &[Value]) {
        self.insert("session_v2", json!([id, null, "ses_origin", "/src/app"]));
        for (seq, message) in messages.iter().enumerate() {
            let at = &message["time"]["created"];
            self.insert("session_message", json!([seq, id, message["type"], seq, at, at, message.to_string()]));
        }
    }

    fn logs(&self) -> Vec<Log> {
        let listing = list_paths(SOURCES, &[self.path.parent().unwrap().to_owned()]);
        assert_eq!(listing.skipped, []);
        listing.logs
    }
}

fn server(folder: &Folder) -> Server {
    let server = Server::start(&folder.root.join("opencode.db"));
    server.add_session("ses_one", None, Path::new("/src/app"));
    server
}

/// Writes the 1.x export as the older folders under `storage`.
pub fn write_folders(folder: &Folder, storage: &str, id: &str, cwd: &Path) {
    folder.write(format!("{storage}/project/p.json"), "{}");
    folder.write(format!("{storage}/session_diff/{id}.json"), "[]");
    folder.write(format!("{storage}/session/p/{id}.json"), json!({"id": id, "directory": cwd}).to_string());
    for (index, message) in messages("opencode-1.json").iter().enumerate() {
        let key = format!("msg_{id}_{}", 99 - index);
        folder.write(format!("{storage}/message/{id}/{key}.json"), message["info"].to_string());
        for (index, part) in message["parts"].as_array().unwrap().iter().enumerate() {
            folder.write(format!("{storage}/part/{key}/prt_{index}.json"), part.to_string());
        }
    }
}

#[test]
fn a_database_is_read_beside_a_writer_and_gives_what_its_export_does() {
    let folder = Folder::new();
    let server = server(&folder);
    server.add_session("ses_sub", Some("ses_one"), Path::new("/src/app"));
    server.run("BEGIN IMMEDIATE; DELETE FROM part");

    let (logs, export) = (server.logs(), read(fixture("opencode-1.json")));
    let [parent, child] = [&logs[0], &logs[1]].map(read_log);
    assert_eq!((logs.len(), &parent.events, &parent.reading.info), (2, &export.events, &export.reading.info));
    assert_eq!((child.reading.info.role, child.reading.info.parent), (Role::Subagent, Some("ses_one".into())));
    assert_eq!(child.counts.prompts, 0);
    server.run("COMMIT");
}

#[test]
fn a_change_to_one_session_leaves_the_stamps_of_the_others() {
    let folder = Folder::new();
    let server = server(&folder);
    server.add_session("ses_two", None, Path::new("/src/app"));
    let before = server.logs();
    server.run("UPDATE part SET time_updated = time_updated + 1 WHERE id = 'ses_two_99_0'");
    let changed: Vec<_> = before.iter().zip(server.logs()).map(|(old, new)| old.stamp != new.stamp).collect();
    assert_eq!(changed, [false, true]);
}

#[test]
fn the_tables_of_tokens_are_never_touched() {
    let folder = Folder::new();
    let server = server(&folder);
    // Any statement that names one of these fails.
    for table in ["account", "control_account", "credential", "session_share"] {
        server.run(&format!("CREATE VIEW {table} AS SELECT * FROM nowhere"));
    }
    assert_eq!(read_log(&server.logs()[0]).counts.prompts, 3);
}

#[test]
fn a_damaged_row_costs_only_itself() {
    let folder = Folder::new();
    let server = server(&folder);
    server.run("UPDATE part SET data = '{' WHERE id = 'ses_one_98_3'");
    let session = read_log(&server.logs()[0]);
    assert_eq!((session.reading.damage.torn, session.reading.damage.first_step), (1, Some(2)));
    assert_eq!(session.counts.tool_calls, read(fixture("opencode-1.json")).counts.tool_calls - 1);
}

#[test]
fn a_session_that_2_x_copied_is_listed_once_and_read_where_it_went_on() {
    let folder = Folder::new();
    let server = server(&folder);
    server.add_session("ses_two", None, Path::new("/src/app"));
    server.run(SCHEMA_2);
    server.add_session_2("ses_one", &[json!({"type": "user", "text": "Fix @sum.js", "time": {"created": 1}})]);
    server.add_session_2("ses_two", &messages("opencode-2.json"));

    let events: Vec<_> = server.logs().iter().map(|log| read_log(log).events).collect();
    assert_eq!(events, ["opencode-1.json", "opencode-2.json"].map(|export| read(fixture(export)).events));
}

#[test]
fn a_2_x_session_has_its_origin_and_the_rules_that_it_ran_under() {
    let folder = Folder::new();
    let server = Server::start(&folder.root.join("opencode.db"));
    server.run(SCHEMA_2);
    server.add_session_2("ses_two", &messages("opencode-2.json"));
    let [first, last] = ["Use npm.", "Use pnpm."].map(|rule| {
        server.insert("instruction_blob", json!([rule, json!([{"path": "AGENTS.md", "content": rule}]).to_string()]));
        json!({"core/instructions": rule}).to_string()
    });
    server.insert("instruction_state", json!(["ses_two", 7, first, last]));

    let session = read_log(&server.logs()[0]);
    let rules = session.events.iter().filter(|event| event.what.starts_with("rules"));
    let rules: Vec<_> = rules.map(|event| (event.step, &*event.what)).collect();
    assert_eq!(rules, [(1, r#"rules AGENTS.md "Use npm.""#), (8, r#"rules AGENTS.md "Use pnpm.""#)]);
    assert_eq!(session.reading.info.forked_from.as_deref(), Some("ses_origin"));
}

#[test]
fn the_older_folders_give_what_an_export_does_and_notice_a_new_part() {
    let folder = Folder::new();
    write_folders(&folder, "storage", "ses_one", Path::new("/src/app"));
    let list = || list_paths(SOURCES, std::slice::from_ref(&folder.root)).logs;
    let before = list();
    assert_eq!(folder.names(&before), ["storage/session/p/ses_one.json"]);
    assert_eq!(read_log(&before[0]).events, read(fixture("opencode-1.json")).events);

    folder.write("storage/part/msg_ses_one_90/prt_9.json", r#"{"type":"step-finish"}"#);
    assert_ne!(list()[0].stamp, before[0].stamp);
}

#[test]
fn a_session_migrated_from_the_folders_to_the_database_is_listed_once() {
    let folder = Folder::new();
    let server = server(&folder);
    write_folders(&folder, "storage", "ses_one", Path::new("/src/app"));
    assert_eq!(folder.names(&server.logs()), ["opencode.db"]);
}

#[test]
fn a_fork_shares_its_origins_records_despite_new_ids_and_the_same_words_at_another_time_do_not() {
    let origin = fixture("opencode-1.json");
    let records = read(&origin).records();
    assert_eq!(read(origin.replace("msg_", "msg_new").replace("ses_one", "ses_fork")).records(), records);
    assert!(read(origin.replace("17723", "17724")).records().iter().all(|other| !records.contains(other)));
}

#[test]
fn refusal_words_are_not_taken_from_a_tool_that_words_its_own_errors() {
    let session = read(fixture("opencode-1.json").replace("apply_patch", "web_lookup"));
    assert_eq!(session.only("person Refusal"), [""; 0]);
}

#[test]
fn reasoning_tokens_count_once_in_versions_that_include_them_in_the_output() {
    let export = fixture("opencode-1.json");
    assert_eq!((read(&export).tokens.output, read(export.replace(r#""total":175,"#, "")).tokens.output), (25, 20));
}

#[test]
fn a_database_is_known_by_content_and_a_foreign_or_damaged_one_is_named() {
    let folder = Folder::new();
    drop(server(&folder));
    let renamed = folder.root.join("backup");
    std::fs::rename(folder.root.join("opencode.db"), &renamed).unwrap();
    let foreign = folder.root.join("state.sqlite");
    Native.open(&foreign, Access::ReadWrite).unwrap().execute("CREATE TABLE threads (id)", &[]).unwrap();
    assert_eq!(list_paths(SOURCES, std::slice::from_ref(&folder.root)).skipped, []);

    let damaged = folder.write("damaged.db", "x".repeat(500));
    let listing = list_paths(SOURCES, &[renamed, foreign.clone(), damaged.clone()]);
    assert_eq!(folder.names(&listing.logs), ["backup"]);
    assert_eq!(listing.skipped.into_iter().map(|skipped| skipped.path).collect::<Vec<_>>(), [damaged, foreign]);
}
