//! How to run a host's own program as a model without tools. These are descriptions: nothing here runs anything.

use std::path::{Path, PathBuf};

use super::{Environment, Files, Output, Request};

/// A host's program, used as a model with the login that it already has.
#[derive(Clone, Copy, Debug)]
pub struct ModelProgram {
    /// The host, as sessions name it.
    pub host: &'static str,
    /// Its name on the `PATH`.
    pub program: &'static str,
    /// Whose models it serves unless it is configured otherwise, or `None` if it serves anyone's.
    pub provider: Option<&'static str>,
    /// What a person runs to log in.
    pub login: &'static str,
    /// The next run that tells how this installation must be called, given what the earlier ones printed.
    ///
    /// These runs ask no model, and are made once, before the first call.
    pub probe: fn(&ModelCall<'_>) -> Option<Invocation>,
    /// How to make a call, or why this installation cannot.
    pub invoke: fn(&ModelCall<'_>) -> Result<Invocation, String>,
    /// The model's text in what the program printed, or the failure that it reported there, which is empty if none.
    pub reply: fn(&Output) -> Result<String, String>,
}

/// A host has one program.
impl PartialEq for ModelProgram {
    fn eq(&self, other: &Self) -> bool {
        self.host == other.host
    }
}

/// Which model a program is to use, in its host's own terms. What is `None` is left to the host's settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelChoice {
    /// Who serves the model.
    pub provider: Option<String>,
    /// The model.
    pub model: Option<String>,
    /// The user named this program as the judge, so it may run even where their rules cannot be kept from it.
    pub opted_in: bool,
}

/// All that an [`Invocation`] depends on.
#[derive(Clone, Copy)]
pub struct ModelCall<'a> {
    /// What to ask.
    pub request: &'a Request,
    /// Whom to ask.
    pub choice: &'a ModelChoice,
    /// The empty, private folder that the program will run in. It is deleted afterwards.
    pub folder: &'a Path,
    /// What each [`ModelProgram::probe`] printed.
    pub probed: &'a [String],
    /// The variables that the program will inherit.
    pub environment: &'a Environment,
    /// Where to look for the host's own settings.
    pub files: &'a dyn Files,
}

impl ModelCall<'_> {
    /// The full path of `name` within the folder.
    pub fn path(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }
}

/// One run of a program.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables to set, beside the inherited ones.
    pub env: Vec<(String, String)>,
    /// Files to write first: a path within the folder, and the content.
    pub files: Vec<(&'static str, String)>,
    /// Links to make next: a path within the folder, and the user's file or folder that it leads to.
    ///
    /// One is left out if its path is taken or its target is missing.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// All that it reads on standard input.
    pub stdin: String,
}

impl Invocation {
    /// A run with only these arguments.
    pub fn of(args: &[&str]) -> Self {
        Self { args: args.iter().map(|&arg| arg.to_owned()).collect(), ..Self::default() }
    }

    /// The same run with these variables too.
    #[must_use]
    pub fn with_env(mut self, env: &[(&str, &str)]) -> Self {
        self.env.extend(env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        self
    }
}
