//! The files that settings are read from, and their precedence.

use std::path::PathBuf;

use kasper_core::{
    engines::Level,
    ports::{Environment, Files},
};
use serde_json::json;

use super::{
    CheckConfig, Config, Place,
    layer::{self, Layer},
    trust, wingman,
};
use crate::{Error, project::Project};

/// The settings in force, and a notice for each of the project's that was ignored.
pub(crate) fn load(
    files: &dyn Files,
    environment: &Environment,
    project: &Project,
) -> Result<(Config, Vec<String>), Error> {
    let mut user = match environment.absolute_folder("XDG_CONFIG_HOME", ".config") {
        Some(base) => merge(files, base.join("opencode"), base.join("opencode"), base.join("kasper"))?,
        None => Layer::default(),
    };
    let mut notices = Vec::new();
    for (key, value) in wingman::settings(environment, &mut notices) {
        user.settings.entry(key.into()).or_insert((value, Place::default()));
    }
    let mut wished = merge(files, project.root.clone(), project.root.join(".opencode"), project.root.clone())?;
    let project_model = wished.settings.remove("model").and_then(|(model, _)| Some(model.as_str()?.to_owned()));

    let stays_inside = |state_dir: &str| project.resolve_state_dir(files, environment, state_dir).1;
    let mut settings = user.settings.clone();
    for (key, (value, place)) in wished.settings {
        match trust::objection(&key, &value, &user, stays_inside) {
            Some(objection) => notices.push(ignored(&place, &key, objection)),
            None => drop(settings.insert(key, (value, place))),
        }
    }

    for entry in wished.checks.iter_mut().filter(|entry| entry.level == Some(Level::Block)) {
        entry.level = None;
        if !user.checks.iter().any(|own| trust::answers(own, entry)) {
            notices.push(ignored(&entry.place, "block", "block your agent"));
        }
    }
    let own_checks = user.checks.into_iter().map(|entry| CheckConfig { own: true, ..entry });
    let checks = wished.checks.into_iter().chain(own_checks).collect();

    let disabled_at = settings.get("enabled").filter(|(value, _)| *value == false).map(|(_, place)| place.clone());
    let mut merged = json!({});
    for (key, (value, _)) in settings {
        *key.split('.').fold(&mut merged, |outer, inner| &mut outer[inner]) = value;
    }
    let config: Config = serde_json::from_value(merged).map_err(|error| Error::Usage(error.to_string()))?;
    let auto_update_chosen = user.settings.contains_key("auto_update");
    Ok((Config { checks, disabled_at, auto_update_chosen, project_model, ..config }, notices))
}

fn ignored(place: &Place, setting: &str, objection: &str) -> String {
    format!(
        "{place}: `{setting}` is ignored, since a project cannot {objection}. Set it in your own ~/.config/kasper/kasper.jsonc."
    )
}

/// One owner's settings. Later wins: the key in opencode's config, Kasper's file in opencode's folder, Kasper's own.
fn merge(
    files: &dyn Files,
    opencode_config: PathBuf,
    opencode_folder: PathBuf,
    own_folder: PathBuf,
) -> Result<Layer, Error> {
    let mut merged = Layer::default();
    for (folder, name, within) in
        [(opencode_config, "opencode", Some("kasper")), (opencode_folder, "kasper", None), (own_folder, "kasper", None)]
    {
        for extension in ["json", "jsonc"] {
            let Layer { settings, checks } = layer::read(files, &folder.join(format!("{name}.{extension}")), within)?;
            merged.settings.extend(settings);
            merged.checks.extend(checks);
        }
    }
    Ok(merged)
}
