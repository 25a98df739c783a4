//! The commands that words name, and what tells a command from any other word.

use std::sync::LazyLock;

use super::{CommandPattern, Purpose};
use crate::{
    grammar::Token,
    paths::{FileKind, extension},
    words::{Index, among, spelt_among},
};

/// Well-known programs, grouped by the job that they compete for.
const FAMILIES: &[&str] = &[
    "npm pnpm yarn bun deno npx pnpx bunx node tsx ts-node",
    "pip pip3 pipx uv uvx poetry pipenv conda mamba pdm hatch pixi python python3 pytest tox",
    "jest vitest mocha",
    "eslint biome prettier oxlint tsc",
    "black ruff flake8 isort pylint mypy pyright",
    "grep egrep rg ag ack",
    "find fd",
    "sed awk perl cat head tail",
    "curl wget gh glab",
    "rm trash",
    "git jj hg",
    "make just task mise rake cmake ninja bazel go gofmt gofumpt cargo rustfmt",
    "mvn mvnw gradle gradlew",
    "docker podman docker-compose",
    "terraform tofu",
    "apt apt-get brew",
    "bundle gem rspec rails",
    "sudo kill killall pkill chmod kubectl helm dotnet composer mix flutter xcodebuild psql turbo nx nix ls cd mv cp php ruby swift zig moon ddev",
];
/// Program names that are everyday words too.
const EVERYDAY: &str = "black bundle find go hatch just make node python rails task trash cat head tail mix kill pest \
    pint ty busted pre-commit gem brew composer helm turbo flutter php ruby swift zig moon";
/// Words that carry on a command that was typed without backticks.
const SUBCOMMANDS: &str = "add audit build check checkout ci clean clippy commit compose dev dlx exec fmt format \
    install lint merge nextest pip publish pull push rebase remove reset revert run start stash switch sync test \
    tidy typecheck update vet mod";
/// Words that end a command that was typed without backticks.
const AFTER_COMMAND: &str = "not never do instead rather over or nor and but so as here for in to from on with at please \
    always only again anymore ever directly everywhere is use commands command exclusively";
/// Words with which a line of code begins, and a command does not.
pub(crate) const KEYWORDS: &str = "import from export as const let var use pub fn def class type interface new return throw async \
    await except catch try with extends unsafe extern using namespace select public private static if for is not any";

/// A command that some words name.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub pattern: CommandPattern,
    /// The tokens that name it.
    pub span: std::ops::Range<usize>,
    /// Whether the next word may be a sub-command that we don't know.
    pub partial: bool,
}

/// Whether `token` is the name of a well-known program, and hardly anything else.
pub(crate) fn is_program(token: Token<'_>) -> bool {
    matches!(token, Token::Word(word) if is_known(word) && !spelt_among(word, EVERYDAY))
}

/// Whether `program` is a well-known one.
pub fn is_known(program: &str) -> bool {
    family(program).is_some() || Purpose::is_tool(program)
}

/// The group of well-known programs that `program` is in.
pub(crate) fn family(program: &str) -> Option<usize> {
    static PROGRAMS: LazyLock<Index> = LazyLock::new(|| Index::of(FAMILIES.iter().copied()));
    PROGRAMS.row_as_spelt(program)
}

/// Whether two well-known programs compete for one job.
pub fn are_rivals(one: &str, other: &str) -> bool {
    family(one).is_some_and(|own| Some(own) == family(other))
}

/// The commands among `words`. If they are known to be `run`, then any name in backticks is one.
pub(crate) fn commands_in(words: &[Token<'_>], run: bool) -> Vec<Mention> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(&word) = words.get(at) {
        let mut span = at..at + 1;
        let patterns = match word {
            Token::Code(text) => CommandPattern::all_in(text).into_iter().filter(|own| own.is_command(run)).collect(),
            Token::Quote(text) => CommandPattern::all_in(text).into_iter().filter(|own| own.is_certain()).collect(),
            Token::Word(_) => Vec::from_iter(
                bare(&words[at..], || at == 0 || !found.is_empty() || words[at - 1].is("system bare raw plain all"))
                    .map(|(pattern, length)| {
                        span.end = at + length;
                        pattern
                    }),
            ),
            _ => Vec::new(),
        };
        let runs_on = !patterns.is_empty()
            && matches!(words.get(span.end), Some(next @ Token::Word(_)) if !next.is(AFTER_COMMAND));
        let partial = runs_on && matches!(word, Token::Word(_));
        found.extend(patterns.into_iter().map(|pattern| Mention { pattern, span: span.clone(), partial }));
        at = span.end;
    }
    found
}

/// The patterns of the commands among `words`, where nothing but their look tells that they are commands.
pub(crate) fn patterns_in(words: &[Token<'_>]) -> Vec<CommandPattern> {
    commands_in(words, false).into_iter().map(|mention| mention.pattern).collect()
}

/// The command that `words` begin with, where it has no backticks, and its length.
fn bare(words: &[Token<'_>], is_listed: impl FnOnce() -> bool) -> Option<(CommandPattern, usize)> {
    let first = words.first()?.text()?;
    if !is_known(first) && !first.starts_with("./") && !first.starts_with("--") && !first.ends_with(".sh") {
        return None;
    }
    let is_listed = is_listed();
    let goes_on = |pair: &[Token<'_>]| match pair[1] {
        Token::Word(word) if pair[0].is("run exec") => !pair[1].is(AFTER_COMMAND) && !word.contains(char::is_uppercase),
        Token::Word(word) if pair[0].is("just") => among(word, "test fmt lint build"),
        Token::Word(word) => among(word, SUBCOMMANDS) || word.starts_with('-'),
        _ => false,
    };
    let length = 1 + words.windows(2).take(4).take_while(|pair| goes_on(pair)).count();
    let program = if is_known(first) { first.to_ascii_lowercase() } else { first.to_owned() };
    let stands_alone = is_listed && words.get(1).is_none_or(|next| next.text().is_none() || next.is("or nor"));
    let is_plain_word = length == 1
        && among(&program, EVERYDAY)
        && !stands_alone
        && !(is_listed && words.get(1).is_some_and(|next| next.is("to for")));
    let words = [program.as_str()].into_iter().chain(words[1..length].iter().filter_map(|word| word.text()));
    CommandPattern::of(words)
        .filter(|pattern| !is_plain_word && pattern.is_command(false))
        .map(|pattern| (pattern, length))
}

impl CommandPattern {
    /// Whether it is a command beyond doubt, rather than a function, a library or an English word.
    pub(crate) fn is_certain(&self) -> bool {
        self.is_script() || (is_known(self.program()) && !(self.is_bare() && among(self.program(), EVERYDAY)))
    }

    /// Whether it is a script or a well-known program.
    pub(crate) fn is_known(&self) -> bool {
        self.is_script() || is_known(self.program())
    }

    fn is_script(&self) -> bool {
        let path = self.command().path();
        let is_program = !FileKind::is_extension(extension(path)) && !path.ends_with('/') && !path.contains('*');
        path.ends_with(".sh")
            || (is_program && (path.starts_with("./") || path.contains("bin/") || path.starts_with("script")))
    }

    fn is_command(&self, run: bool) -> bool {
        let path = self.command().path();
        let is_name = path.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
            && !path.contains([':', '=', '*'])
            && !path.ends_with('/')
            && !among(path, KEYWORDS);
        let is_file = FileKind::is_extension(extension(path));
        (self.is_options() && path.trim_start_matches('-').starts_with(char::is_alphabetic))
            || self.is_script()
            || (is_known(self.program()) && !path.contains(char::is_uppercase))
            || (is_name
                && run
                && ((!is_file && !path.starts_with("test")) || FileKind::of(self.program()) == FileKind::Source))
            || (is_name && !self.is_bare() && !path.contains('.') && !self.command().0.iter().any(|word| word == "="))
    }
}
