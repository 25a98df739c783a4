//! Written by `cargo xtask fit-corrections`. The weights are in the order of `Cue`.

pub(super) const BIAS: f32 = -2.11;
pub(super) const WEIGHTS: [f32; super::Cues::KINDS] = [
    1.24, 0.78, 1.00, 1.74, 0.93, 0.98, 1.39, 0.28, 1.31, 0.84, 0.59, 0.74, 1.40, 1.43, 1.23, 0.82, 0.96, 0.91, 0.38,
    -0.73, -0.68, -0.53, -0.55, -0.93, -0.25, -0.30, -2.03, -1.36, 1.67, 0.26, -1.49, 0.91, 0.81, -0.05, -0.03, 0.91,
    0.21,
];
