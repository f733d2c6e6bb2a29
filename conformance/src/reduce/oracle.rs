//! Decides whether a smaller case still shows the failure.

use super::control::{self, last_launch};
use super::job::Reduction;
use super::patience::{self, MOST_TRIES, SAMPLES};
use super::preparation::{end_at, launch_on_module, settle_expectations, without_model};
use super::reproducer::Setting;
use super::symptom::Symptom;
use super::workspace::{Workspace, is_plain_call};
use crate::harness::{Ending, Run, Target};
use crate::notice::Notice;
use crate::{Case, Event, Mode, Outcome, Verdict, journal};
use anyhow::{Result, bail};
use std::collections::HashSet;
use std::time::Instant;
use zesim_control::Settings;

pub struct Oracle<'a> {
    job: &'a Reduction<'a>,
    /// The driver, with a shorter time limit if the failure is a hang.
    target: Target,
    simulator: Target,
    /// Whether the first case passes on the simulator, so that each smaller one must.
    is_controlled: bool,
    mode: Mode,
    symptom: Symptom,
    is_simulator: bool,
    executes: bool,
    /// How often to run a case before it counts as not failing.
    tries: usize,
    rejected: HashSet<String>,
    runs: usize,
}

impl<'a> Oracle<'a> {
    /// Finds the failure, and returns the case up to it with its inputs in `workspace`.
    pub fn start(
        job: &'a Reduction,
        workspace: &mut Workspace,
        original: &Case,
    ) -> Result<(Self, Case)> {
        let simulator = Target::plain_simulator(job.simulator, job.target.timeout);
        let corrected = control::corrected(&simulator, original, workspace)?;
        let found = corrected.and_then(|case| Some((first_failure(job, &case).ok()?, case)));
        let ((mode, run, symptom), mut case) = match found {
            Some(found) => found,
            None => (first_failure(job, original)?, original.clone()),
        };
        let (step, subject) = (symptom.step + 1, symptom.subject());
        job.tell(Notice::Progress(format!("in mode {mode}, step {step} goes wrong: {subject}")));
        let is_simulator =
            run.events.iter().any(|it| matches!(it, Event::Connected { simulator: true, .. }));
        case.modes = vec![mode];
        case.steps.iter_mut().for_each(|step| settle_expectations(step, is_simulator));
        end_at(&mut case, symptom.step);
        let mut oracle = Self {
            job,
            target: job.target.clone(),
            simulator,
            is_controlled: false,
            mode,
            symptom,
            is_simulator,
            executes: !run.events.contains(&Event::MarkersSought),
            tries: MOST_TRIES,
            rejected: HashSet::new(),
            runs: 1,
        };

        let mut case = workspace.import(&case)?;
        if matches!(run.ending, Ending::TimedOut) {
            let limit =
                patience::limit(&run, &oracle.simulator.run(&case, mode)?).min(job.target.timeout);
            job.tell(Notice::Progress(format!(
                "a run that takes over {limit:.1?} now counts as hung"
            )));
            oracle.target.timeout = limit;
        }
        if !oracle.learn_flakiness(&case)? {
            bail!("{} does not fail in the same way twice", original.path.display());
        }
        if !case.steps.iter().all(|step| is_plain_call(&step.action)) {
            case = match without_model(&case) {
                Some(plain) if oracle.failure(&workspace.save(&plain)?)?.is_some() => plain,
                _ => oracle.as_plain_calls(&workspace.save(&case)?, workspace)?.unwrap_or(case),
            };
        }
        match control::vet(&oracle.simulator, &case, mode, workspace)? {
            Ok(vetted) => (case, oracle.is_controlled) = (vetted, true),
            Err(why) => job.tell(Notice::Note(format!("{why}, so check that the result is fair"))),
        }
        Ok((oracle, workspace.save(&case)?))
    }

    /// False if the failure does not come again.
    fn learn_flakiness(&mut self, case: &Case) -> Result<bool> {
        let (mut failures, mut runs) = (0, 0);
        while (runs < SAMPLES
            || (failures < runs && failures < SAMPLES / 2 && runs < 2 * MOST_TRIES))
            && !self.job.is_interrupted()
        {
            failures += usize::from(self.fails_once(case)?.is_some());
            runs += 1;
        }
        self.tries = patience::tries(failures, runs);
        if (1..runs).contains(&failures) {
            let tries = self.tries;
            let note = format!(
                "the failure showed in {failures} of {runs} runs, so each case gets up to {tries}"
            );
            self.job.tell(Notice::Note(note));
        }
        Ok(failures > 0 || self.job.is_interrupted())
    }

    /// Replaces the steps of the runtime's model by the calls that they make on the simulator.
    fn as_plain_calls(&mut self, case: &Case, workspace: &mut Workspace) -> Result<Option<Case>> {
        let folder = tempfile::tempdir()?;
        let mut simulator = self.simulator.clone();
        let recorded = journal::record_in(folder.path(), |journal| {
            simulator.variables.push((Settings::JOURNAL.to_owned(), journal.into()));
            simulator.run(case, self.mode).map(drop)
        })?;
        let Some(recorded) = recorded else { return Ok(None) };
        let mut calls = workspace.import(&Case::load(recorded)?)?;
        let launch = case.steps.last().and_then(|last| launch_on_module(last, &calls.steps));
        calls.steps.extend(launch);
        let mut plain = case.clone();
        plain.steps = calls.steps;

        // A recording also expects each module's kernels, in which a driver may have another bug.
        let mut unlisted = plain.clone();
        unlisted.steps.iter_mut().for_each(|step| step.expect.kernels = None);
        for mut plain in [unlisted, plain] {
            if let Some(symptom) =
                Symptom::of(&self.target.run(&workspace.save(&plain)?, self.mode)?)
            {
                end_at(&mut plain, symptom.step);
                self.symptom = symptom;
                return workspace.save(&plain).map(Some);
            }
        }
        workspace.save(case)?;
        Ok(None)
    }

    /// The case as it is to be kept, if it still shows the failure.
    pub fn accepted(&mut self, case: &Case, workspace: &mut Workspace) -> Result<Option<Case>> {
        let text = case.to_yaml();
        let mut saved = workspace.save(case)?;
        if !self.rejected.insert(text.clone()) || Case::parse(&text, &saved.path).is_err() {
            return Ok(None);
        }
        // A launch's results must be learnt first. Otherwise the driver rejects more, so it goes first.
        let learns = self.learns(case);
        if !learns && self.failure(&saved)?.is_none() {
            return Ok(None);
        }
        if self.is_controlled {
            let Ok(vetted) = control::vet(&self.simulator, &saved, self.mode, workspace)? else {
                return Ok(None);
            };
            saved = vetted;
        }
        if learns && self.failure(&saved)?.is_none() {
            return Ok(None);
        }
        self.rejected.remove(&text);
        Ok(Some(saved))
    }

    /// Whether what the case must compute is taken from the simulator.
    pub fn learns(&self, case: &Case) -> bool {
        self.is_controlled && last_launch(&mut case.clone()).is_some()
    }

    /// Runs the case that is stored at `case.path` until it shows the failure, if it does.
    pub fn failure(&mut self, case: &Case) -> Result<Option<Run>> {
        let job = self.job;
        for _ in (0..self.tries).take_while(|_| !job.is_interrupted()) {
            if let Some(run) = self.fails_once(case)? {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    fn fails_once(&mut self, case: &Case) -> Result<Option<Run>> {
        self.runs += 1;
        let run = self.target.run(case, self.mode)?;
        let is_same = |it: &Symptom| match self.learns(case) {
            true => it.has_subject_of(&self.symptom),
            false => it.is_like(&self.symptom),
        };
        let shows =
            Symptom::of(&run).is_some_and(|it| it.step + 1 == case.steps.len() && is_same(&it));
        Ok(shows.then_some(run))
    }

    /// Whether a hang that was judged by the short limit lasts for the user's own too. If not, the
    /// short limit grows, for another attempt.
    pub fn confirms(&mut self, case: &Case) -> Result<bool> {
        let (short, full) = (self.target.timeout, self.job.target.timeout);
        if short == full {
            return Ok(true);
        }
        self.job.tell(Notice::Progress(format!("checking that it still hangs for {full:?}")));
        self.target.timeout = full;
        let hangs = self.failure(case)?.is_some();
        self.target.timeout = if hangs { short } else { full.min(8 * short) };
        Ok(hangs || self.job.is_interrupted())
    }

    pub fn runs(&self) -> usize {
        self.runs
    }

    /// How `case` fails, as `zesim test` would put it.
    pub fn describe(&mut self, case: &Case) -> Result<String> {
        Ok(match self.failure(case)?.map(|run| run.ending) {
            Some(Ending::Finished(Outcome { verdict: Verdict::Fail(failure), .. })) => {
                failure.to_string()
            }
            _ => format!("{}: {}", case.path.display(), self.symptom.subject()),
        })
    }

    pub fn setting(&self) -> Setting<'a> {
        let Self { job, mode, is_simulator, executes, .. } = *self;
        Setting { target: job.target, mode, is_simulator, executes }
    }
}

/// A case that passes is run again for a while, since its failure may be flaky.
fn first_failure(job: &Reduction, case: &Case) -> Result<(Mode, Run, Symptom)> {
    let (target, started, mut skipped) = (job.target, Instant::now(), None);
    for (attempt, &mode) in case.modes.iter().cycle().take(MOST_TRIES).enumerate() {
        let has_tried_enough = skipped.is_some() || started.elapsed() > target.timeout;
        if attempt >= case.modes.len() && has_tried_enough {
            break;
        }
        let run = target.run(case, mode)?;
        if job.is_interrupted() {
            bail!("interrupted before {} had failed", case.path.display());
        }
        if let Some(symptom) = Symptom::of(&run) {
            return Ok((mode, run, symptom));
        }
        match run.ending {
            Ending::Finished(outcome) => match outcome.verdict {
                Verdict::NoDriver { reason } => bail!("cannot start {}: {reason}", target.label),
                Verdict::Skip { reason } => skipped = Some(reason),
                _ => {}
            },
            _ => bail!("{} fails before the first step\n{}", target.label, run.output),
        }
    }
    let outcome = skipped.map_or("passes".to_owned(), |reason| format!("is skipped ({reason})"));
    bail!("{} {outcome} on {}, so there is nothing to reduce", case.path.display(), target.label)
}
