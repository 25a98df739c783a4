//! When to speak, how often, and how much to remember.

use kasper_core::engines::NudgeMode;
use serde::{Deserialize, Serialize};

/// The detector's options, under Agent Wingman's names. A number outside its range acts as the nearest one inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// Whether to look for loops.
    pub enabled: bool,
    /// Who gets a nudge.
    pub mode: NudgeMode,
    /// When false, the mode `inject` acts as `notify`.
    pub experimental_inject: bool,
    /// The points that make a loop.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 100)))]
    pub threshold: u32,
    /// How many results and replies a session has before anything in it is a loop.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 100)))]
    pub min_relevant_actions: u32,
    /// How many sessions one process follows. The least recently active is dropped.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 1024)))]
    pub max_sessions: usize,
    /// How many of a session's latest calls are remembered.
    #[cfg_attr(feature = "schema", schemars(range(min = 16, max = 2048)))]
    pub max_observations: usize,
    /// How many of a session's loops are remembered, with the nudges that each has had.
    #[cfg_attr(feature = "schema", schemars(range(min = 8, max = 1024)))]
    pub max_episodes_per_session: usize,
    /// The least time between two nudges about one loop.
    #[cfg_attr(feature = "schema", schemars(range(min = 0, max = 86_400_000)))]
    pub cooldown_ms: u64,
    /// The most nudges about one loop.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 20)))]
    pub max_interventions_per_episode: u32,
    /// The most nudges that a session gets within `interventionWindowMs`.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 100)))]
    pub max_interventions_per_window: usize,
    /// The period of that limit.
    #[cfg_attr(feature = "schema", schemars(range(min = 1000, max = 86_400_000)))]
    pub intervention_window_ms: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            mode: NudgeMode::Inject,
            experimental_inject: true,
            threshold: 8,
            min_relevant_actions: 8,
            max_sessions: 64,
            max_observations: 128,
            max_episodes_per_session: 64,
            cooldown_ms: 300_000,
            max_interventions_per_episode: 2,
            max_interventions_per_window: 2,
            intervention_window_ms: 1_800_000,
        }
    }
}

impl Settings {
    /// The settings as they act: each number in its range, and the mode that results.
    pub(crate) fn effective(self) -> Self {
        const DAY_MS: u64 = 86_400_000;
        Self {
            mode: match self.mode {
                NudgeMode::Inject if !self.experimental_inject => NudgeMode::Notify,
                mode => mode,
            },
            threshold: self.threshold.clamp(1, 100),
            min_relevant_actions: self.min_relevant_actions.clamp(1, 100),
            max_sessions: self.max_sessions.clamp(1, 1024),
            max_observations: self.max_observations.clamp(16, 2048),
            max_episodes_per_session: self.max_episodes_per_session.clamp(8, 1024),
            cooldown_ms: self.cooldown_ms.min(DAY_MS),
            max_interventions_per_episode: self.max_interventions_per_episode.clamp(1, 20),
            max_interventions_per_window: self.max_interventions_per_window.clamp(1, 100),
            intervention_window_ms: self.intervention_window_ms.clamp(1000, DAY_MS),
            ..self
        }
    }
}
