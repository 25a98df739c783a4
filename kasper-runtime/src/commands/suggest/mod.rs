//! `rules --suggest`: has a model propose checks for the instructions that have none.

mod accept;
mod question;

use std::{collections::BTreeSet, path::PathBuf};

use kasper_core::{Fingerprint, engines::Rule, ports::Model, redact};
use kasper_report::{CheckProposal, CheckProposals, CheckState, Questions};
use kasper_store::{ProposedCheck, ProposedChecks};

use self::question::{Question, Restatement};
use crate::{
    Backends, Error, Kasper, Task, checks,
    config::{CheckConfig, Example},
    judging,
    reading::distinct,
    rulebook::Rulebook,
};

/// The most calls in one run. The next run goes on with the instructions that were left.
const MAX_CALLS: usize = 4;
/// The most bytes of a proposal's sentence and examples together.
const MAX_PROPOSAL: usize = 2000;

impl Kasper {
    /// What [`Kasper::suggest_checks`] would send. It needs no model.
    pub fn preview_check_questions(&self) -> Result<Questions, Error> {
        let (open, _) = self.instructions_to_ask()?;
        Ok(Questions { requests: self.questions(&open)?.into_iter().map(|question| question.request).collect() })
    }

    /// Asks the user's model for checks, and backtests those that pass their examples on the logs at `paths`, or else
    /// on this project's. They take the place of the proposals that were waiting. It changes no project file.
    pub async fn suggest_checks(&self, paths: &[PathBuf], backends: &dyn Backends) -> Result<CheckProposals, Error> {
        self.require_enabled()?;
        let (open, mut asked) = self.instructions_to_ask()?;
        let (questions, mut report) = (self.questions(&open)?, CheckProposals::default());
        if questions.is_empty() {
            return Ok(report);
        }
        // A mistyped path should not cost the calls.
        paths.iter().try_for_each(|path| {
            self.ports.files.real_path(&self.project.cwd.join(path)).map(drop).map_err(Error::io(path))
        })?;
        let backend = judging::choose_named(&self.config, backends).map_err(Error::Model)?;
        let model = judging::open(&self.config, backend, backends).map_err(Error::Model)?;
        report.model = Some(model.name());

        let mut candidates: Vec<(Rule, ProposedCheck)> = Vec::new();
        for (done, question) in questions.iter().enumerate() {
            self.ports.progress.report(Task::Scoring, done, questions.len());
            let answers = match ask(&*model, question).await {
                Ok(answers) => answers,
                Err(error) => {
                    report.error = Some(error);
                    break;
                }
            };
            for answer in answers {
                match answer.and_then(|answer| self.verified(answer, question)) {
                    Some(found) if !candidates.iter().any(|(_, known)| known.instruction == found.1.instruction) => {
                        candidates.push(found);
                    }
                    _ => report.dropped += 1,
                }
            }
            report.asked += question.instructions.len();
            asked.extend(question.instructions.iter().map(|rule| Fingerprint::of(&rule.text)));
        }
        self.ports.progress.report(Task::Scoring, questions.len(), questions.len());
        if let (0, Some(error)) = (report.asked, &report.error) {
            return Err(Error::Model(error.clone()));
        }
        report.not_asked = open.len() - report.asked;

        let (rules, waiting): (Vec<_>, Vec<_>) = candidates.into_iter().unzip();
        self.store.set_proposed_checks(&ProposedChecks { waiting: waiting.clone(), asked })?;
        if !rules.is_empty() {
            self.backtest(Rulebook::imposing(rules), waiting, paths, &mut report)?;
        }
        Ok(report)
    }

    /// The instructions without a check that earlier runs left, or else all of them; and those to pass over.
    fn instructions_to_ask(&self) -> Result<(Vec<Rule>, BTreeSet<Fingerprint>), Error> {
        let unchecked = self.rules()?.rules.into_iter().filter(|listed| listed.state == CheckState::LeftToJudge);
        let (mut open, mut seen): (Vec<_>, _) = (unchecked.map(|listed| listed.rule).collect(), BTreeSet::new());
        // The words of the user's own rules must not end up in a file that the project shares.
        open.retain(|rule| !checks::is_outside_project(rule) && seen.insert(rule.text.clone()));
        let asked = self.store.proposed_checks()?.asked;
        let is_new = |rule: &Rule| !asked.contains(&Fingerprint::of(&rule.text));
        if !open.iter().any(is_new) {
            return Ok((open, BTreeSet::new()));
        }
        open.retain(is_new);
        Ok((open, asked))
    }

    fn questions<'a>(&self, open: &'a [Rule]) -> Result<Vec<Question<'a>>, Error> {
        let cap = self.config.max_score_input_chars;
        let mut questions = question::questions(open, &self.engines.validator.forms(), cap);
        if questions.is_empty() && !open.is_empty() {
            return Err(Error::Usage(format!("no question fits in {cap} characters; raise `max_score_input_chars`")));
        }
        questions.truncate(MAX_CALLS);
        Ok(questions)
    }

    /// The instruction under the check of `answer`, if that is one and passes both of its examples.
    fn verified(&self, answer: Restatement, question: &Question<'_>) -> Option<(Rule, ProposedCheck)> {
        let Restatement { instruction, check, violates, obeys } = answer;
        let instruction = *question.instructions.get(instruction.checked_sub(1)?)?;
        let length: usize = violates.iter().chain(&obeys).chain([&check]).map(String::len).sum();
        let has_steps = |steps: &[String]| steps.iter().any(|step| !step.trim().is_empty());
        if length > MAX_PROPOSAL || !has_steps(&violates) || !has_steps(&obeys) {
            return None;
        }
        let clean = |text: &String| redact::redact(&kasper_report::plain(text)).into_owned();
        let check = self.engines.validator.check(&clean(&check))?;
        let proposed = ProposedCheck {
            instruction: instruction.text.clone(),
            sentence: check.sentence.clone(),
            violates: violates.iter().map(clean).collect(),
            obeys: obeys.iter().map(clean).collect(),
        };
        self.test_check(&entry_for(&proposed)).ok()?;
        let id = instruction.id.and(check.spec.to_string());
        Some((Rule { id, check: Some(check), ..instruction.clone() }, proposed))
    }

    fn backtest(
        &self,
        rulebook: Rulebook,
        proposed: Vec<ProposedCheck>,
        paths: &[PathBuf],
        report: &mut CheckProposals,
    ) -> Result<(), Error> {
        let reading = self.read(paths, &rulebook)?;
        report.sessions_read = distinct(reading.work());
        if paths.is_empty() {
            report.logs_gone = self.known_logs()?.iter().filter(|log| self.is_gone(&log.digest.log.path)).count();
        }
        let proposals = reading.rule_reports(&rulebook).into_iter().zip(proposed).zip(1..);
        report.proposals = proposals
            .map(|((backtest, ProposedCheck { violates, obeys, .. }), number)| CheckProposal {
                number,
                backtest,
                violates,
                obeys,
            })
            .collect();
        report.skipped = reading.skipped;
        Ok(())
    }
}

async fn ask(model: &dyn Model, question: &Question<'_>) -> Result<Vec<Option<Restatement>>, String> {
    let failed = |cause: String| format!("{}: {}", model.name(), redact::redact(&cause));
    let reply = model.complete(&question.request).await.map_err(|error| failed(error.to_string()))?;
    question::restatements(&reply).ok_or_else(|| {
        failed(format!(
            "the reply is no list of checks; try again, or another model. It began: {}",
            redact::quote(&reply, 100)
        ))
    })
}

/// The entry of `checks` for `proposed`, which names no instruction yet.
fn entry_for(proposed: &ProposedCheck) -> CheckConfig {
    CheckConfig {
        check: Some(proposed.sentence.clone()),
        violates: vec![Example::Steps(proposed.violates.clone())],
        obeys: vec![Example::Steps(proposed.obeys.clone())],
        ..CheckConfig::default()
    }
}
