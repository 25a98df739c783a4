//! Follows many sessions in one process.

use kasper_core::{
    engines::{Key, Loop, Observer},
    session::Event,
};

use crate::{Settings, Watcher};

/// A watcher for each of the `max_sessions` sessions that were active last. A session that was dropped starts afresh.
pub struct Sessions {
    settings: Settings,
    key: Key,
    /// The least recently active comes first.
    watchers: Vec<(String, Box<Watcher>)>,
}

impl Sessions {
    /// `key` should be random.
    pub fn new(settings: Settings, key: Key) -> Self {
        Self { settings: settings.effective(), key, watchers: Vec::new() }
    }

    /// Takes the next event of the session `id`.
    pub fn observe(&mut self, id: &str, event: &Event<'_>) -> Vec<Loop> {
        let known = self.watchers.iter().rposition(|(known, _)| known == id).map(|at| self.watchers.remove(at));
        let (id, mut watcher) = known.unwrap_or_else(|| (id.into(), Box::new(Watcher::new(self.settings, self.key))));
        let found = watcher.observe(event);
        if self.watchers.len() == self.settings.max_sessions {
            self.watchers.remove(0);
        }
        self.watchers.push((id, watcher));
        found
    }

    /// Drops all that is known of the session `id`, as when it is deleted.
    pub fn forget(&mut self, id: &str) {
        self.watchers.retain(|(known, _)| known != id);
    }
}
