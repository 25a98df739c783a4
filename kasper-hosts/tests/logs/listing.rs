use std::{fs::File, slice::from_ref, time::SystemTime};

use kasper_hosts::{limits::MAX_FOLDER_DEPTH, list_paths};

use crate::support::*;

#[test]
fn a_folder_gives_its_logs_in_order_without_companions_or_noise() {
    let folder = Folder::new();
    let logs = ["a/b/c/deep.JSON", "s1/subagents/agent-a.jsonl", "s1.jsonl"];
    let others = [
        "README.md",
        ".git/x.json",
        "a/node_modules/x.json",
        "s1/subagents/agent-a.meta.json",
        "s1/subagents/workflows/w/journal.jsonl",
        "s1/tool-results/x.json",
        "opencode.db-wal",
    ];
    logs.iter().chain(&others).for_each(|name| _ = folder.write(name, "{}"));

    let listing = list_paths(SOURCES, &[folder.root.join("s1.jsonl"), folder.root.join("a"), folder.root.clone()]);
    assert_eq!((folder.names(&listing.logs), listing.skipped), (logs.map(String::from).to_vec(), vec![]));
}

#[test]
fn a_file_that_was_named_is_listed_whatever_its_name_and_a_missing_one_is_reported() {
    let folder = Folder::new();
    let listing = list_paths(SOURCES, &[folder.root.join("gone"), folder.write("agent-a.meta.json", "{}")]);
    assert_eq!(folder.names(&listing.logs), ["agent-a.meta.json"]);
    assert_eq!(listing.skipped[0].reason, "it does not exist; check the path");
}

#[test]
fn the_stamp_follows_size_and_time() {
    let folder = Folder::new();
    let stamp = |content: &str, time: SystemTime| {
        let path = folder.write("log.jsonl", content);
        File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        list_paths(SOURCES, &[path]).logs[0].stamp
    };
    let first = stamp("a", SystemTime::UNIX_EPOCH);
    assert_eq!(stamp("a", SystemTime::UNIX_EPOCH), first);
    assert_ne!(stamp("ab", SystemTime::UNIX_EPOCH), first);
    assert_ne!(stamp("b", SystemTime::now()), first);
}

#[test]
fn a_folder_past_the_depth_limit_is_named() {
    let folder = Folder::new();
    folder.write("d/".repeat(MAX_FOLDER_DEPTH) + "found.jsonl", "");
    folder.write("d/".repeat(MAX_FOLDER_DEPTH + 1) + "too-deep.jsonl", "");
    let listing = list_paths(SOURCES, from_ref(&folder.root));
    assert_eq!((listing.logs.len(), listing.skipped.len()), (1, 1));
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_pipes_are_never_opened() {
    use std::{os::unix::fs::symlink, process::Command};

    let folder = Folder::new();
    let log = folder.write("a/log.jsonl", "");
    symlink(&folder.root, folder.root.join("a/cycle")).unwrap();
    symlink(log, folder.root.join("same.jsonl")).unwrap();
    symlink("nowhere", folder.root.join("broken.json")).unwrap();
    let pipe = folder.root.join("pipe.json");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());

    let listing = list_paths(SOURCES, &[folder.root.clone(), pipe.clone()]);
    assert_eq!(folder.names(&listing.logs), ["a/log.jsonl"]);
    let skipped: Vec<_> = listing.skipped.into_iter().map(|skipped| skipped.path).collect();
    assert_eq!(skipped, [folder.root.join("broken.json"), pipe]);
}
