//! Fits the loop signals' weights to runs with known outcomes, and cross-validates that fit by task.
//!
//! `fit-loops FOLDER` reads `labels.tsv` there, with the columns `id`, `source`, `task`, `steps` and `resolved`, and each
//! run from `ID.json`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use kasper_core::{Fingerprint, session::Event};
use kasper_detect::{Key, Observer, Settings, Sign, Watcher};
use kasper_hosts::{Sources, list_paths};
use kasper_native::Native;
use serde::Deserialize;

const FOLDS: u64 = 5;
const SHUFFLES: u64 = 10;
/// What one false alarm costs, in failed runs caught.
const ALARM_COST: f32 = 8.0;
/// Every weight starts here, and pays for moving away.
const PRIOR: f32 = 0.5;
const PULL: f32 = 1.0;
/// Also the least weight, so that a signal counts even if these runs seldom show it.
const STRIDE: f32 = 0.25;

type Weights = BTreeMap<&'static str, f32>;

#[derive(Deserialize)]
struct Label {
    id: String,
    source: String,
    task: String,
    steps: u32,
    resolved: u8,
}

struct Run {
    label: Label,
    /// Each step at which the detector could have spoken, with what the signals said.
    steps: Vec<(u32, Vec<Sign>)>,
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("usage: fit-loops FOLDER")?);
    let mut labels = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(folder.join("labels.tsv"))?;
    let runs = labels.deserialize().map(|label| Run::read(&folder, label?)).collect::<Result<Vec<_>>>()?;

    let weights = fit(&runs.iter().collect::<Vec<_>>());
    println!("Weights: {weights:?}\n\nFitted and scored on all runs");
    report(&runs.iter().map(|run| (run, run.first_nudge(&weights))).collect::<Vec<_>>());

    let mut unseen = Vec::new();
    for (shuffle, fold) in (0..SHUFFLES).flat_map(|shuffle| (0..FOLDS).map(move |fold| (shuffle, fold))) {
        let is_held_out = |run: &&Run| Fingerprint(shuffle).and(&run.label.task).0 % FOLDS == fold;
        let (held_out, known): (Vec<_>, Vec<_>) = runs.iter().partition(is_held_out);
        let weights = fit(&known);
        unseen.extend(held_out.into_iter().map(|run| (run, run.first_nudge(&weights))));
    }
    println!("\nCross-validated: {FOLDS} folds by task, {SHUFFLES} times");
    report(&unseen);
    Ok(())
}

impl Run {
    fn read(folder: &Path, label: Label) -> Result<Self> {
        let (sources, path) =
            (Sources { files: &Native, databases: &Native }, folder.join(format!("{}.json", label.id)));
        let log = list_paths(sources, &[path]).logs.pop().with_context(|| format!("no run {}", label.id))?;
        let (mut watcher, mut steps) = (Watcher::new(Settings::default(), Key([0; 16])), Vec::new());
        log.open(sources, None)?.read(&mut |event: &Event<'_>| {
            watcher.observe(event);
            steps.push((event.step, watcher.signs().collect::<Vec<_>>()));
        })?;
        steps.retain(|(_, signs)| !signs.is_empty());
        Ok(Self { label, steps })
    }

    /// Each step, with its score less the threshold.
    fn margins(&self, weights: &Weights) -> impl Iterator<Item = (u32, f32)> {
        let points = |sign: &Sign| sign.points_at(weights.get(sign.kind).copied().unwrap_or(PRIOR));
        let threshold = Settings::default().threshold as f32;
        self.steps.iter().map(move |(step, signs)| (*step, signs.iter().map(points).sum::<f32>() - threshold))
    }

    fn first_nudge(&self, weights: &Weights) -> Option<u32> {
        self.margins(weights).find(|(_, margin)| *margin >= 0.0).map(|(step, _)| step)
    }

    /// What the weights are worth on this run. A near miss counts in part, so that they do not fit single runs.
    fn worth(&self, weights: &Weights) -> f32 {
        let (mut nudged, mut saved) = (0.0, 0.0);
        for (step, margin) in self.margins(weights) {
            let gain = (1.0 / (1.0 + (-margin).exp()) - nudged).max(0.0);
            nudged += gain;
            saved += gain * self.label.steps.saturating_sub(step) as f32 / self.label.steps as f32;
        }
        if self.label.resolved == 1 { -ALARM_COST * nudged } else { nudged + saved }
    }
}

/// Moves one weight at a time, for as long as that helps.
fn fit(runs: &[&Run]) -> Weights {
    let signs = runs.iter().flat_map(|run| &run.steps).flat_map(|(_, signs)| signs);
    let kinds: BTreeSet<_> = signs.map(|sign| sign.kind).collect();
    let worth = |weights: &Weights| {
        let strain: f32 = weights.values().map(|weight| PULL * (weight - PRIOR).powi(2)).sum();
        runs.iter().map(|run| run.worth(weights)).sum::<f32>() - strain
    };
    let mut best: Weights = kinds.iter().map(|&kind| (kind, PRIOR)).collect();
    loop {
        let (before, mut best_worth) = (best.clone(), worth(&best));
        for (kind, stride) in kinds.iter().flat_map(|kind| [(kind, STRIDE), (kind, -STRIDE)]) {
            let mut tried = best.clone();
            tried.insert(kind, (best[kind] + stride).max(STRIDE));
            let tried_worth = worth(&tried);
            if tried_worth > best_worth {
                (best, best_worth) = (tried, tried_worth);
            }
        }
        if best == before {
            return best;
        }
    }
}

fn report(nudged: &[(&Run, Option<u32>)]) {
    let sources: BTreeSet<_> = nudged.iter().map(|(run, _)| Some(&run.label.source)).collect();
    println!("{:20} {:>12} {:>8} {:>8}", "", "false alarms", "caught", "savable");
    for source in [None].into_iter().chain(sources) {
        let chosen = nudged.iter().filter(|(run, _)| source.is_none_or(|source| *source == run.label.source));
        let (good, bad): (Vec<_>, Vec<_>) =
            chosen.map(|(run, step)| (&run.label, *step)).partition(|(label, _)| label.resolved == 1);
        let share = |runs: &[(&Label, Option<u32>)]| {
            100.0 * runs.iter().filter(|(_, step)| step.is_some()).count() as f32 / runs.len() as f32
        };
        let saved: u32 = bad.iter().filter_map(|(label, step)| label.steps.checked_sub((*step)?)).sum();
        let savable = 100.0 * saved as f32 / bad.iter().map(|(label, _)| label.steps).sum::<u32>() as f32;
        println!(
            "{:20} {:>11.2}% {:>7.1}% {savable:>7.1}%",
            source.map_or("all", String::as_str),
            share(&good),
            share(&bad)
        );
    }
}
