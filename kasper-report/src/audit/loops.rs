//! What `audit` says of loops: each episode, and what it cost.

use std::{cmp::Reverse, collections::BTreeMap};

use kasper_core::{
    engines::{Episode, Extent},
    ports::Request,
};
use serde::{Deserialize, Serialize};

use super::{Audit, SHOWN};
use crate::{
    Page,
    page::{FAINT, FAIR, PLAIN},
    words::{clip, count, dated_session},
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
            self.write_loop_totals(page);
        }
        episodes.sort_by_key(|(_, report)| Reverse(report.episode.extent.calls));
        for (session, EpisodeReport { episode, call }) in episodes.iter().take(SHOWN) {
            let Extent { first_step, last_step, .. } = episode.extent;
            page.line(2, FAIR, &format!("{}, over {}", episode.kind.replace('_', " "), cost(&[episode.extent])));
            let session_of_day = dated_session(episode.at, &session.info.id);
            page.line(4, FAINT, &format!("{session_of_day}, steps {first_step} to {last_step}"));
            let call = call.as_deref().map(|call| format!("{} → ", clip(call, 100))).unwrap_or_default();
            let quote = if episode.quote.is_empty() { "(no output)".into() } else { clip(&episode.quote, 120) };
            page.line(4, FAINT, &format!("At step {}: {call}{quote}", episode.step));
            if let Some(nudge) = session.loops.iter().find(|nudge| (episode.step..=last_step).contains(&nudge.step)) {
                let advice = nudge.message.trim_start_matches(Request::MARK);
                page.line(
                    4,
                    FAINT,
                    &format!("Nudge: {}", advice.split_inclusive(". ").next().unwrap_or(advice).trim()),
                );
            }
        }
        page.more(episodes.len(), SHOWN);
    }

    fn write_loop_totals(&self, page: &mut Page) {
        let episodes = self.sessions.iter().flat_map(|session| &session.episodes).map(|report| &report.episode);
        let mut kinds = BTreeMap::<&str, usize>::new();
        episodes.clone().for_each(|episode| *kinds.entry(&episode.kind).or_default() += 1);
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_by_key(|(_, number)| Reverse(*number));
        let kinds: Vec<_> = kinds.iter().map(|(kind, number)| format!("{} {number}", kind.replace('_', " "))).collect();
        let logs = count(self.sessions.iter().filter(|session| !session.episodes.is_empty()).count(), "log");
        let cost = cost(&episodes.map(|episode| episode.extent).collect::<Vec<_>>());
        page.line(2, PLAIN, &format!("In {logs}: {}. They span {cost}. The longest come first.", kinds.join(", ")));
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
