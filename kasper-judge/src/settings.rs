//! What a user can choose.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much of a session the judge sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// One short call. Of tool output, only that of failures.
    Minimal,
    /// Excerpts of edits and output. One call, and up to three for a very long session.
    #[default]
    Standard,
    /// Longer excerpts, and what the host inserted. A long session is split into up to three calls sooner.
    Thorough,
}

/// The wire format of an HTTP endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Chat completions, which Ollama, llama.cpp and most gateways also speak.
    OpenAi,
    /// Anthropic's messages.
    Anthropic,
}

/// How sessions are judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How much the judge sees.
    pub detail: Detail,
    /// The most characters in the system text and prompt of any one call, retries included.
    pub max_input_chars: usize,
    /// How often a call is made again after a reply that is no verdict, or a fault that may pass.
    pub retries: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { detail: Detail::default(), max_input_chars: 30_000, retries: 2 }
    }
}

impl Settings {
    /// The range of [`Settings::max_input_chars`].
    pub const INPUT_CHARS: RangeInclusive<usize> = 1_000..=50_000;
    /// The range of [`Settings::retries`].
    pub const RETRIES: RangeInclusive<u32> = 0..=10;

    pub(crate) fn clamped(self) -> Self {
        Self {
            max_input_chars: self.max_input_chars.clamp(*Self::INPUT_CHARS.start(), *Self::INPUT_CHARS.end()),
            retries: self.retries.min(*Self::RETRIES.end()),
            ..self
        }
    }
}

/// What a level of detail allows, in characters. A text is shortened further when the session does not fit.
#[derive(Debug)]
pub(crate) struct Allowance {
    pub request: usize,
    /// What the agent says when it hands a turn back.
    pub reply: usize,
    /// What it says between calls.
    pub remark: usize,
    /// A call's command, path or arguments.
    pub subject: usize,
    /// The new text of one change. The old text gets a third of it.
    pub change: usize,
    /// The output of a call that did something.
    pub output: usize,
    /// The output of a call that only looked.
    pub lookup: usize,
    pub failure: usize,
    /// Text that the host inserted, other than a slash command's expansion.
    pub notice: usize,
    /// All rules files together.
    pub rules: usize,
    /// One whole call to the model.
    pub input: usize,
    /// A further call is made for each time that the outline of a session exceeds this.
    pub outline: usize,
}

impl Detail {
    pub(crate) fn allowance(self) -> &'static Allowance {
        match self {
            Self::Minimal => &Allowance {
                request: 800,
                reply: 800,
                remark: 120,
                subject: 160,
                change: 120,
                output: 0,
                lookup: 0,
                failure: 240,
                notice: 0,
                rules: 2_000,
                input: 12_000,
                outline: usize::MAX,
            },
            Self::Standard => &Allowance {
                request: 3_000,
                reply: 2_400,
                remark: 400,
                subject: 480,
                change: 800,
                output: 500,
                lookup: 120,
                failure: 800,
                notice: 0,
                rules: 12_000,
                input: usize::MAX,
                outline: 32_000,
            },
            Self::Thorough => &Allowance {
                request: 6_000,
                reply: 5_000,
                remark: 1_000,
                subject: 1_200,
                change: 2_000,
                output: 2_000,
                lookup: 600,
                failure: 2_000,
                notice: 600,
                rules: 24_000,
                input: usize::MAX,
                outline: 16_000,
            },
        }
    }
}
