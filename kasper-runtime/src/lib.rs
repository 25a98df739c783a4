//! Kasper's configuration and every command, written once.
//!
//! A frontend supplies the [`Ports`], opens a project with [`Kasper::open`] and calls one method for each command,
//! within [`Kasper::run`]. Each returns a value of [`kasper_report`], to be printed or serialised.

mod checks;
mod commands;
pub mod config;
mod editing;
mod engines;
mod error;
mod judging;
mod lessons;
mod metering;
#[cfg(feature = "native")]
pub mod native;
mod ports;
mod project;
mod reading;
mod rulebook;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use kasper_core::Timestamp;
use kasper_store::{LessonState, Remedy, Store};

pub use crate::{
    commands::{
        AuditOptions, Choice, ImproveOptions, ScoreOptions, Selector, ValidateOptions, ValidationTool, Worker,
        validation_tools,
    },
    engines::Engines,
    error::Error,
    judging::{Backend, Backends},
    ports::{Ports, Progress, Sequential, Task, Workers},
    reading::{Job, Scanned},
};
use crate::{config::Config, project::Project};

/// One project, open for commands.
pub struct Kasper {
    ports: Ports,
    project: Project,
    config: Config,
    engines: Engines,
    store: Store,
    /// Of the applied lessons.
    remedies: Vec<Remedy>,
    state_folder: PathBuf,
    now: Timestamp,
    notices: Vec<String>,
}

impl Kasper {
    /// Opens the project that holds the folder `cwd`, as of `now`.
    pub fn open(mut ports: Ports, cwd: &Path, now: Timestamp) -> Result<Self, Error> {
        let (files, databases) = (&*ports.files, &*ports.databases);
        let project = Project::find(files, cwd)?;
        let (config, mut notices) = config::load(files, &ports.environment, &project)?;
        let state_folder = project.prepare_state_folder(files, &ports.environment, &config)?;
        let opened = Store::open(files, databases, &state_folder);
        let (remedies, store) = match opened.and_then(|store| Ok((store.remedies(LessonState::Applied)?, store))) {
            Err(error) if error.is_damage() => (Vec::new(), reopen(&ports, &state_folder, now, &mut notices)?),
            opened => opened?,
        };
        if config.quiet {
            ports.progress = Arc::new(ports::Silent);
        }
        let engines = Engines::standard(&config);
        let kasper = Self { ports, project, config, engines, store, remedies, state_folder, now, notices };
        kasper.test_checks()?;
        Ok(kasper)
    }

    /// Runs `command`. If it meets a damaged store, that is set aside and the command runs again on a new one.
    ///
    /// `warn` hears what the person should be told whatever the command: an ignored setting, a store set aside.
    pub fn run<T>(mut self, command: impl Fn(&Self) -> Result<T, Error>, warn: impl Fn(&str)) -> Result<T, Error> {
        self.notices.drain(..).for_each(|notice| warn(&notice));
        match command(&self) {
            Err(Error::Store(error)) if error.is_damage() => {
                drop(self.store);
                self.store = reopen(&self.ports, &self.state_folder, self.now, &mut self.notices)?;
                self.notices.iter().for_each(|notice| warn(notice));
                command(&self)
            }
            done => done,
        }
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The engines, for an embedder to swap.
    pub fn engines_mut(&mut self) -> &mut Engines {
        &mut self.engines
    }

    fn require_enabled(&self) -> Result<(), Error> {
        self.config.disabled_at.clone().map_or(Ok(()), |place| Err(Error::Disabled(place)))
    }
}

fn reopen(ports: &Ports, folder: &Path, now: Timestamp, notices: &mut Vec<String>) -> Result<Store, Error> {
    if let Some(aside) = kasper_store::set_aside(&*ports.files, &*ports.databases, folder, now)? {
        notices.push(format!(
            "The store was damaged, and has been moved to {}. A new one is in use: findings are rebuilt from the \
             logs, but earlier scores and decisions are only in that file.",
            aside.display()
        ));
    }
    Ok(Store::open(&*ports.files, &*ports.databases, folder)?)
}
