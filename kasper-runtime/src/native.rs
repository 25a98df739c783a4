//! The ports and judge backends of a real operating system.

use std::{sync::Arc, time::Duration};

use kasper_core::ports::{Environment, Model, ModelError, Process};
use kasper_judge::{CommandModel, Endpoint, HttpModel};
pub use kasper_native::{FileLock, Native};

use crate::{Backend, Backends, Error, Kasper, Ports};

/// The [`Worker::name`](crate::Worker::name) of the process that holds [`Kasper::lock_watch`].
pub const WATCH: &str = "watch";

impl Ports {
    /// This machine's files, SQLite and git, with the variables in `environment`.
    pub fn native(environment: Environment) -> Self {
        Self {
            process: Some(Arc::new(Native)),
            ..Self::new(Arc::new(Native), Arc::new(Native), environment, Native::key())
        }
    }
}

impl Kasper {
    /// Keeps other native processes from scoring this project, and so from paying for the same session.
    ///
    /// If one is at it now, this calls `waiting` and blocks.
    pub fn lock_scoring(&self, waiting: impl FnOnce()) -> Result<FileLock, Error> {
        let path = self.state_folder.join("scoring.lock");
        FileLock::acquire(&path, waiting).map_err(Error::io(&path))
    }

    /// Makes this process the project's only `watch`, or returns `None` if there is another.
    ///
    /// It also ends the lease of one that has died, which only the lock can prove.
    pub fn lock_watch(&self) -> Result<Option<FileLock>, Error> {
        let path = self.state_folder.join("watch.lock");
        let lock = FileLock::try_acquire(&path).map_err(Error::io(&path))?;
        if lock.is_some() {
            self.store.end_lease(WATCH, self.now)?;
        }
        Ok(lock)
    }
}

/// Reaches models through child processes and HTTP, with keys from these variables.
pub struct NativeBackends(pub Environment);

impl NativeBackends {
    /// Kills the programs that are judging and deletes their folders. No call works afterwards.
    pub fn shut_down() {
        Native::stop_programs();
        CommandModel::finish_all();
    }
}

impl Backends for NativeBackends {
    fn has(&self, program: &str) -> bool {
        Native.exists(program)
    }

    fn connect(&self, backend: Backend, timeout: Duration) -> Result<Box<dyn Model>, ModelError> {
        Ok(match backend {
            Backend::Command(argv) => Box::new(CommandModel::plain(Arc::new(Native), argv, timeout)),
            Backend::Host(program, choice) => {
                Box::new(CommandModel::host(Arc::new(Native), self.0.clone(), program, choice, timeout))
            }
            Backend::Http { url, api, model, api_key_env } => {
                let unset = |name: &str| {
                    ModelError::Unavailable(format!(
                        "{name}, which `judge.api_key_env` names, is not set; export it first"
                    ))
                };
                let api_key = api_key_env.map(|name| self.0.get(&name).map(str::to_owned).ok_or_else(|| unset(&name)));
                Box::new(HttpModel::new(Endpoint { url, api, model, api_key: api_key.transpose()?, timeout })?)
            }
        })
    }
}
