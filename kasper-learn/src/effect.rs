//! Whether a rate has changed, in a way that holds however often one looks.

use kasper_core::engines::{Conclusion, Effect, Rate};

/// The chance of a wrong conclusion, either way, over all looks together.
const RISK: f64 = 0.05;
/// The normal quantile of a tenth of that risk. The past is looked at once, but a lesson is picked among several for
/// having the worst one.
const PICKED_PAST: f64 = 2.807;
/// Tunes the interval to be tightest at some ten times this many sessions.
const SCALE: f64 = 10.0;

pub(crate) fn effect(before: Rate, triggers: Rate, after: Rate) -> Effect {
    let interval = change(before, after);
    // Leaving out the triggers flatters the past, which must not make a lesson look harmful.
    let whole_past = Rate { events: before.events + triggers.events, chances: before.chances + triggers.chances };
    let conclusion = match (interval, change(whole_past, after)) {
        (Some([_, most]), _) if most < 0.0 => Conclusion::Helps,
        (Some(_), Some([least, _])) if least > 0.0 => Conclusion::Worse,
        _ => Conclusion::TooEarly,
    };
    Effect { before, after, interval, conclusion }
}

/// Newcombe's interval for the difference of two rates. The past is fixed, and the later sample keeps growing.
fn change(before: Rate, after: Rate) -> Option<[f64; 2]> {
    let [old_low, old, old_high] = wilson(before, PICKED_PAST)?;
    let [new_low, new, new_high] = wilson(after, any_look(after.chances.into()))?;
    Some([new - old - (new - new_low).hypot(old_high - old), new - old + (new_high - new).hypot(old - old_low)])
}

/// The number of standard errors that a running mean stays within at all sizes: Robbins' normal mixture bound.
fn any_look(size: f64) -> f64 {
    ((1.0 + SCALE / size) * ((1.0 + size / SCALE) / RISK.powi(2)).ln()).sqrt()
}

/// The rate between the ends of its Wilson interval of `width` standard errors.
fn wilson(rate: Rate, width: f64) -> Option<[f64; 3]> {
    let size = f64::from(rate.chances);
    let (share, pull) = (f64::from(rate.events) / size, width.powi(2) / size);
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt() / (1.0 + pull);
    (rate.chances > 0).then_some([centre - reach, share, centre + reach])
}
