//! The `checks` setting, applied to rules.
//!
//! The project's entries come first and the user's last. A rule is the user's if one of their entries names it or it is
//! written outside the project. The project may give such a rule a check if it has none, and change nothing else.

mod examples;
mod naming;

use std::path::Path;

use kasper_core::{
    Fingerprint,
    engines::{Check, Profile, Rule, Validator},
    redact,
};
use kasper_store::Remedy;

pub(crate) use self::naming::words_for;
use crate::{Kasper, config::CheckConfig, project::Project, rulebook::check_id};

/// The most characters of a setting that a report repeats.
const MAX_QUOTE: usize = 600;

/// What became of one entry of `checks` in a configured set of rules.
pub(crate) struct Effect<'a> {
    pub entry: &'a CheckConfig,
    /// The index of each rule that it names.
    pub named: Vec<usize>,
    /// Why it does not do what it says, if it does not.
    pub obstacle: Option<String>,
}

/// The `checks` setting of one project. Unlike [`Kasper`], it can be shared by scans on any thread.
pub(crate) struct ConfiguredChecks<'a> {
    entries: &'a [CheckConfig],
    raised: &'a [Remedy],
    validator: &'a dyn Validator,
    project: &'a Project,
}

impl Kasper {
    pub(crate) fn checks(&self) -> ConfiguredChecks<'_> {
        ConfiguredChecks {
            entries: &self.config.checks,
            raised: &self.remedies,
            validator: &*self.engines.validator,
            project: &self.project,
        }
    }
}

impl<'a> ConfiguredChecks<'a> {
    /// Changes whenever the same rules could be given other checks.
    pub fn fingerprint(&self) -> Fingerprint {
        self.entries.iter().fold(Fingerprint::default(), |all, entry| {
            let named = entry.rule.clone().unwrap_or_else(|| self.origin_of(entry));
            all.and(format!("{named} {:?} {}", entry.check, entry.own))
        })
    }

    /// Adds, corrects and turns off checks in a complete set of rules, as the settings say, and raises the
    /// levels that the person has raised with `apply`.
    ///
    /// An instruction whose check is turned off stays, without one. A built-in check is taken out.
    pub fn configure(&self, rules: &mut Vec<Rule>) {
        if !self.entries.is_empty() {
            self.apply_entries(rules);
        }
        for remedy in self.raised {
            let &Remedy::Raise(check, level) = remedy else { continue };
            let named = rules.iter_mut().filter(|rule| check_id(rule) == Some(check));
            named.for_each(|rule| rule.level = rule.level.max(level));
        }
    }

    fn apply_entries(&self, rules: &mut Vec<Rule>) {
        let additions = self.entries.iter().filter(|entry| entry.rule.is_none());
        for rule in additions.filter_map(|entry| self.added_rule(entry)) {
            if !rules.iter().any(|known| known.id == rule.id) {
                rules.push(rule);
            }
        }
        let (effects, mut users) = (self.named_rules(rules), rules.iter().map(is_outside_project).collect::<Vec<_>>());
        effects
            .iter()
            .filter(|effect| effect.entry.own)
            .flat_map(|effect| &effect.named)
            .for_each(|&i| users[i] = true);

        for Effect { entry, named, .. } in effects {
            let check = self.stated_check(entry);
            for index in named {
                let (rule, may_change) = (&mut rules[index], entry.own || !users[index]);
                if entry.check.is_some() && (may_change || rule.check.is_none()) {
                    replace_check(rule, check.clone());
                }
                rule.level = entry.level.filter(|_| may_change).unwrap_or(rule.level);
            }
        }
        rules.retain(|rule| rule.file.is_some() || rule.check.is_some());
    }

    /// What became of each entry in `rules`, which have been configured.
    pub fn effects(&self, rules: &[Rule]) -> Vec<Effect<'a>> {
        let mut effects = self.named_rules(rules);
        for Effect { entry, named, obstacle } in &mut effects {
            let check = self.stated_check(entry);
            let is_overruled = |rule: &Rule| {
                (entry.check.is_some() && rule.check != check) || entry.level.is_some_and(|level| level != rule.level)
            };
            let named: Vec<_> = named.iter().map(|&index| &rules[index]).collect();
            let words = redact::quote(entry.rule.as_deref().unwrap_or_default(), 80);
            *obstacle = match named.first() {
                None if self.names_built_in(entry) => {
                    (!entry.is_off()).then(|| format!("`{words}` is turned off, or not in this profile."))
                }
                None if entry.rule.is_none() => Some("Another entry replaces its check, or turns it off.".into()),
                None => Some(format!("No instruction holds the words “{words}”. Copy them from the instruction.")),
                _ if !entry.own && named.iter().any(|rule| is_overruled(rule) && is_outside_project(rule)) => {
                    Some("A project cannot change a rule in your own files.".into())
                }
                _ if named.iter().any(|rule| is_overruled(rule)) => Some(
                    "Another entry overrules it. Yours win over the project's, and later ones over earlier.".into(),
                ),
                _ if entry.check.is_none() && named.iter().all(|rule| rule.check.is_none()) => {
                    Some("Its instruction has no check. State one under `check`.".into())
                }
                _ => None,
            };
        }
        effects
    }

    /// Whether `effect` is that of an entry whose words no instruction holds.
    pub fn finds_no_instruction(&self, effect: &Effect<'_>) -> bool {
        effect.named.is_empty() && effect.entry.rule.is_some() && !self.names_built_in(effect.entry)
    }

    /// Where `entry` is written, as reports show it.
    pub fn origin_of(&self, entry: &CheckConfig) -> String {
        format!("{}:{}", self.project.relative(&entry.place.file), entry.place.line)
    }

    fn named_rules(&self, rules: &[Rule]) -> Vec<Effect<'a>> {
        let effect = |entry| Effect { entry, named: self.named_by(entry, rules), obstacle: None };
        self.entries.iter().map(effect).collect()
    }

    /// The index of each of `rules` that `entry` is about.
    pub fn named_by(&self, entry: &CheckConfig, rules: &[Rule]) -> Vec<usize> {
        let built_in = self.validator.built_in(Profile::OpenAgent);
        let is_built_in = |rule: &Rule| built_in.iter().any(|known| known.name == rule.name);
        let all = rules.iter().enumerate();
        match entry.rule.as_deref() {
            Some(name) if self.names_built_in(entry) => {
                all.filter(|(_, rule)| rule.name.as_deref() == Some(name.trim())).map(|(index, _)| index).collect()
            }
            Some(words) => naming::holding(words, all.filter(|(_, rule)| !is_built_in(rule))),
            None => {
                let added = self.added_rule(entry).map(|rule| rule.id);
                all.filter(|(_, rule)| Some(rule.id) == added).map(|(index, _)| index).collect()
            }
        }
    }

    fn names_built_in(&self, entry: &CheckConfig) -> bool {
        let mut names = self.validator.built_in(Profile::OpenAgent).into_iter().filter_map(|rule| rule.name);
        entry.rule.as_deref().is_some_and(|words| names.any(|name| name == words.trim()))
    }

    fn stated_check(&self, entry: &CheckConfig) -> Option<Check> {
        self.validator.check(&redact::redact(entry.sentence()?))
    }

    /// The rule that `entry` states on its own. No host loads it, so it has no file, and binds them all.
    fn added_rule(&self, entry: &CheckConfig) -> Option<Rule> {
        let check = self.stated_check(entry)?;
        Some(Rule {
            id: Fingerprint::of("configured").and(check.spec.to_string()),
            name: Some(self.origin_of(entry)),
            text: redact::quote(entry.sentence()?, MAX_QUOTE),
            check: Some(check),
            ..Rule::default()
        })
    }
}

/// Whether `rule` is written in a file that is not the project's, such as the user's rules for every project.
pub(crate) fn is_outside_project(rule: &Rule) -> bool {
    rule.file.as_deref().map(Path::new).is_some_and(|file| file.starts_with("~") || file.has_root())
}

fn replace_check(rule: &mut Rule, check: Option<Check>) {
    if rule.check != check {
        rule.id = rule.id.and(check.as_ref().map(|check| check.spec.to_string()).unwrap_or_default());
        rule.check = check;
    }
}
