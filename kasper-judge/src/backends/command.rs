//! A program as the model.

use std::{
    borrow::Cow,
    fs, io, mem,
    path::Path,
    sync::{Arc, LazyLock, OnceLock, RwLock},
    thread,
    time::Duration,
};

use async_trait::async_trait;
use kasper_core::ports::{
    Command, Environment, Files, Invocation, Model, ModelCall, ModelChoice, ModelError, ModelProgram, Output, Process,
    Request,
};
use regex::bytes::{Regex, RegexBuilder};
use tempfile::TempDir;

use super::one_line;
use crate::text;

/// The variable that is `1` in every program that runs as a judge. Kasper's hooks do nothing when they see it.
pub const RECURSION_GUARD: &str = "KASPER_JUDGE";

/// Each call holds this for as long as its folder exists.
static CALLS: RwLock<()> = RwLock::new(());

/// What programs say when their login or key is missing or no good.
static NO_LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    wording(&[
        r"\b40[13]\b",
        r"unauthori[sz]ed",
        r"authenticat",
        r"auth method",
        r"credential",
        r"missing environment variable",
        r"api[ _-]?key",
        r"\blog(?:ged)? ?in\b",
        r"\bsign in\b",
    ])
});

/// What they say when the account has run out, or the model is not to be had.
static NO_SERVICE: LazyLock<Regex> = LazyLock::new(|| {
    wording(&[
        r"\b40[24]\b",
        r"usage limit",
        r"hit your.{0,20}limit",
        r"credit balance",
        r"insufficient.quota",
        r"model.{0,60}(?:not.?found|not exist|unavailable)",
    ])
});

/// What they say of a fault that may pass.
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    wording(&[
        r"\b(?:429|50[0234]|529)\b",
        r"rate.?limit",
        r"too many requests",
        r"overloaded",
        r"high demand",
        r"temporar",
        r"try again",
        r"disconnected",
    ])
});

fn wording(alternatives: &[&str]) -> Regex {
    RegexBuilder::new(&alternatives.join("|"))
        .unicode(false)
        .case_insensitive(true)
        .build()
        .expect("the pattern is constant")
}

/// Asks by running a program, each time in a new, empty and private folder.
pub struct CommandModel {
    process: Arc<dyn Process>,
    program: String,
    protocol: Protocol,
    timeout: Duration,
}

/// How the program is talked to.
enum Protocol {
    Plain { args: Vec<String> },
    Host(Host),
}

struct Host {
    program: ModelProgram,
    choice: ModelChoice,
    files: Arc<dyn Files>,
    environment: Environment,
    probed: OnceLock<Vec<String>>,
}

impl Host {
    fn call<'a>(&'a self, request: &'a Request, folder: &'a Path, probed: &'a [String]) -> ModelCall<'a> {
        ModelCall { request, choice: &self.choice, folder, probed, environment: &self.environment, files: &*self.files }
    }
}

impl CommandModel {
    /// Any program. It reads the instructions and then the material on standard input, and prints its reply.
    pub fn plain(process: Arc<dyn Process>, argv: Vec<String>, timeout: Duration) -> Self {
        let mut argv = argv.into_iter();
        let program = argv.next().unwrap_or_default();
        Self { process, program, protocol: Protocol::Plain { args: argv.collect() }, timeout }
    }

    /// A coding agent's own program, with the login that it already has. `environment` is the one it will inherit.
    pub fn host(
        machine: Arc<impl Process + Files + 'static>,
        environment: Environment,
        program: ModelProgram,
        choice: ModelChoice,
        timeout: Duration,
    ) -> Self {
        let host = Host { program, choice, files: machine.clone(), environment, probed: OnceLock::new() };
        Self { process: machine, program: program.program.to_owned(), protocol: Protocol::Host(host), timeout }
    }

    /// Waits until the calls under way have deleted their folders. Later calls never start: the process is to end.
    pub fn finish_all() {
        mem::forget(CALLS.write());
    }

    fn ask(&self, request: &Request) -> Result<String, ModelError> {
        let _under_way = CALLS.read();
        let folder = private_folder().map_err(no_folder)?;
        let folder = folder.path();
        match &self.protocol {
            Protocol::Plain { args } => {
                let stdin = request.text();
                let output = self.run(Invocation { args: args.clone(), stdin, ..Invocation::default() }, folder)?;
                Ok(self.succeeded(output)?.stdout)
            }
            Protocol::Host(host) => {
                let request = Request { prompt: text::escape_mentions(&request.prompt), ..request.clone() };
                let invocation = (host.program.invoke)(&host.call(&request, folder, self.probe(host, &request)?));
                let invocation = invocation.map_err(|why| ModelError::Unavailable(one_line(&why)))?;
                let output = self.run(invocation, folder)?;
                match (host.program.reply)(&output) {
                    Ok(reply) => self.succeeded(output).map(|_| reply),
                    Err(message) => Err(self.failure(&output, &message)),
                }
            }
        }
    }

    fn probe<'a>(&self, host: &'a Host, request: &Request) -> Result<&'a [String], ModelError> {
        if let Some(known) = host.probed.get() {
            return Ok(known);
        }
        let mut probed = Vec::new();
        loop {
            let folder = private_folder().map_err(no_folder)?;
            let Some(probe) = (host.program.probe)(&host.call(request, folder.path(), &probed)) else {
                return Ok(host.probed.get_or_init(|| probed));
            };
            let output = self.run(probe, folder.path())?;
            probed.push(self.succeeded(output).map_err(|error| ModelError::Unavailable(error.to_string()))?.stdout);
        }
    }

    fn run(&self, invocation: Invocation, folder: &Path) -> Result<Output, ModelError> {
        furnish(folder, &invocation).map_err(no_folder)?;
        let Invocation { args, mut env, stdin, .. } = invocation;
        // Some programs believe `PWD` rather than ask where they are.
        env.extend([(RECURSION_GUARD.into(), "1".into()), ("PWD".into(), folder.display().to_string())]);
        let (program, cwd) = (self.program.clone(), folder.to_owned());
        let command = Command { program, args, env, cwd, stdin, timeout: self.timeout };
        self.process.run(&command).map_err(|error| {
            let name = self.program_name();
            match error.kind() {
                io::ErrorKind::TimedOut => ModelError::Timeout(self.timeout),
                io::ErrorKind::NotFound => ModelError::Unavailable(format!(
                    "no program `{name}` was found; install it, or name another judge in `judge.command` or `judge.url`"
                )),
                _ => ModelError::Unavailable(format!("`{name}` could not be run: {error}")),
            }
        })
    }

    fn succeeded(&self, output: Output) -> Result<Output, ModelError> {
        if output.code == Some(0) { Ok(output) } else { Err(self.failure(&output, "")) }
    }

    /// The error for a run that failed with `reported`, or else with whatever it printed.
    fn failure(&self, output: &Output, reported: &str) -> ModelError {
        let said = [reported, &output.stderr, &output.stdout].into_iter().map(one_line).find(|said| !said.is_empty());
        let said = said.unwrap_or_else(|| "it printed nothing".into());
        let name = self.program_name();
        let cause = match output.code {
            Some(0) => format!("`{name}` gave no reply: {said}"),
            Some(code) => format!("`{name}` failed with exit code {code}: {said}"),
            None => format!("`{name}` was killed: {said}"),
        };
        let says = |wording: &Regex| wording.is_match(said.as_bytes());
        if says(&NO_SERVICE) || matches!(output.code, Some(126 | 127)) {
            ModelError::Unavailable(format!("{cause}; see to that, or choose another `model` or judge"))
        } else if says(&NO_LOGIN) {
            ModelError::Unavailable(match &self.protocol {
                Protocol::Host(host) => format!("{cause}; run `{}` to log in", host.program.login),
                Protocol::Plain { .. } => format!("{cause}; check the login or key that `judge.command` uses"),
            })
        } else if says(&PASSING) {
            ModelError::Busy { cause, retry_after: None }
        } else {
            ModelError::Refused(cause)
        }
    }

    /// The program without its folder or its arguments, which may hold a key.
    fn program_name(&self) -> String {
        one_line(&Path::new(&self.program).file_name().map_or(Cow::Borrowed(""), |name| name.to_string_lossy()))
    }
}

#[async_trait]
impl Model for CommandModel {
    fn name(&self) -> String {
        match &self.protocol {
            Protocol::Host(Host { choice: ModelChoice { model: Some(model), .. }, .. }) => {
                format!("{} via {}", one_line(model), self.program_name())
            }
            _ => self.program_name(),
        }
    }

    async fn complete(&self, request: &Request) -> Result<String, ModelError> {
        self.ask(request)
    }

    async fn wait(&self, delay: Duration) {
        thread::sleep(delay);
    }
}

fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("kasper-judge-").tempdir()
}

/// Files come first, so that none is written through a link.
fn furnish(folder: &Path, invocation: &Invocation) -> io::Result<()> {
    let place = |name: &Path| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map(|()| path)
    };
    for (name, content) in &invocation.files {
        fs::write(place(name.as_ref())?, content)?;
    }
    for (name, target) in &invocation.links {
        let path = place(name)?;
        if target.exists() && !path.exists() {
            link(&std::path::absolute(target)?, &path)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Links need a privilege here, so a file is copied and a folder left out.
#[cfg(not(unix))]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    if target.is_file() { fs::copy(target, path).map(drop) } else { Ok(()) }
}

fn no_folder(error: io::Error) -> ModelError {
    ModelError::Unavailable(format!("the judge's temporary folder could not be written: {error}"))
}
