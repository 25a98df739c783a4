//! ATIF, the Agent Trajectory Interchange Format: one JSON document, which may embed its sub-agents.

mod steps;

use std::path::Path;

use kasper_core::{
    ports::Files,
    session::{Role, SessionInfo},
};

use crate::{
    Log, ReadError, Sources,
    host::Host,
    json::Object,
    limits::MAX_SUBAGENT_DEPTH,
    list::{is_database, is_json_lines},
    read::{Input, decode, head, read_text},
    translate::Events,
};

const SUBAGENTS: &str = "subagent_trajectories";

/// One of these keys opens a trajectory, whichever program wrote it.
const OPENING_KEYS: [&str; 3] = ["\"schema_version\"", "\"steps\"", "\"agent\""];

pub(crate) struct Atif;

impl Host for Atif {
    fn name(&self) -> &'static str {
        "atif"
    }

    /// An embedded sub-agent's part is its index at each level, such as `0/2`.
    fn sessions_in(&self, sources: Sources<'_>, file: &Log) -> Result<Option<Vec<Log>>, ReadError> {
        // Whatever keeps a file from being read is reported when it is opened.
        if is_json_lines(&file.path) || is_database(sources, file) || !may_embed(sources.files, file).unwrap_or(false) {
            return Ok(None);
        }
        let text = read_text(sources.files, file)?;
        let Some(root) = Object::parse(&text).filter(|root| self.owns_document(root)) else { return Ok(None) };
        let mut logs = vec![file.clone()];
        add_subagents(&root, file, 1, &mut logs)?;
        Ok(Some(logs))
    }

    fn owns_document(&self, root: &Object<'_>) -> bool {
        root["steps"].is_array() && (root["schema_version"].exists() || root["agent"].is_object())
    }

    fn read_document(&self, root: Object<'_>, part: Option<&str>, events: &mut Events<'_>) -> Result<(), ReadError> {
        let info = events.info();
        let mut trajectory = root;
        if let Some(id) = trajectory.first(&["trajectory_id", "session_id"]).owned() {
            info.id = id;
        }
        for index in part.iter().flat_map(|part| part.split('/')) {
            let child = index.parse().ok().and_then(|index| trajectory[SUBAGENTS].objects().nth(index));
            trajectory = child.ok_or(ReadError::Missing)?;
            // A `session_id` may be shared by all the trajectories of a run.
            let own = trajectory["trajectory_id"].owned().filter(|id| *id != info.id);
            let id = own.unwrap_or_else(|| format!("{}/{index}", info.id));
            (info.role, info.parent) = (Role::Subagent, Some(std::mem::replace(&mut info.id, id)));
        }

        let agent = trajectory["agent"].object();
        info.agent = agent["name"].owned();
        events.answered_by(agent["provider"], agent.first(&["model_name", "model"]));
        steps::read(trajectory["steps"], events);
        if !trajectory["continued_trajectory_ref"].exists() {
            events.turn_end();
        }
        Ok(())
    }

    /// Embedded sub-agents need their parent's id even where the document states none.
    fn describe(&self, _: &dyn Files, path: &Path, info: &mut SessionInfo) {
        info.id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
}

/// Whether `file` opens like a trajectory and mentions sub-agents. This parses nothing, to keep listing cheap.
fn may_embed(files: &dyn Files, file: &Log) -> Result<bool, ReadError> {
    let start = head(files, file, 1 << 10)?;
    let start = decode(&start);
    Ok(OPENING_KEYS.iter().any(|key| start.contains(key)) && Input::open(files, file)?.contains(SUBAGENTS)?)
}

fn add_subagents(trajectory: &Object<'_>, parent: &Log, depth: usize, logs: &mut Vec<Log>) -> Result<(), ReadError> {
    for (index, child) in trajectory[SUBAGENTS].items().into_iter().enumerate() {
        if depth > MAX_SUBAGENT_DEPTH {
            return Err(ReadError::SubagentsTooDeep);
        }
        let part = parent.part.as_ref().map_or(index.to_string(), |above| format!("{above}/{index}"));
        let log = Log { part: Some(part), ..parent.clone() };
        add_subagents(&child.object(), &log, depth + 1, logs)?;
        logs.push(log);
    }
    Ok(())
}
