//! What `audit` says of loops: each episode, and what it cost.

use kasper_core::engines::{Episode, Extent};
use serde::{Deserialize, Serialize};

use super::{Audit, SHOWN};
use crate::{
    Page,
    page::{FAINT, FAIR, PLAIN},
    words::{clip, count, short},
};

/// An episode, and the call at which it became plain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EpisodeReport {
    /// The detector's finding.
    #[serde(flatten)]
    pub episode: Episode,
    /// The call, in one line.
    pub call: Option<String>,
}

impl Audit {
    pub(super) fn write_loops(&self, page: &mut Page) {
        let mut episodes = self.latest(|session| &session.episodes, |report| report.episode.at);
        page.heading(&format!("Loops: {}", episodes.len()));
        if episodes.len() > 1 {
            let extents: Vec<_> = episodes.iter().map(|(_, report)| report.episode.extent).collect();
            page.line(2, PLAIN, &format!("{} in all. The longest come first.", cost(&extents)));
        }
        episodes.sort_by_key(|(_, report)| std::cmp::Reverse(report.episode.extent.calls));
        for (session, EpisodeReport { episode, call }) in episodes.iter().take(SHOWN) {
            let Extent { first_step, last_step, .. } = episode.extent;
            let day = episode.at.map(|at| format!("{}, ", at.date())).unwrap_or_default();
            page.line(2, FAIR, &format!("{}: {}", episode.kind.replace('_', " "), cost(&[episode.extent])));
            page.line(
                4,
                FAINT,
                &format!("{day}session {}, steps {first_step} to {last_step}", short(&session.info.id)),
            );
            let call = call.as_deref().map(|call| format!("{} → ", clip(call, 100))).unwrap_or_default();
            let quote = if episode.quote.is_empty() { "(no output)".into() } else { clip(&episode.quote, 120) };
            page.line(4, FAINT, &format!("step {}: {call}{quote}", episode.step));
        }
        page.more(episodes.len(), SHOWN);
    }
}

/// The calls of `extents` together, with their time and tokens as far as the logs tell.
fn cost(extents: &[Extent]) -> String {
    let sum = |amount: fn(&Extent) -> Option<u64>| {
        let total = extents.iter().filter_map(amount).reduce(u64::saturating_add)?;
        Some((if extents.iter().all(|extent| amount(extent).is_some()) { "" } else { "at least " }, total))
    };
    let calls = count(extents.iter().map(|extent| u64::from(extent.calls)).sum::<u64>(), "call");
    let time = sum(|extent| extent.duration_ms).map(|(bound, millis)| format!(", {bound}{}", duration(millis)));
    let tokens =
        sum(|extent| Some(extent.tokens?.total())).map(|(bound, total)| format!(", {bound}{} tokens", amount(total)));
    [calls, time.unwrap_or_default(), tokens.unwrap_or_default()].concat()
}

fn duration(millis: u64) -> String {
    match millis.div_ceil(1000) {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{:.1} h", seconds as f64 / 3600.0),
    }
}

fn amount(number: u64) -> String {
    match number {
        ..10_000 => number.to_string(),
        10_000..1_000_000 => format!("{}k", number / 1000),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}
