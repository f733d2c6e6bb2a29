//! Runs one case in its modes, and turns the runs into results.

use super::discover::Found;
use super::triage::triage;
use crate::harness::{Ending, Run, Target};
use crate::{Case, Event, Outcome, Verdict};
use anyhow::{Result, bail};
use zesim_reports::{Baseline, CaseResult, Class, Failure, Mode, Status, Step};

pub struct Judge<'a> {
    pub target: &'a Target,
    /// For a second opinion on a recorded launch.
    pub simulator: &'a Target,
    pub modes: &'a [crate::Mode],
    pub baseline: &'a Baseline,
    pub strict: bool,
    /// The cases are the built-in suite's, so a rerun names them by id.
    pub built_in: bool,
}

impl Judge<'_> {
    pub fn results(&self, found: &Found) -> Result<Vec<CaseResult>> {
        let case = match &found.case {
            Ok(case) => case,
            Err(error) => {
                let mut failure = Failure::default();
                failure.message = error.to_string();
                let mode = self.modes.first().map_or(Mode::Build, |&mode| reported(mode));
                return Ok(vec![self.failed(found, mode, Status::Fail, failure)]);
            }
        };
        let (mut results, mut passes) = (Vec::new(), Vec::new());
        for &mode in self.modes.iter().filter(|mode| case.modes.contains(mode)) {
            let run = self.target.run(case, mode)?;
            let mut result = self.result(found, case, reported(mode), &run)?;
            if let Some(failure) = &mut result.failure
                && let Some(opinion) = triage(self.simulator, case, mode, &run)?
            {
                failure.message += &format!("; {opinion}");
            }
            results.push(result);
            if let Ending::Finished(outcome @ Outcome { verdict: Verdict::Pass, .. }) = run.ending {
                passes.push(outcome);
            }
        }
        if let [build, link] = &passes[..] {
            results.extend(self.agreement(found, build, link));
        }
        results.iter_mut().for_each(|result| self.baseline.judge(result));
        Ok(results)
    }

    fn result(&self, found: &Found, case: &Case, mode: Mode, run: &Run) -> Result<CaseResult> {
        let died = |status, how: &str| {
            let mut failure = interrupted(case, run);
            failure.message = format!("the process {how}{}", failure.message);
            self.failed(found, mode, status, failure)
        };
        let mut result = match &run.ending {
            Ending::Crashed(how) => died(Status::Crash, how),
            Ending::TimedOut => {
                died(Status::Timeout, &format!("was stopped after {:?}", self.target.timeout))
            }
            Ending::Finished(outcome) => match &outcome.verdict {
                Verdict::Pass => self.passed(found, mode),
                Verdict::Skip { reason } => {
                    let mut result = self.passed(found, mode);
                    (result.status, result.reason) = (Status::Skip, Some(reason.clone()));
                    result
                }
                Verdict::Fail(missed) => self.failed(found, mode, Status::Fail, mismatch(missed)),
                // The case's own settings may be what the driver refused.
                Verdict::NoDriver { reason } if !case.variables().is_empty() => {
                    died(Status::Fail, &format!("could not start the driver: {reason}"))
                }
                Verdict::NoDriver { reason } => {
                    let said = format!("{reason}\n{}", run.output);
                    bail!("cannot start the driver `{}`: {}", self.target.label, said.trim_end())
                }
            },
        };
        result.seconds = run.elapsed.as_secs_f64();
        if let Some(failure) = &mut result.failure {
            failure.steps = steps(&run.events);
            failure.output = run.output.clone();
        }
        Ok(result)
    }

    fn agreement(&self, found: &Found, build: &Outcome, link: &Outcome) -> Option<CaseResult> {
        match Outcome::disagreement(&found.path, build, link) {
            Some(missed) => Some(self.failed(found, Mode::Both, Status::Fail, mismatch(&missed))),
            None => {
                self.baseline.lists(&found.id, Mode::Both).then(|| self.passed(found, Mode::Both))
            }
        }
    }

    fn passed(&self, found: &Found, mode: Mode) -> CaseResult {
        let mut result = CaseResult::default();
        (result.id, result.mode) = (found.id.clone(), mode);
        (result.driver, result.strict) = (self.target.label.clone(), self.strict);
        result.title = "the case cannot be read".into();
        if let Ok(case) = &found.case {
            (result.title, result.rules) = (case.title.clone(), case.rules.clone());
            result.class = match case.class {
                crate::Class::Spec => Class::Spec,
                crate::Class::Advisory => Class::Advisory,
            };
        }
        result
    }

    fn failed(
        &self,
        found: &Found,
        mode: Mode,
        status: Status,
        mut failure: Failure,
    ) -> CaseResult {
        failure.rerun = self.rerun(found, mode);
        let mut result = self.passed(found, mode);
        (result.status, result.failure) = (status, Some(failure));
        result
    }

    fn rerun(&self, found: &Found, mode: Mode) -> String {
        let mut words = vec!["zesim".to_owned(), "test".to_owned()];
        if self.built_in {
            words.extend(["--case".to_owned(), found.id.clone()]);
        } else {
            words.push(found.path.display().to_string());
        }
        words.extend(["--mode".to_owned(), mode.to_string()]);
        words.extend(self.target.options.iter().cloned());
        words.extend(self.strict.then(|| "--strict".to_owned()));
        shlex::try_join(words.iter().map(String::as_str)).expect("arguments hold no NUL")
    }
}

fn reported(mode: crate::Mode) -> Mode {
    match mode {
        crate::Mode::Build => Mode::Build,
        crate::Mode::Link => Mode::Link,
    }
}

fn mismatch(missed: &crate::Failure) -> Failure {
    let mut failure = Failure::default();
    (failure.file, failure.line) = (missed.file.display().to_string(), Some(missed.line));
    (failure.message, failure.log) = (missed.subject.clone(), missed.log.clone());
    (failure.expected, failure.actual) =
        (Some(missed.expected.clone()), Some(missed.actual.clone()));
    failure
}

/// Where a run was when it was cut short. The message is ` in CALL`, or empty.
fn interrupted(case: &Case, run: &Run) -> Failure {
    let mut failure = Failure::default();
    failure.file = case.path.display().to_string();
    for event in &run.events {
        match event {
            Event::Step { line, .. } => (failure.line, failure.log) = (Some(*line), String::new()),
            Event::Call { name, .. } => failure.message = format!(" in {name}"),
            Event::Return { .. } => failure.message.clear(),
            Event::Log { text } => failure.log = text.clone(),
            _ => {}
        }
    }
    failure
}

fn steps(events: &[Event]) -> Vec<Step> {
    let mut steps = vec![Step::default()];
    steps[0].title = "start the driver".into();
    for event in events {
        let calls = &mut steps.last_mut().expect("it starts with one").calls;
        match event {
            Event::Step { line, text, .. } => {
                let mut step = Step::default();
                (step.line, step.title) = (Some(*line), text.clone());
                steps.push(step);
            }
            Event::Call { name, arguments } => calls.push(format!("{name}({arguments})")),
            Event::Return { name, result } => {
                let pending = |call: &&mut String| call.starts_with(name) && call.ends_with(')');
                if let Some(call) = calls.iter_mut().rev().find(pending) {
                    *call += &format!(" -> {result}");
                }
            }
            Event::Connected { device, api, .. } => calls.push(format!("# {device}, API {api}")),
            Event::Note { text } => calls.push(format!("# {text}")),
            Event::Log { .. } | Event::MarkersSought | Event::Contents { .. } => {}
        }
    }
    steps
}
