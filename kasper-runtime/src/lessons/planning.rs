//! Where a lesson's entry goes, and what writing or removing it would change.

use std::path::Path;

use kasper_core::engines::{Entry, Relation, RulesFiles, Targets};
use kasper_store::EditRecord;

use crate::{
    Error, Kasper,
    editing::{Rewrite, refused},
    reading::Digest,
};

/// What writing one entry takes.
pub(crate) struct Plan {
    /// Each with the entry whose place it takes.
    pub rewrites: Vec<(Rewrite, Option<Entry>)>,
    pub warnings: Vec<String>,
}

impl Kasper {
    /// The hosts that a new rule must reach: those with sessions here, else those of the logs that were named.
    pub(crate) fn hosts_in_use(&self) -> Result<Vec<RulesFiles>, Error> {
        Ok(self.hosts_of(self.known_logs()?.iter().map(|log| &log.digest)))
    }

    /// The hosts that ran `logs`.
    pub(crate) fn hosts_of<'a>(&self, logs: impl Iterator<Item = &'a Digest> + Clone) -> Vec<RulesFiles> {
        let used = |host: &RulesFiles| logs.clone().any(|log| log.info.host == host.host);
        let (mut hosts, others): (Vec<_>, Vec<_>) = kasper_hosts::rules_files().into_iter().partition(used);
        if hosts.is_empty() {
            // With no host to go by, follow the one that accepts the most names.
            hosts.extend(others.into_iter().max_by_key(|host| host.precedence.len()));
        }
        hosts
    }

    /// How to put `entry` into the prompt of `agent`, or else where `hosts` will read it.
    pub(crate) fn plan_addition(
        &self,
        entry: &Entry,
        agent: Option<&str>,
        hosts: &[RulesFiles],
    ) -> Result<Plan, Error> {
        let (files, root) = (&*self.ports.files, &self.project.root);
        if self.ports.environment.home().and_then(|home| files.real_path(&home).ok()).is_some_and(|home| home == *root)
        {
            return Err(Error::Usage(
                "your home folder is no project; run Kasper in the project that the rule is for".into(),
            ));
        }
        let targets = match agent {
            None => self.engines.injector.targets(files, root, hosts, &kasper_hosts::rules_files()),
            Some(agent) => {
                let gone = || Error::Usage(format!("the agent {agent} has no prompt file in this project any more"));
                let prompt = self.rulebook().prompt_of(agent).map(|path| root.join(path)).ok_or_else(gone)?;
                Targets { files: vec![(prompt, None)], unreached: Vec::new() }
            }
        };
        let unreached = |host| {
            format!(
                "{host} reads none of the rules files here, and creating its own would hide one. Link that name to yours."
            )
        };
        let warnings: Vec<_> = targets.unreached.iter().map(unreached).collect();
        if targets.files.is_empty() {
            return Err(Error::Usage(warnings.join(" ")));
        }
        let rewrites = targets.files.iter().filter_map(|(path, cap)| self.plan_in(path, *cap, entry).transpose());
        Ok(Plan { rewrites: rewrites.collect::<Result<_, _>>()?, warnings })
    }

    /// `None` if the file says so already. Its readers see `cap` bytes of it.
    fn plan_in(
        &self,
        path: &Path,
        cap: Option<usize>,
        entry: &Entry,
    ) -> Result<Option<(Rewrite, Option<Entry>)>, Error> {
        let ((file, before), injector) = (self.read_for_edit(path)?, &self.engines.injector);
        let text = before.as_deref().unwrap_or_default();
        let (written, mut replaced) = (self.engines.validator.rules(&file, text), None);
        for (rule, relation) in self.engines.learner.compare(&entry.text, &written) {
            let line = rule.lines.map_or(0, |[first, _]| first);
            let ours = injector.entries(text).into_iter().find(|(_, at)| *at == line).filter(|_| replaced.is_none());
            match (relation, ours) {
                (Relation::Same, _) => return Ok(None),
                (Relation::Opposite, Some((old, _))) => replaced = Some(old),
                (Relation::Opposite, None) => {
                    return Err(refused(&file, format!("line {line} says the opposite; remove that first")));
                }
            }
        }
        let edit =
            replaced.as_ref().map_or_else(|| injector.add(text, entry), |old| injector.replace(text, old.stamp, entry));
        let Some(edit) = edit.map_err(|cause| refused(&file, cause))? else { return Ok(None) };
        let after = edit.apply(text).ok_or_else(|| refused(&file, "the edit does not fit it"))?;
        if let Some(cap) = cap.filter(|&cap| after.len() > cap) {
            return Err(refused(
                &file,
                format!("your agent reads only its first {} KiB; shorten it first", cap / 1024),
            ));
        }
        let (entries, budget) = (injector.entries(&after), self.config.max_total_guidance_chars);
        if entries.iter().map(|(entry, _)| entry.text.chars().count()).sum::<usize>() > budget {
            let way_out = self.eviction(&injector.entries(text))?;
            let cause =
                format!("Kasper's entries would pass the {budget} characters of `max_total_guidance_chars`; {way_out}");
            return Err(refused(&file, cause));
        }
        Ok(Some((Rewrite { file, before, after: Some(after) }, replaced)))
    }

    /// How to make room among `entries`.
    fn eviction(&self, entries: &[(Entry, u32)]) -> Result<String, Error> {
        let mut own = self.store.lessons()?;
        own.retain(|lesson| entries.iter().any(|(entry, _)| lesson.applied == Some(entry.stamp)));
        let weakest = own.iter().min_by_key(|lesson| (lesson.suggestion.sessions, lesson.applied));
        Ok(match (weakest, entries.iter().min_by_key(|(entry, _)| entry.stamp)) {
            (Some(lesson), _) => {
                format!("`kasper rollback {}` takes out the one with the least evidence", lesson.number)
            }
            (None, Some((_, line))) => format!("merge or delete some, such as the oldest, at line {line}"),
            (None, None) => "shorten it with `--as`".into(),
        })
    }

    /// How to take the entry of `edit` out and put `restored` in its place, or `None` if it is not there. A file that
    /// Kasper made goes once it is empty.
    pub(crate) fn plan_removal(&self, edit: &EditRecord, restored: Option<&Entry>) -> Result<Option<Rewrite>, Error> {
        let ((file, before), injector) =
            (self.read_for_edit(&self.project.root.join(&edit.file))?, &self.engines.injector);
        let text = before.as_deref().unwrap_or_default();
        let removal =
            restored.map_or_else(|| injector.remove(text, edit.stamp), |old| injector.replace(text, edit.stamp, old));
        let removal = removal.map_err(|cause| refused(&file, cause))?;
        let Some(after) = removal.and_then(|removal| removal.apply(text)) else { return Ok(None) };
        Ok(Some(Rewrite { file, before, after: (!edit.created || !after.is_empty()).then_some(after) }))
    }
}
