//! The variables of the process, as a value.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;

/// Environment variables. An empty one counts as unset.
#[derive(Clone, Default, Deserialize)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    /// The value of `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<PathBuf> {
        self.get("HOME").or_else(|| self.get("USERPROFILE")).map(PathBuf::from)
    }

    /// The folder that the variable `name` holds, else `default` under the home folder.
    pub fn folder(&self, name: &str, default: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from).or_else(|| Some(self.home()?.join(default)))
    }

    /// As [`Self::folder`], but a relative path counts as unset, as the XDG specification asks.
    pub fn absolute_folder(&self, name: &str, default: &str) -> Option<PathBuf> {
        let candidates = [self.get(name).map(PathBuf::from), self.home().map(|home| home.join(default))];
        candidates.into_iter().flatten().find(|folder| folder.has_root())
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}
