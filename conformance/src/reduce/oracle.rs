//! Decides whether a smaller case still shows the failure.

use super::reproducer::Setting;
use super::symptom::Symptom;
use super::workspace::{Workspace, is_plain_call};
use crate::case::{Action, Code, Expect, Step};
use crate::harness::{Ending, Run, Target};
use crate::journal;
use crate::notice::{Listener, Notice};
use crate::{Case, Event, Library, Mode, Outcome, Verdict};
use anyhow::{Result, bail};
use std::collections::HashSet;
use std::path::Path;
use zesim_control::Settings;

pub struct Oracle<'a> {
    target: &'a Target,
    /// The simulator without quirks, if the first case passes there. Each smaller case must then
    /// pass too, so that the driver's bug cannot turn into a mistake in the case.
    control: Option<Target>,
    mode: Mode,
    symptom: Symptom,
    is_simulator: bool,
    executes: bool,
    rejected: HashSet<String>,
    runs: usize,
}

impl<'a> Oracle<'a> {
    /// Finds the failure, and returns the case up to it with its inputs in `workspace`.
    pub fn start(
        target: &'a Target,
        simulator: &Path,
        listener: Listener,
        workspace: &mut Workspace,
        original: &Case,
    ) -> Result<(Self, Case)> {
        let (mode, run, symptom) = first_failure(target, original)?;
        let (step, subject) = (symptom.step + 1, symptom.subject());
        listener(Notice::Progress(format!("in mode {mode}, step {step} goes wrong: {subject}")));
        let is_simulator =
            run.events.iter().any(|it| matches!(it, Event::Connected { simulator: true, .. }));
        let mut case = original.clone();
        case.modes = vec![mode];
        case.steps.iter_mut().for_each(|step| settle_expectations(step, is_simulator));
        end_at(&mut case, symptom.step);
        let executes = !run.events.contains(&Event::MarkersSought);
        let rejected = HashSet::new();
        let mut oracle = Self {
            target,
            control: None,
            mode,
            symptom,
            is_simulator,
            executes,
            rejected,
            runs: 1,
        };

        let mut case = workspace.import(&case)?;
        if !oracle.accepts(&case, workspace)? {
            bail!("{} does not fail in the same way twice", original.path.display());
        }
        if !case.steps.iter().all(|step| is_plain_call(&step.action)) {
            case = oracle.as_plain_calls(&case, simulator, workspace)?.unwrap_or(case);
        }
        let control = plain_simulator(simulator, target);
        if passes(&control.run(&case, mode)?) {
            oracle.control = Some(control);
        } else {
            let note = "the simulator fails this case too, so check that the result is fair";
            listener(Notice::Note(note.into()));
        }
        Ok((oracle, case))
    }

    /// Replaces the steps of the runtime's model by the calls that they make on the simulator.
    fn as_plain_calls(
        &mut self,
        case: &Case,
        simulator: &Path,
        workspace: &mut Workspace,
    ) -> Result<Option<Case>> {
        let folder = tempfile::tempdir()?;
        let mut simulator = plain_simulator(simulator, self.target);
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

        let Some(symptom) = Symptom::of(&self.target.run(&workspace.save(&plain)?, self.mode)?)
        else {
            workspace.save(case)?;
            return Ok(None);
        };
        end_at(&mut plain, symptom.step);
        self.symptom = symptom;
        workspace.save(&plain).map(Some)
    }

    pub fn accepts(&mut self, case: &Case, workspace: &Workspace) -> Result<bool> {
        let text = case.to_yaml();
        if self.rejected.contains(&text) {
            return Ok(false);
        }
        let saved = workspace.save(case)?;
        let is_well_formed = Case::parse(&text, &saved.path).is_ok();
        let is_accepted = is_well_formed && self.shows_symptom(&saved)? && self.is_fair(&saved)?;
        if !is_accepted {
            self.rejected.insert(text);
        }
        Ok(is_accepted)
    }

    /// Runs the case that is stored at `case.path`.
    pub fn shows_symptom(&mut self, case: &Case) -> Result<bool> {
        self.runs += 1;
        let found = Symptom::of(&self.target.run(case, self.mode)?);
        Ok(found.is_some_and(|it| it.step + 1 == case.steps.len() && it.is_like(&self.symptom)))
    }

    fn is_fair(&self, case: &Case) -> Result<bool> {
        self.control.as_ref().map_or(Ok(true), |control| Ok(passes(&control.run(case, self.mode)?)))
    }

    pub fn runs(&self) -> usize {
        self.runs
    }

    /// How `case` fails, as `zesim test` would put it.
    pub fn describe(&self, case: &Case) -> Result<String> {
        Ok(match self.target.run(case, self.mode)?.ending {
            Ending::Finished(Outcome { verdict: Verdict::Fail(failure), .. }) => {
                failure.to_string()
            }
            _ => format!("{}: {}", case.path.display(), self.symptom.subject()),
        })
    }

    pub fn setting(&self) -> Setting<'a> {
        Setting {
            target: self.target,
            mode: self.mode,
            is_simulator: self.is_simulator,
            executes: self.executes,
        }
    }
}

/// Leaves the step with one block of expectations: those that hold for the driver under test.
fn settle_expectations(step: &mut Step, is_simulator: bool) {
    let pinned = std::mem::take(&mut step.simulator);
    if !is_simulator {
        return;
    }
    if pinned.result.as_ref().is_some_and(|allowed| !allowed.contains(&Code::SUCCESS)) {
        // The rest is about a call that succeeded.
        let Expect { log, log_lacks, log_empty, .. } = std::mem::take(&mut step.expect);
        step.expect = Expect { log, log_lacks, log_empty, ..Expect::default() };
    }
    step.expect = pinned.or(&step.expect);
}

/// Makes the failing step the last. It spells out its result, since a case must expect something
/// whichever other steps are dropped.
fn end_at(case: &mut Case, failing: usize) {
    case.steps.truncate(failing + 1);
    if let Some(last) = case.steps.last_mut().filter(|last| last.expect == Expect::default()) {
        last.expect.result = Some(Code::SUCCESS.into());
    }
}

fn first_failure(target: &Target, case: &Case) -> Result<(Mode, Run, Symptom)> {
    let mut skipped = None;
    for &mode in &case.modes {
        let run = target.run(case, mode)?;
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

fn plain_simulator(library: &Path, like: &Target) -> Target {
    let cleared = [Settings::QUIRKS, Settings::FAIL].map(|name| (name.to_owned(), "".into()));
    Target {
        label: "sim".to_owned(),
        library: Library::Driver(library.to_owned()),
        variables: cleared.into(),
        timeout: like.timeout,
        options: Vec::new(),
    }
}

fn passes(run: &Run) -> bool {
    matches!(run.ending, Ending::Finished(Outcome { verdict: Verdict::Pass, .. }))
}

/// A launch from a program, as a launch from the last module in `calls` that has its kernel.
fn launch_on_module(step: &Step, calls: &[Step]) -> Option<Step> {
    let mut step = step.clone();
    let Action::Launch(launch) = &mut step.action else { return None };
    launch.program = None;
    launch.module =
        calls.iter().rev().find_map(|call| match (&call.action, &call.expect.kernels) {
            (Action::Create(create), Some(kernels)) if kernels.contains(&launch.kernel) => {
                Some(create.name.clone())
            }
            _ => None,
        });
    Some(step)
}
