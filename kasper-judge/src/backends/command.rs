//! A program as the model.

use std::{
    borrow::Cow,
    fs, io,
    path::Path,
    sync::{Arc, LazyLock, OnceLock},
    thread,
    time::Duration,
};

use async_trait::async_trait;
use kasper_core::ports::{
    Command, Invocation, Model, ModelCall, ModelChoice, ModelError, ModelProgram, Output, Process, Request,
};
use regex::bytes::{Regex, RegexBuilder};
use tempfile::TempDir;

use super::one_line;
use crate::text;

/// The variable that is `1` in every program that runs as a judge. Kasper's hooks do nothing when they see it.
pub const RECURSION_GUARD: &str = "KASPER_JUDGE";

/// The most time that is spent on deleting the session that a call left behind.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(20);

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
    Host { host: ModelProgram, choice: ModelChoice, probed: OnceLock<Vec<String>> },
}

impl CommandModel {
    /// Any program. It reads the instructions and then the material on standard input, and prints its reply.
    pub fn plain(process: Arc<dyn Process>, argv: Vec<String>, timeout: Duration) -> Self {
        let mut argv = argv.into_iter();
        let program = argv.next().unwrap_or_default();
        Self { process, program, protocol: Protocol::Plain { args: argv.collect() }, timeout }
    }

    /// A coding agent's own program, with the login that it already has.
    pub fn host(process: Arc<dyn Process>, program: ModelProgram, choice: ModelChoice, timeout: Duration) -> Self {
        let protocol = Protocol::Host { host: program, choice, probed: OnceLock::new() };
        Self { process, program: program.program.to_owned(), protocol, timeout }
    }

    fn ask(&self, request: &Request) -> Result<String, ModelError> {
        let folder = private_folder().map_err(no_folder)?;
        let folder = folder.path();
        match &self.protocol {
            Protocol::Plain { args } => {
                let stdin = format!("{}{}", request.system, request.prompt);
                let output = self.run(Invocation { args: args.clone(), stdin, ..Invocation::default() }, folder)?;
                Ok(self.succeeded(output)?.stdout)
            }
            Protocol::Host { host, choice, probed } => {
                let probed = self.probe(host, probed, folder)?;
                let request = Request { prompt: text::escape_mentions(&request.prompt), ..request.clone() };
                let invocation = (host.invoke)(&ModelCall { request: &request, choice, folder, probed });
                let invocation = invocation.map_err(|why| ModelError::Unavailable(one_line(&why)))?;
                let output = self.run(invocation, folder)?;
                match (host.reply)(&output) {
                    Ok(reply) => self.succeeded(output).map(|_| reply),
                    Err(message) => Err(self.failure(&output, &message)),
                }
            }
        }
    }

    fn probe<'a>(
        &self,
        host: &ModelProgram,
        known: &'a OnceLock<Vec<String>>,
        folder: &Path,
    ) -> Result<&'a [String], ModelError> {
        if let Some(known) = known.get() {
            return Ok(known);
        }
        let mut probed = Vec::new();
        while let Some(probe) = (host.probe)(&probed) {
            let output = self.run(probe, folder)?;
            probed.push(self.succeeded(output).map_err(|error| ModelError::Unavailable(error.to_string()))?.stdout);
        }
        Ok(known.get_or_init(|| probed))
    }

    fn run(&self, invocation: Invocation, folder: &Path) -> Result<Output, ModelError> {
        let Invocation { args, mut env, files, stdin, cleanup } = invocation;
        for (name, content) in files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(path, content))
                .map_err(no_folder)?;
        }
        // Some programs believe `PWD` rather than ask where they are.
        env.extend([(RECURSION_GUARD.into(), "1".into()), ("PWD".into(), folder.display().to_string())]);
        let (program, cwd) = (self.program.clone(), folder.to_owned());
        let command = Command { program, args, env, cwd, stdin, timeout: self.timeout };
        let output = self.process.run(&command);
        if let Some(args) = cleanup {
            // A session that stays behind is marked as Kasper's own and does no harm, so the reply still counts.
            let timeout = self.timeout.min(CLEANUP_TIMEOUT);
            let _ = self.process.run(&Command { args, stdin: String::new(), timeout, ..command });
        }
        output.map_err(|error| {
            let name = self.program_name();
            match error.kind() {
                io::ErrorKind::TimedOut => ModelError::Timeout(self.timeout),
                io::ErrorKind::NotFound => ModelError::Unavailable(format!(
                    "no program `{name}` was found; install it, or name another judge in `judge.command` or `judge.url`"
                )),
                io::ErrorKind::ArgumentListTooLong => {
                    ModelError::Refused(format!("`{name}` cannot take so long a prompt; lower `max_score_input_chars`"))
                }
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
                Protocol::Host { host, .. } => format!("{cause}; run `{}` to log in", host.login),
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
            Protocol::Host { choice: ModelChoice { model: Some(model), .. }, .. } => {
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

fn no_folder(error: io::Error) -> ModelError {
    ModelError::Unavailable(format!("the judge's temporary folder could not be written: {error}"))
}
