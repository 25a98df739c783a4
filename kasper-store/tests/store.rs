//! The store on a real SQLite file.
#![cfg(test)]

use std::fs;

use kasper_core::{
    Timestamp,
    engines::{Source, Suggestion},
};
use kasper_native::Native;
use kasper_store::{LessonState, Queue, Remedy, Store, set_aside};

const NOW: Timestamp = Timestamp::from_millis(1_800_000_000_000);

fn suggestion(id: &str) -> (Suggestion, Remedy) {
    let suggestion = Suggestion {
        id: id.into(),
        text: format!("'; DROP TABLE lessons; -- {id}"),
        source: Source::Statement,
        agent: None,
        sessions: 2,
        automatic: false,
        faded: false,
        repeats: None,
        signs: [].into(),
        evidence: Vec::new(),
    };
    (suggestion, Remedy::Write)
}

#[test]
fn numbers_are_stable_and_a_rejection_holds() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&Native, &Native, folder.path()).unwrap();
    store.offer(&["a", "b", "c"].map(suggestion), Queue::Replaced).unwrap();
    store.decide(2, LessonState::Rejected, NOW).unwrap();
    store.offer(&["d", "c", "b"].map(suggestion), Queue::Replaced).unwrap();

    let lessons = store.lessons().unwrap();
    let seen: Vec<_> = lessons.iter().map(|lesson| (lesson.number, &*lesson.suggestion.id, lesson.state)).collect();
    use LessonState::*;
    assert_eq!(seen, [(1, "a", Shelved), (2, "b", Rejected), (3, "c", Offered), (4, "d", Offered)]);
}

#[test]
fn many_may_create_it_at_once() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|threads| {
        for id in ["a", "b", "c", "d", "e", "f", "g", "h"] {
            let folder = folder.path();
            threads.spawn(move || {
                Store::open(&Native, &Native, folder).unwrap().offer(&[suggestion(id)], Queue::Extended).unwrap()
            });
        }
    });
    assert_eq!(Store::open(&Native, &Native, folder.path()).unwrap().lessons().unwrap().len(), 8);
}

#[test]
fn a_damaged_file_is_kept_whole_and_a_sound_one_is_left() {
    for damaged in [&b""[..], b"x", &[b'x'; 9000]] {
        let folder = tempfile::tempdir().unwrap();
        let open = || Store::open(&Native, &Native, folder.path());
        drop(open().unwrap());
        assert_eq!(set_aside(&Native, &Native, folder.path(), NOW).unwrap(), None);

        fs::write(folder.path().join("kasper.db"), damaged).unwrap();
        assert!(open().err().unwrap().is_damage());
        let aside = set_aside(&Native, &Native, folder.path(), NOW).unwrap().unwrap();

        assert_eq!(fs::read(aside).unwrap(), damaged);
        assert!(open().unwrap().lessons().unwrap().is_empty());
    }
}

#[cfg(unix)]
#[test]
fn it_is_private_to_the_user() {
    use std::os::unix::fs::PermissionsExt;
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("state");
    let _open = Store::open(&Native, &Native, &folder).unwrap();
    for path in [folder.join("kasper.db"), folder.join("kasper.db-wal"), folder] {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}
