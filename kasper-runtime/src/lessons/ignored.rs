//! Rules that are written down, and broken or asked for all the same. Each gets the next step, never a second copy.

use std::collections::BTreeSet;

use kasper_core::{
    Fingerprint,
    engines::{Evidence, Level, Source, Suggestion},
};
use kasper_report::{Ignored, RuleReport};
use kasper_store::Remedy;

use super::{Finding, Past, findings::Origins};
use crate::{Error, Kasper, rulebook::check_id};

impl Kasper {
    /// `repeated` is what recurs although a rule says so. Only the sessions among `origins` count.
    pub(super) fn ignored(
        &self,
        repeated: &[Suggestion],
        origins: &Origins<'_>,
        past: Past<'_>,
    ) -> Result<Vec<Finding>, Error> {
        // Only the project's own rules have a level to raise.
        if past.rulebook.imposed {
            return Ok(Vec::new());
        }
        if !repeated.is_empty() {
            past.rulebook.texts.load(&self.store)?;
        }
        let written = past.reading.rule_reports(past.rulebook).into_iter().filter(|report| report.rule.file.is_some());
        let findings = written.filter_map(|report| self.as_ignored(report, repeated, origins, past));
        let mut ids = BTreeSet::new();
        Ok(findings.filter(|finding| ids.insert(finding.suggestion.id.clone())).collect())
    }

    fn as_ignored(
        &self,
        report: RuleReport,
        repeated: &[Suggestion],
        origins: &Origins<'_>,
        past: Past<'_>,
    ) -> Option<Finding> {
        let RuleReport { rule, violations, sessions: all_broken, sessions_with_a_chance, .. } = report;
        let is_since = |quote: &&Evidence| {
            let at = quote.at.unwrap_or(self.now);
            past.rulebook.audience(&rule).since.is_none_or(|since| since <= at)
                && self.had_rule(at, past, |old, _| {
                    old.text == rule.text || (old.check.is_some() && old.check == rule.check)
                })
        };
        let own = repeated.iter().filter(|it| it.repeats == Some(rule.id) && it.source.is_typed());
        let said: Vec<_> = own.flat_map(|it| &it.evidence).filter(is_since).cloned().collect();
        let broken = violations.into_iter().filter(|breach| origins.get(&breach.session).is_some());
        let mut evidence: Vec<_> =
            broken.map(|it| Evidence { session: it.session, step: it.step, at: it.at, quote: it.quote }).collect();
        let (broken, said_again) = (origins.count(&evidence), origins.count(&said));
        evidence.extend(said);
        evidence.sort_by_key(|quote| quote.at);
        let sessions =
            Some(origins.count(&evidence)).filter(|&count| count >= self.config.min_observations_for_update)?;

        let remedy = match (check_id(&rule), rule.level) {
            (None, _) => Remedy::FindCheck,
            (Some(check), Level::Watch) => Remedy::Raise(check, Level::Remind),
            (Some(check), Level::Remind) => Remedy::Raise(check, Level::Block),
            (Some(_), Level::Block) => return None,
        };
        let next = remedy.level();
        let suggestion = Suggestion {
            id: check_id(&rule).unwrap_or(Fingerprint::of(&rule.text)).and(format!("{next:?}")).to_string(),
            text: rule.text.clone(),
            source: Source::Breach,
            agent: None,
            sessions,
            automatic: false,
            faded: evidence.last()?.at.is_some_and(|at| self.has_faded(at)),
            repeats: Some(rule.id),
            signs: BTreeSet::new(),
            evidence: evidence.split_off(evidence.len().saturating_sub(Suggestion::MAX_EVIDENCE)),
        };
        let ignored = Ignored {
            origin: rule.origin(),
            check: rule.check.map(|it| it.sentence),
            broken,
            chances: (broken == all_broken).then_some(sessions_with_a_chance),
            said_again,
            next,
        };
        Some(Finding { suggestion, remedy, ignored: Some(ignored) })
    }
}
