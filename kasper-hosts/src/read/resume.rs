//! A place in a growing log.

use kasper_core::{engines::SavedState, redact::redact, session::SessionInfo};
use serde::{Deserialize, Serialize};

use super::{LineReader, input::Position};
use crate::{
    VERSION,
    host::{Host, host_named},
    translate::Progress,
};

/// A longer path or name is not worth storing.
const LONGEST_NAME: usize = 4096;

/// Where a reading stopped. It is bounded in size, and holds hashes and names but nothing that anyone said.
///
/// It includes a hash of all that came before, so it is not valid in a log that has been rewritten.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    version: u32,
    host: String,
    pub(super) position: Position,
    pub(super) progress: Progress,
    state: SavedState,
}

impl Cursor {
    /// A cursor, unless the session's description is unfit to store.
    pub(super) fn new(host: &dyn Host, position: Position, progress: &Progress, state: SavedState) -> Option<Self> {
        let SessionInfo { id, parent, forked_from, agent, cwd, branch, provider, model, .. } = &progress.info;
        let mut names = [parent, forked_from, agent, cwd, branch, provider, model].into_iter().flatten().chain([id]);
        names.all(|name| name.len() <= LONGEST_NAME && redact(name) == *name).then(|| Self {
            version: VERSION,
            host: host.name().to_owned(),
            position,
            progress: progress.clone(),
            state,
        })
    }

    /// The reader as it was here, if this build can restore it.
    pub(super) fn line_reader(&self) -> Option<(&'static dyn Host, Box<dyn LineReader>)> {
        let host = host_named(&self.host).filter(|_| self.version == VERSION)?;
        Some((host, host.line_reader(&self.state)?))
    }
}
