//! What a frontend supplies.

use std::sync::Arc;

use kasper_core::{
    engines::Key,
    ports::{Databases, Environment, Files, Process},
};
use kasper_hosts::Sources;

use crate::{Job, Scanned};

/// The world, as the runtime sees it.
#[derive(Clone)]
pub struct Ports {
    /// The file system.
    pub files: Arc<dyn Files>,
    /// SQLite, for the store and for hosts' databases.
    pub databases: Arc<dyn Databases>,
    /// The process's variables.
    pub environment: Environment,
    /// Random bytes, which key the fingerprints of the sessions that are first met now.
    pub key: Key,
    /// Runs git. Without it, earlier rules are known only from logs and snapshots.
    pub process: Option<Arc<dyn Process>>,
    /// Where scans run.
    pub workers: Arc<dyn Workers>,
    /// Who hears how long work is going.
    pub progress: Arc<dyn Progress>,
}

impl Ports {
    /// Ports that work on the calling thread, start no program and report no progress.
    pub fn new(files: Arc<dyn Files>, databases: Arc<dyn Databases>, environment: Environment, key: Key) -> Self {
        Self {
            files,
            databases,
            environment,
            key,
            process: None,
            workers: Arc::new(Sequential),
            progress: Arc::new(Silent),
        }
    }

    pub(crate) fn sources(&self) -> Sources<'_> {
        Sources { files: &*self.files, databases: &*self.databases }
    }
}

/// Decides where logs are scanned.
pub trait Workers: Send + Sync {
    /// Runs `scan` on every job, anywhere and in any order, and hands each result to `commit` on the calling thread.
    fn run(&self, jobs: Vec<Job>, scan: &(dyn Fn(Job) -> Scanned + Sync), commit: &mut dyn FnMut(Scanned));
}

/// Scans one log after another on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sequential;

impl Workers for Sequential {
    fn run(&self, jobs: Vec<Job>, scan: &(dyn Fn(Job) -> Scanned + Sync), commit: &mut dyn FnMut(Scanned)) {
        jobs.into_iter().map(scan).for_each(commit);
    }
}

/// Work that can take long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Reading logs.
    Reading,
    /// Waiting for the judge.
    Scoring,
    /// Waiting for a model to group remarks.
    Grouping,
    /// Reading logs again under a new check.
    Backtesting,
}

/// Hears how long work is going.
pub trait Progress: Send + Sync {
    /// `done` of `total` items of `task` are finished.
    fn report(&self, task: Task, done: usize, total: usize);
}

pub(crate) struct Silent;

impl Progress for Silent {
    fn report(&self, _: Task, _: usize, _: usize) {}
}
