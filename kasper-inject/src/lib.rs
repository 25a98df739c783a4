//! Finds the rules file that an agent really reads, and plans edits to it. An edit is a value: nothing here writes.

mod loading;
mod resolve;
mod section;

use std::path::Path;

use kasper_core::{
    Timestamp,
    engines::{Edit, Entry, InjectError, Injector, Loaded, RulesFiles, Targets, Tree},
    ports::Files,
};

use crate::{resolve::Folder, section::Document};

/// Keeps Kasper's entries under one heading of a rules file.
#[derive(Clone, Copy, Debug, Default)]
pub struct SectionInjector;

impl Injector for SectionInjector {
    fn loaded(&self, tree: &dyn Tree, host: &RulesFiles) -> Vec<Loaded> {
        loading::project(tree, host)
    }

    fn loaded_from(&self, tree: &dyn Tree, host: &RulesFiles, path: &str) -> Vec<Loaded> {
        loading::file(tree, host, path)
    }

    fn targets(&self, files: &dyn Files, root: &Path, hosts: &[RulesFiles], known: &[RulesFiles]) -> Targets {
        Folder { files, root }.targets(hosts, known)
    }

    fn entries(&self, markdown: &str) -> Vec<(Entry, u32)> {
        Document::parse(markdown).entries()
    }

    fn add(&self, markdown: &str, entry: &Entry) -> Result<Option<Edit>, InjectError> {
        Document::parse(markdown).add(entry)
    }

    fn replace(&self, markdown: &str, stamp: Timestamp, entry: &Entry) -> Result<Option<Edit>, InjectError> {
        Document::parse(markdown).replace(stamp, entry)
    }

    fn remove(&self, markdown: &str, stamp: Timestamp) -> Result<Option<Edit>, InjectError> {
        Document::parse(markdown).remove(stamp)
    }
}
