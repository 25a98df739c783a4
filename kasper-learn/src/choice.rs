//! Which commands a rule wants, and which it rules out.

use kasper_core::engines::Relation;
use kasper_validate::grammar::{CommandPattern, Substitution, Verifier};

/// Tools of which a project uses only one.
const SUBSTITUTES: [&str; 6] = [
    "npm pnpm yarn bun",
    "pip uv poetry pipenv pdm",
    "jest vitest mocha",
    "docker podman",
    "terraform tofu",
    "grep rg",
];

#[derive(Clone, Default)]
pub(crate) struct Choice {
    pub wanted: Vec<String>,
    pub avoided: Vec<String>,
}

impl Choice {
    /// From "Use X, not Y.", "Use X." and "Never run Y."
    pub fn of<'a>(sentences: impl IntoIterator<Item = &'a str>) -> Self {
        let mut choice = Self::default();
        let bare = |command: &CommandPattern| command.to_string().replace('`', "");
        for sentence in sentences {
            let banned = sentence.trim_end().strip_prefix("Never run `").and_then(|rest| rest.strip_suffix("`."));
            let list = banned.filter(|list| list.split('`').skip(1).step_by(2).all(|gap| gap == ", " || gap == " or "));
            choice.avoided.extend(list.into_iter().flat_map(|list| list.split('`').step_by(2)).map(str::to_owned));
            let only = sentence.strip_prefix("Use `").and_then(|rest| rest.strip_suffix("`."));
            choice.wanted.extend(only.filter(|tool| substitutes(tool).is_some()).map(str::to_owned));
            if let Some(Substitution { wanted, avoided }) = Substitution::parse(sentence).map(|said| said.substitution)
            {
                choice.wanted.push(bare(&wanted));
                choice.avoided.extend(avoided.iter().map(bare));
            }
        }
        choice
    }

    pub fn and(self, other: Self) -> Self {
        Self { wanted: [self.wanted, other.wanted].concat(), avoided: [self.avoided, other.avoided].concat() }
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty() && self.avoided.is_empty()
    }

    /// Whether it plainly leaves every safeguard in place: it puts another program to the same task, or bans something
    /// that checks nothing. What another option or sub-command does is for a person to weigh.
    pub fn is_harmless(&self) -> bool {
        self.avoided.iter().all(|avoided| {
            let Some(wanted) = self.wanted.first() else { return job(avoided).is_none() };
            let [(new, task), (old, old_task)] =
                [wanted, avoided].map(|command| command.split_once(' ').unwrap_or((command, "")));
            let (new_job, old_job) = (job(wanted), job(avoided));
            let drops_a_proof =
                new_job != old_job && matches!(old_job.as_deref(), Some("the tests" | "the type-checker"));
            new != old
                && !drops_a_proof
                && (task == old_task || task == avoided || (new_job.is_some() && new_job == old_job))
        })
    }

    /// How `rule` bears on this one.
    pub fn relation(&self, rule: &Self) -> Option<Relation> {
        // What is said of `npm` is said of `npm install` too.
        let covers = |all: &[String], own: &String| {
            all.iter()
                .any(|wide| own.strip_prefix(&**wide).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')))
        };
        let is_met = self.wanted.iter().all(|own| covers(&rule.wanted, own));
        if is_met && self.avoided.iter().all(|own| covers(&rule.avoided, own)) {
            return (!self.is_empty()).then_some(Relation::Same);
        }
        let rules_out = |one: &Self, other: &Self| {
            one.wanted.iter().any(|own| covers(&other.avoided, own) && !covers(&other.wanted, own))
        };
        let programs =
            |choice: &Self| choice.wanted.first().and_then(|command| command.split(' ').next()).map(str::to_owned);
        let offers_another = programs(self).zip(programs(rule)).is_some_and(|(own, other)| {
            let is_same_job = match self.avoided.is_empty() || rule.avoided.is_empty() {
                true => substitutes(&own).is_some() && substitutes(&own) == substitutes(&other),
                false => self.avoided.iter().any(|own| rule.avoided.contains(own)),
            };
            own != other && is_same_job
        });
        (rules_out(self, rule) || rules_out(rule, self) || offers_another).then_some(Relation::Opposite)
    }
}

/// The tools of which a project uses only one, if `program` is among them.
pub(crate) fn substitutes(program: &str) -> Option<&'static str> {
    SUBSTITUTES.into_iter().find(|set| set.split(' ').any(|member| member == program))
}

/// What `command` verifies or inspects, if anything.
pub(crate) fn job(command: &str) -> Option<String> {
    let inspects =
        command.split([' ', '-', ':']).any(|word| ["audit", "plan", "diff", "status", "scan", "dry"].contains(&word));
    Verifier::all_in(&format!("`{command}`")).pop().map(|verifier| verifier.job).or(inspects.then(String::new))
}
