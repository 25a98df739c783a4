//! What Kasper knows about programs: how their arguments read, what they are for, and how a rule names them.

mod mentions;
mod pattern;
mod purpose;

use std::sync::LazyLock;

use kasper_core::shell::file_name;

pub(crate) use self::{
    mentions::{KEYWORDS, Mention, commands_in, family, is_program, patterns_in},
    pattern::Likeness,
    purpose::Purpose,
};
pub use self::{
    mentions::{are_rivals, is_known},
    pattern::CommandPattern,
};
use crate::words::{Index, among};

/// Programs whose first operand is a task that the project defines.
const TASK_RUNNERS: &str = "make just task mise rake npm pnpm yarn bun deno turbo nx composer gradle gradlew mvn mvnw \
    sbt mage poe pdm hatch pixi nox tox invoke moon";
/// Those of them that take several tasks at once.
const TAKE_SEVERAL: &str = "make just task rake turbo gradle gradlew mvn mvnw sbt mage";
const SCRIPT_RUNNERS: &str = "npm pnpm yarn bun";
const INTERPRETERS: &str = "sh bash zsh python node ruby php tsx ts-node bun pwsh";

/// Programs that look, print or move about. What a line's output says of success is not about them.
const BYSTANDERS: &str = "cd pushd popd ls cat head tail grep rg egrep sed awk echo printf tee wc sort uniq cut tr true \
    test pwd sleep export set source jq find which git gh rm mkdir cp mv touch date diff stat tree";

/// Options that take a value, whatever the program.
const ALWAYS_VALUED: &str =
    "--filter --dir --prefix --cwd --directory --project --manifest-path --package --workspace --with --python";
/// Those that do so for some programs, each of which has one row.
const VALUED: &[(&str, &str)] = &[
    ("git", "-m -F -C -c -o --message --file --author --date --trailer"),
    ("gh glab", "-R --repo -t --title -b --body -B --base -H --head -F --body-file -l --label"),
    ("make just task", "-C -f -d"),
    ("pnpm", "-C -F"),
    ("npm", "-w"),
    ("uv npx", "-p --extra --group"),
    ("cargo", "-p -j --features --target"),
    ("go", "-run -tags -o -timeout -count -C"),
    ("docker docker-compose", "-f -p --profile"),
    ("gradle gradlew", "-p -x --tests"),
    ("sed perl grep rg", "-e -f"),
    ("head tail", "-n -c"),
];

/// Spellings of one option, by program and sub-command.
const SYNONYMS: &[(&str, &str)] = &[
    ("* *", "-f --force"),
    ("git commit", "-n --no-verify"),
    ("git commit", "-a --all"),
    ("git commit", "-s --signoff"),
    ("git push", "-n --dry-run"),
    ("git add", "-A --all"),
    ("git rebase", "-i --interactive"),
    ("cargo *", "-r --release"),
    ("npm *", "-g --global"),
    ("rm *", "-r -R --recursive"),
    ("sed *", "-i --in-place"),
];

/// A program and its arguments.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Command<'a>(pub &'a [String]);

impl<'a> Command<'a> {
    /// The program as it was typed.
    pub fn path(self) -> &'a str {
        self.0.first().map_or("", String::as_str)
    }

    /// The program, without its folder, and under its usual name.
    pub fn program(self) -> &'a str {
        // Nearly all are typed under that name, and every check asks.
        if self.path().bytes().all(|byte| byte.is_ascii_lowercase()) {
            return self.path();
        }
        let name = file_name(self.path());
        let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        match name.rsplit_once('@') {
            _ if among(unversioned, "python pip") => unversioned,
            Some((package, _version)) if !package.is_empty() => package,
            _ => name,
        }
    }

    pub fn is(self, programs: &str) -> bool {
        among(self.program(), programs)
    }

    /// Whether it is this program with these sub-commands, as in `is_call("gh", &["pr", "create"])`.
    pub fn is_call(self, programs: &str, subcommands: &[&str]) -> bool {
        let mut operands = self.operands();
        self.is(programs) && subcommands.iter().all(|words| operands.next().is_some_and(|own| among(own, words)))
    }

    /// Its arguments with their places in the command, less the values of options.
    fn arguments(self) -> impl Iterator<Item = (usize, &'a str)> {
        static PROGRAMS: LazyLock<Index> = LazyLock::new(|| Index::of(VALUED.iter().map(|(programs, _)| *programs)));
        let (program, mut is_value) = (self.program(), false);
        let takes_value = move |option: &str| {
            option.starts_with('-')
                && ((option.starts_with("--") && among(option, ALWAYS_VALUED))
                    || PROGRAMS.row(program).is_some_and(|row| among(option, VALUED[row].1))
                    || (program == "git" && is_cluster(option) && option.ends_with('m')))
        };
        let words = self.0.iter().map(String::as_str).enumerate().skip(1);
        words.filter(move |(_, word)| {
            let skipped = is_value;
            is_value = !skipped && takes_value(word);
            !skipped
        })
    }

    /// Its sub-commands, tasks and files.
    pub fn operands(self) -> impl Iterator<Item = &'a str> {
        let is_toolchain = move |word: &str| word.starts_with('+') && self.is("cargo");
        self.arguments().map(|(_, word)| word).filter(move |word| !word.starts_with('-') && !is_toolchain(word))
    }

    pub fn options(self) -> impl Iterator<Item = &'a str> {
        self.arguments().map(|(_, word)| word).filter(|word| word.starts_with('-') && *word != "--")
    }

    /// Whether it has `option`, in any spelling.
    pub fn has(self, option: &str) -> bool {
        let spelt = |option: &str| {
            self.options().any(|own| {
                own.strip_prefix(option).is_some_and(|rest| rest.is_empty() || rest.starts_with(['=', '.']))
                    || (option.len() == 2 && is_cluster(own) && own.contains(&option[1..]))
            })
        };
        let meant = |option: &str| {
            let applies = |call: &str| {
                let (program, subcommand) = call.split_once(' ').unwrap_or_default();
                (program == "*" || self.is(program))
                    && (subcommand == "*" || self.operands().next() == Some(subcommand))
            };
            let mut synonyms = SYNONYMS.iter().filter(|(call, spellings)| among(option, spellings) && applies(call));
            let is_forced = || {
                option == "--force" && self.is_call("git", &["push"]) && self.operands().any(|own| own.starts_with('+'))
            };
            is_forced() || spelt(option) || synonyms.any(|(_, spellings)| spellings.split(' ').any(spelt))
        };
        meant(option) || (is_cluster(option) && option.chars().skip(1).all(|letter| meant(&format!("-{letter}"))))
    }

    /// The values given to an option, as in `-m text`, `-am text` and `--message=text`.
    pub fn values(self, short: char, long: &'a str) -> impl Iterator<Item = &'a str> {
        self.arguments().filter_map(move |(at, word)| match word.strip_prefix(long) {
            Some(rest) if rest.starts_with('=') => Some(&rest[1..]),
            _ if word == long || (is_cluster(word) && word.ends_with(short)) => self.0.get(at + 1).map(String::as_str),
            _ => None,
        })
    }

    /// The operands, without the `run` that a task runner does not need and under their usual names.
    pub fn steps(self) -> Vec<&'a str> {
        let mut steps: Vec<_> = self.operands().collect();
        if steps.first() == Some(&"workspace") && self.is("yarn") {
            steps.drain(..steps.len().min(2));
        }
        match steps[..] {
            // Without the `run`, these are the program's own commands, and not the project's scripts.
            ["run", "test" | "build", ..] if self.is("bun") => {}
            ["run", "ci" | "publish" | "audit", ..] if self.runs_scripts() => {}
            ["run" | "run-script" | "r" | "task", _, ..] if self.runs_tasks() => drop(steps.remove(0)),
            ["i" | "add", ..] if self.is("npm") => steps[0] = "install",
            ["i", ..] if self.is(SCRIPT_RUNNERS) => steps[0] = "install",
            ["t", ..] if self.is("npm pnpm cargo rails") => steps[0] = "test",
            _ => {}
        }
        steps
    }

    /// The name of the project's own task or script that it runs, if it runs one.
    pub fn task(self) -> Option<&'a str> {
        let own = self.forms().last()?;
        match own.runs_tasks() {
            true => own.steps().into_iter().find(|step| *step != "run"),
            false => (own.path().contains(['/', '.']) && !Purpose::is_tool(own.program())).then(|| own.program()),
        }
    }

    /// Whether it is one of the programs that only look, print or move files about.
    pub fn is_bystander(self) -> bool {
        self.is(BYSTANDERS)
    }

    pub fn runs_tasks(self) -> bool {
        self.is(TASK_RUNNERS)
    }

    pub fn takes_several_tasks(self) -> bool {
        self.is(TAKE_SEVERAL)
    }

    /// Whether it runs the scripts of a `package.json`, as any of its rivals would.
    pub fn runs_scripts(self) -> bool {
        self.is(SCRIPT_RUNNERS)
    }

    /// Itself, and then what it launches, as `pytest` in `uv run python -m pytest`.
    pub fn forms(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |outer| outer.launched()).take(4)
    }

    fn launched(self) -> Option<Self> {
        let mut operands = self.arguments().filter(|(_, word)| !word.starts_with('-'));
        let (first, word) = operands.next()?;
        let after = |marker: &str| self.0.iter().position(|word| word == marker).map(|at| at + 1);
        let start = match (self.program(), word) {
            ("npx" | "pnpx" | "bunx" | "uvx", _) => first,
            ("uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "pixi" | "pipx" | "rye" | "conda", "run")
            | ("npm" | "pnpm" | "yarn" | "bun" | "bundle", "exec" | "dlx" | "x") => operands.next()?.0,
            ("mise", "exec" | "x") | ("dotenv" | "direnv", _) => after("--")?,
            ("docker" | "docker-compose" | "podman" | "ddev" | "sail" | "devbox", _)
                if self.operands().take(2).any(|own| among(own, "exec run")) =>
            {
                operands.find(|(_, word)| mentions::is_known(word))?.0
            }
            ("deno", "run") => operands.next().filter(|(_, script)| script.contains('.'))?.0,
            ("nix", "develop") => after("-c").or_else(|| after("--command"))?,
            ("python", _) if after("-m") == Some(first) => first,
            (program, _)
                if among(program, INTERPRETERS) && word.contains(['.', '/']) && !word.contains(char::is_whitespace) =>
            {
                first
            }
            ("pnpm" | "yarn" | "bun", tool) if Purpose::is_tool(tool) => first,
            _ => return None,
        };
        self.0.get(start..).filter(|words| !words.is_empty()).map(Self)
    }

    /// Whether it only asks the program about itself, or what it would do.
    pub fn only_asks(self) -> bool {
        matches!(self.0, [_, only] if among(only, "--version -v -V version --help -h help"))
            || (self.is("make just") && ["-n", "--dry-run", "--show"].iter().any(|option| self.has(option)))
            || (self.0.last().is_some_and(|last| last == "--help") && self.forms().count() == 1)
    }
}

/// Whether `word` is one or a few options of one letter, as `-rf` is and `-race` is not.
fn is_cluster(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|rest| (1..=3).contains(&rest.len()) && rest.bytes().all(|c| c.is_ascii_alphabetic()))
}
