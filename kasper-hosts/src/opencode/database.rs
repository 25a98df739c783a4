//! opencode's SQLite database, which a running server may be writing.
//!
//! The file also holds the user's tokens. Only the tables that this module names are read.

use std::{collections::HashSet, path::Path};

use kasper_core::{
    Fingerprint, Timestamp,
    ports::{Access, Sql, SqlError, Value},
    session::SessionInfo,
};

use super::{NAME, session::Session, v1, v2};
use crate::{
    Log, ReadError, Sources,
    json::{Json, Object},
    list::{Family, Project},
    translate::Events,
};

/// A guess, since measuring the rows would mean reading them.
const BYTES_A_ROW: u64 = 2 << 10;

/// The tables of one product line. Opening a 1.x database with 2.x copies its sessions and keeps both sets.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    V1,
    V2,
}

impl Layout {
    fn sessions(self) -> &'static str {
        match self {
            Self::V1 => "session",
            Self::V2 => "session_v2",
        }
    }

    /// The tables that hold a session's content, its messages first.
    fn content(self) -> &'static [&'static str] {
        match self {
            Self::V1 => &["message", "part"],
            Self::V2 => &["session_message"],
        }
    }
}

struct Database {
    sql: Box<dyn Sql>,
    tables: HashSet<String>,
}

/// The sessions in `file` that have messages, of one project or of all. `None` if the database is not opencode's.
pub(super) fn sessions(
    sources: Sources<'_>,
    file: &Log,
    project: Option<&Project<'_>>,
) -> Result<Option<Vec<Log>>, ReadError> {
    let database = Database::open(sources, &file.path)?;
    if database.layouts().next().is_none() {
        return Ok(None);
    }
    let mut sessions = Vec::new();
    for layout in database.layouts() {
        let query = format!("SELECT id, parent_id, directory FROM {}", layout.sessions());
        database.each(&query, &[], |row| {
            let id = text(row, 0).unwrap_or_default();
            let started_in_project =
                project.is_none_or(|project| text(row, 2).is_some_and(|cwd| project.contains(cwd)));
            sessions.push(Family { session: id.clone(), id, parent: text(row, 1), started_in_project });
            Ok(())
        })?;
    }
    let ids: HashSet<_> = Family::in_project(sessions).into_iter().collect();
    let logs = ids.iter().filter_map(|id| database.log(file, id).transpose());
    Ok(Some(logs.collect::<Result<_, _>>()?))
}

/// Reads the session `id`.
pub(super) fn read(sources: Sources<'_>, path: &Path, id: &str, events: &mut Events<'_>) -> Result<(), ReadError> {
    let database = Database::open(sources, path)?;
    let layout = database.layout_of(id)?.ok_or(ReadError::Missing)?;
    let mut session = Session::new(database.info(layout, id)?, events);
    match layout {
        Layout::V1 => database.read_v1(id, &mut session, events)?,
        Layout::V2 => database.read_v2(id, &mut session, events)?,
    }
    Ok(())
}

impl Database {
    fn open(sources: Sources<'_>, path: &Path) -> Result<Self, SqlError> {
        let sql = sources.databases.open(path, Access::ReadOnly)?;
        // One snapshot for all statements. In WAL mode it holds up no writer, and it ends with the connection.
        sql.execute("BEGIN", &[])?;
        let mut tables = HashSet::new();
        sql.query("SELECT name FROM sqlite_master WHERE type = 'table'", &[], &mut |row| tables.extend(text(row, 0)))?;
        Ok(Self { sql, tables })
    }

    fn layouts(&self) -> impl Iterator<Item = Layout> {
        let has_tables = |layout: &Layout| self.has(layout.content()) && self.has(&[layout.sessions()]);
        [Layout::V1, Layout::V2].into_iter().filter(has_tables)
    }

    fn has(&self, tables: &[&str]) -> bool {
        tables.iter().all(|table| self.tables.contains(*table))
    }

    /// The layout in which the session went on longest. On a tie that is 1.x, which has the original.
    fn layout_of(&self, id: &str) -> Result<Option<Layout>, SqlError> {
        let mut latest = None;
        for layout in self.layouts() {
            let query = format!("SELECT max(time_created) FROM {} WHERE session_id = ?", layout.content()[0]);
            self.each(&query, &[id.into()], |row| {
                if let Some(last) = integer(row, 0).filter(|&last| latest.is_none_or(|(_, known)| last > known)) {
                    latest = Some((layout, last));
                }
                Ok(())
            })?;
        }
        Ok(latest.map(|(layout, _)| layout))
    }

    /// The session as a log, whose stamp follows its own rows alone.
    fn log(&self, file: &Log, id: &str) -> Result<Option<Log>, SqlError> {
        let Some(layout) = self.layout_of(id)? else { return Ok(None) };
        let (mut stamp, mut modified, mut bytes) = (Fingerprint::of(id), 0, 0);
        for table in layout.content() {
            let query = format!(
                "SELECT count(*), max(time_updated), sum(time_updated % 1000000007) FROM {table} WHERE session_id = ?"
            );
            self.each(&query, &[id.into()], |row| {
                let [rows, last, sum] = [0, 1, 2].map(|column| integer(row, column).unwrap_or(0));
                stamp = stamp.and(rows.to_le_bytes()).and(sum.to_le_bytes());
                modified = modified.max(last);
                bytes += rows.unsigned_abs() * BYTES_A_ROW;
                Ok(())
            })?;
        }
        let log =
            Log { part: Some(id.to_owned()), stamp, modified: Timestamp::from_millis(modified), bytes, ..file.clone() };
        Ok(Some(log.stored_by(NAME, id)))
    }

    fn info(&self, layout: Layout, id: &str) -> Result<SessionInfo, SqlError> {
        let table = layout.sessions();
        let mut fork = "NULL";
        self.each("SELECT 1 FROM pragma_table_info(?) WHERE name = 'fork_session_id'", &[table.into()], |_| {
            fork = "fork_session_id";
            Ok(())
        })?;
        let mut info = SessionInfo { id: id.to_owned(), ..SessionInfo::default() };
        self.each(&format!("SELECT parent_id, directory, {fork} FROM {table} WHERE id = ?"), &[id.into()], |row| {
            (info.parent, info.cwd, info.forked_from) = (text(row, 0), text(row, 1), text(row, 2));
            Ok(())
        })?;
        Ok(info)
    }

    fn read_v1(&self, id: &str, session: &mut Session, events: &mut Events<'_>) -> Result<(), SqlError> {
        // Ids wrap around every 795 days, so time comes first.
        let messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id";
        self.each(messages, &[id.into()], |row| {
            let mut parts = Vec::new();
            self.each("SELECT data FROM part WHERE message_id = ? ORDER BY id", &row[..1], |part| {
                parts.push(text(part, 0).unwrap_or_default());
                Ok(())
            })?;
            events.begin_next();
            v1::stored_message(session, borrowed_text(row, 1), &parts, events);
            Ok(())
        })
    }

    fn read_v2(&self, id: &str, session: &mut Session, events: &mut Events<'_>) -> Result<(), SqlError> {
        let mut rules = self.rules(id)?.into_iter().peekable();
        self.each(
            "SELECT seq, type, data FROM session_message WHERE session_id = ? ORDER BY seq",
            &[id.into()],
            |row| {
                events.begin_next();
                let Some(message) = Object::parse(borrowed_text(row, 2)) else {
                    events.torn();
                    return Ok(());
                };
                while let Some((_, files)) = rules.next_if(|(from, _)| Some(*from) <= integer(row, 0)) {
                    events.at = message["time"].get("created").time();
                    for file in Json::parse(&files).unwrap_or_default().objects() {
                        events.rules(file["path"].string(), file["content"].text());
                    }
                }
                v2::message(session, borrowed_text(row, 1), &message, events);
                Ok(())
            },
        )
    }

    /// The rules files at the start of a 2.x session and, if they changed, as they are now: each as JSON, with the
    /// `seq` from which it is known to hold.
    fn rules(&self, id: &str) -> Result<Vec<(i64, String)>, SqlError> {
        let mut rules = Vec::new();
        if !self.has(&["instruction_state", "instruction_blob"]) {
            return Ok(rules);
        }
        let state = "SELECT initial_values, current_values, through_seq FROM instruction_state WHERE session_id = ?";
        self.each(state, &[id.into()], |row| {
            let hash =
                |column| Json::parse(borrowed_text(row, column)).unwrap_or_default().get("core/instructions").tag();
            let mut versions = vec![(i64::MIN, hash(0)), (integer(row, 2).unwrap_or(0), hash(1))];
            versions.dedup_by_key(|(_, hash)| *hash);
            versions.into_iter().try_for_each(|(from, hash)| {
                self.each("SELECT value FROM instruction_blob WHERE hash = ?", &[hash.into()], |blob| {
                    rules.extend(text(blob, 0).map(|files| (from, files)));
                    Ok(())
                })
            })
        })?;
        Ok(rules)
    }

    /// Hands each row to `take`, until that fails.
    fn each(
        &self,
        query: &str,
        params: &[Value<'_>],
        mut take: impl FnMut(&[Value<'_>]) -> Result<(), SqlError>,
    ) -> Result<(), SqlError> {
        let mut outcome = Ok(());
        self.sql.query(query, params, &mut |row| {
            if outcome.is_ok() {
                outcome = take(row);
            }
        })?;
        outcome
    }
}

fn borrowed_text<'r>(row: &'r [Value<'_>], column: usize) -> &'r str {
    row.get(column).and_then(Value::text).unwrap_or_default()
}

fn text(row: &[Value<'_>], column: usize) -> Option<String> {
    Some(borrowed_text(row, column).to_owned()).filter(|text| !text.is_empty())
}

fn integer(row: &[Value<'_>], column: usize) -> Option<i64> {
    row.get(column)?.integer()
}
