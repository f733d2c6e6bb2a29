//! The simulator without quirks. Each smaller case must pass there, so that the driver's bug
//! cannot turn into a mistake in the case.

use super::symptom::Symptom;
use super::workspace::Workspace;
use crate::case::{Action, Replay};
use crate::harness::Target;
use crate::{Case, Event, Mode};
use anyhow::Result;

pub fn last_launch(case: &mut Case) -> Option<&mut Replay> {
    match &mut case.steps.last_mut()?.action {
        Action::Replay(replay) => Some(replay),
        _ => None,
    }
}

/// The case, saved, or what is wrong with it. If it ends in a recorded launch, that must be clean
/// under every check, and now expects what the simulator left.
pub fn vet(
    simulator: &Target,
    case: &Case,
    mode: Mode,
    workspace: &mut Workspace,
) -> Result<Result<Case, String>> {
    let mut case = case.clone();
    let (last, failed) = (case.steps.len() - 1, "the simulator fails this case too".to_owned());
    let Some(launch) = last_launch(&mut case) else {
        let saved = workspace.save(&case)?;
        return Ok(if simulator.run(&saved, mode)?.passed() { Ok(saved) } else { Err(failed) });
    };
    launch.unfinished = false;
    launch.buffers.iter_mut().for_each(|buffer| buffer.after = None);
    let (run, errors) = simulator.run_checked(&workspace.save(&case)?, mode)?;
    if let Some(error) = errors.first() {
        return Ok(Err(format!("the checks find a bug in the program ({})", error.headline())));
    }
    let mut has_ended = run.passed();
    for event in &run.events {
        if let (Event::Contents { step, buffer, bytes }, Some(launch)) =
            (event, last_launch(&mut case))
            && *step == last
        {
            launch.buffers[*buffer].after = Some(workspace.store(&hex::decode(bytes)?)?);
            has_ended = true;
        }
    }
    Ok(if has_ended { Ok(workspace.save(&case)?) } else { Err(failed) })
}

/// A recording that was made on the faulty driver expects its wrong results, and so passes there.
/// This is the recording up to the first launch on which the simulator disagrees, put right.
pub fn corrected(
    simulator: &Target,
    recording: &Case,
    workspace: &mut Workspace,
) -> Result<Option<Case>> {
    if !recording.steps.iter().any(|step| matches!(step.action, Action::Replay(_))) {
        return Ok(None);
    }
    let mode = recording.modes[0];
    let Some(symptom) = Symptom::of(&simulator.run(recording, mode)?) else { return Ok(None) };
    let mut case = workspace.import(recording)?;
    case.steps.truncate(symptom.step + 1);
    Ok(vet(simulator, &case, mode, workspace)?.ok())
}
