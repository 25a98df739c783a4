//! The project's written rules: what they are today, and what they were on any earlier day.

mod chronicle;
mod commits;
mod earlier;
mod edition;
mod git;
mod library;
mod nested;
mod working_tree;

use std::path::Path;

use kasper_core::{
    Fingerprint,
    engines::{Profile, Rule, Scope},
};
use kasper_report::Unread;

pub(crate) use self::{
    chronicle::Chronicle,
    edition::{Given, Texts},
    library::{Audience, Bound, Library, Prepared, check_id},
    nested::folder_of,
    working_tree::{from_home, slashed},
};
use self::{
    library::{Parsed, RuleSet},
    working_tree::WorkingTree,
};
use crate::{Error, Kasper};

/// Larger rules files are refused. Real ones stay under 100 KiB.
pub(crate) const MAX_RULES_BYTES: u64 = 1 << 20;

/// Today's rules, or those that the person imposes on every session.
#[derive(Default)]
pub(crate) struct Rulebook {
    /// Every instruction, in the order of the files, and then the checks that need none.
    pub rules: Vec<Rule>,
    /// Rules files that could not be read.
    pub unread: Vec<Unread>,
    /// Whether the rules bind every session as they are now.
    pub imposed: bool,
    profile: Profile,
    files: Vec<Given>,
    /// The paths that the hosts look at, whether or not anything is there.
    sought: Vec<String>,
    audiences: library::Audiences,
    /// The content of these files, and of all others that a reading meets.
    pub texts: Texts,
    parsed: Parsed,
}

impl Kasper {
    /// The rules that any host loads today.
    pub(crate) fn rulebook(&self) -> Rulebook {
        self.rulebook_for(self.config.profile)
    }

    /// The same, with the built-in checks of `profile`.
    pub(crate) fn rulebook_for(&self, profile: Profile) -> Rulebook {
        let (injector, texts) = (&*self.engines.injector, Texts::default());
        let project = WorkingTree::of_project(&self.ports, &self.project, self.folders_with_rules());
        let user = WorkingTree::of_user(&self.ports);
        let mut files = edition::of_project(injector, &project, &texts);
        files.extend(edition::of_user(injector, &user, &self.ports.environment, &texts));

        let (sought, mut unread) = project.finish();
        unread.extend(user.finish().1);
        self.with_rules(Rulebook { unread, profile, files, sought, texts, ..Rulebook::default() })
    }

    /// The rules in a file that the person named.
    pub(crate) fn imposed_rulebook(&self, file: &Path, profile: Profile) -> Result<Rulebook, Error> {
        let path = self.project.cwd.join(file);
        let text = self.ports.files.read_text(&path, MAX_RULES_BYTES).map_err(Error::io(file))?;
        let mut book = Rulebook { imposed: true, profile, ..Rulebook::default() };
        let text = book.texts.add(&text.ok_or_else(|| Error::Missing(file.to_owned()))?);
        book.files.push(Given::to_all(self.project.relative(&path), text, Scope::default()));
        Ok(Rulebook { audiences: library::Audiences::default(), ..self.with_rules(book) })
    }

    fn with_rules(&self, book: Rulebook) -> Rulebook {
        let RuleSet { rules, audiences } = Library::new(self, &book, &[]).assemble(&book.files);
        Rulebook { rules, audiences, ..book }
    }
}

impl Rulebook {
    /// Exactly `rules`, binding every session. A reading under it leaves the project's own findings alone.
    pub fn imposing(rules: Vec<Rule>) -> Self {
        Self { rules, imposed: true, ..Self::default() }
    }

    /// Whether `host` gives `rule` to any of its agents.
    pub fn gives(&self, rule: &Rule, host: &str) -> bool {
        self.audience(rule).has_host(host)
    }

    /// Who is given `rule`.
    pub fn audience(&self, rule: &Rule) -> &Audience {
        self.audiences.of(rule)
    }

    /// The project's Markdown file that holds the prompt of `agent`. A rule put into an empty one would erase its base prompt.
    pub fn prompt_of(&self, agent: &str) -> Option<&str> {
        let is_its = |file: &&Given| file.agent.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(agent));
        let is_editable =
            |file: &&Given| !file.is_users && file.line.is_none() && !self.texts.get(file.text).trim().is_empty();
        self.files.iter().filter(is_its).find(is_editable).map(|file| &*file.path)
    }

    /// Identifies what is imposed. Otherwise each session has the rules of its own day.
    fn fingerprint(&self) -> Fingerprint {
        let imposed = self.imposed.then_some(&self.rules);
        Fingerprint::of(format!("{:?} {imposed:?}", self.profile))
    }
}
