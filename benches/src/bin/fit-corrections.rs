//! Fits the weights of the hints that a turn is a correction, and cross-validates that fit by session.
//!
//! `fit-corrections LOGS LABELS WEIGHTS` reads the logs under `LOGS` and the JSON lines in `LABELS`, each with a
//! turn's `session`, `at` and `label`. Any label but `none` is a correction. It writes the Rust file `WEIGHTS`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use kasper_core::{
    Fingerprint, Timestamp,
    engines::{Note, Observer},
    session::Event,
};
use kasper_hosts::{Sources, list_paths};
use kasper_learn::noting::{Cues, Listener, THRESHOLD};
use kasper_native::Native;
use serde::Deserialize;

const FOLDS: u64 = 5;
const SHUFFLES: u64 = 10;
/// What a weight pays for moving away from zero.
const PULL: f32 = 1.0;
const ROUNDS: usize = 1500;
const STRIDE: f32 = 2.0;

#[derive(Deserialize)]
struct Label {
    session: String,
    at: Timestamp,
    label: String,
}

struct Turn {
    session: String,
    /// `None` for one that the listener passes over.
    cues: Option<Cues>,
    corrects: bool,
}

struct Model {
    bias: f32,
    weights: [f32; Cues::KINDS],
}

fn main() -> Result<()> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [logs, labels, weights] = &paths[..] else { bail!("usage: fit-corrections LOGS LABELS WEIGHTS") };
    let turns = turns(logs, labels)?;

    let model = Model::fit(&turns.iter().collect::<Vec<_>>());
    report("Fitted and scored on all turns", turns.iter().map(|turn| (turn.corrects, model.flags(turn))).collect());
    let mut unseen = Vec::new();
    for (shuffle, fold) in (0..SHUFFLES).flat_map(|shuffle| (0..FOLDS).map(move |fold| (shuffle, fold))) {
        let is_held_out = |turn: &&Turn| Fingerprint(shuffle).and(&turn.session).0 % FOLDS == fold;
        let (held_out, known): (Vec<_>, Vec<_>) = turns.iter().partition(is_held_out);
        let model = Model::fit(&known);
        unseen.extend(held_out.into_iter().map(|turn| (turn.corrects, model.flags(turn))));
    }
    report(&format!("Cross-validated, {FOLDS} folds by session, {SHUFFLES} times"), unseen);
    Ok(fs::write(weights, model.source())?)
}

fn turns(logs: &Path, labels: &Path) -> Result<Vec<Turn>> {
    let labels: Vec<Label> = fs::read_to_string(labels)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let (sources, mut cues) = (Sources { files: &Native, databases: &Native }, BTreeMap::new());
    let labelled: BTreeSet<_> = labels.iter().map(|label| &label.session).collect();
    for log in list_paths(sources, &[logs.to_owned()]).logs {
        let (mut listener, mut latest, mut own) = (Listener::default(), None, BTreeMap::new());
        let reading = log.open(sources, None)?.read(&mut |event: &Event<'_>| {
            if listener.observe(event).iter().any(|note| matches!(note, Note::Remark(_))) {
                latest = event.at;
            }
            // The agent's answer adds to them.
            own.extend(latest.zip(listener.latest_cues()));
        })?;
        if labelled.contains(&reading.info.id) {
            cues.extend(own.into_iter().map(|(at, cues)| ((reading.info.id.clone(), at), cues)));
        }
    }
    let turn = |Label { session, at, label }| Turn {
        cues: cues.get(&(session.clone(), at)).copied(),
        corrects: label != "none",
        session,
    };
    Ok(labels.into_iter().map(turn).collect())
}

impl Model {
    /// Logistic regression, by gradient descent.
    fn fit(turns: &[&Turn]) -> Self {
        let examples: Vec<_> = turns.iter().filter_map(|turn| Some((turn.cues?, f32::from(turn.corrects)))).collect();
        let (mut model, stride) = (Self { bias: 0.0, weights: [0.0; Cues::KINDS] }, STRIDE / examples.len() as f32);
        for _ in 0..ROUNDS {
            let mut slope = Self { bias: 0.0, weights: model.weights.map(|weight| PULL * weight) };
            for (cues, wanted) in &examples {
                let error = cues.probability(model.bias, &model.weights) - wanted;
                slope.bias += error;
                cues.present().for_each(|kind| slope.weights[kind] += error);
            }
            model.bias -= stride * slope.bias;
            model.weights.iter_mut().zip(slope.weights).for_each(|(weight, slope)| *weight -= stride * slope);
        }
        model
    }

    fn flags(&self, turn: &Turn) -> bool {
        turn.cues.is_some_and(|cues| cues.probability(self.bias, &self.weights) > THRESHOLD)
    }

    fn source(&self) -> String {
        let weights = self.weights.map(|weight| format!("{weight:.2}")).join(", ");
        format!(
            "//! Written by `cargo xtask fit-corrections`. The weights are in the order of `Cue`.\n\n\
             pub(super) const BIAS: f32 = {:.2};\npub(super) const WEIGHTS: [f32; super::Cues::KINDS] = [{weights}];\n",
            self.bias
        )
    }
}

/// From whether each turn is a correction, and whether it was flagged.
fn report(title: &str, turns: Vec<(bool, bool)>) {
    let count = |is: fn(&&(bool, bool)) -> bool| turns.iter().filter(is).count() as f32;
    let (hits, wanted, flagged) = (count(|turn| turn.0 && turn.1), count(|turn| turn.0), count(|turn| turn.1));
    let (f1, precision, recall) = (2.0 * hits / (wanted + flagged), hits / flagged, hits / wanted);
    println!("{title}: F1 {f1:.3}, precision {precision:.3}, recall {recall:.3}");
}
