//! The first question about a recorded launch that fails: is it the program's bug or the driver's?

use crate::case::Action;
use crate::harness::{Run, Target};
use crate::{Case, Event, Mode};
use anyhow::Result;

/// Runs the launch at which `failed` stopped by itself on the simulator. `None` for any other step.
pub fn triage(simulator: &Target, case: &Case, mode: Mode, failed: &Run) -> Result<Option<String>> {
    let last = failed.events.iter().rev().find_map(|event| match event {
        Event::Step { index, .. } => Some(*index),
        _ => None,
    });
    let Some(last) = last.filter(|&it| matches!(case.steps[it].action, Action::Replay(_))) else {
        return Ok(None);
    };
    let mut alone = case.clone();
    let earlier = case.steps[..last].iter().filter(|it| !matches!(it.action, Action::Replay(_)));
    alone.steps = earlier.chain([&case.steps[last]]).cloned().collect();
    let folder = tempfile::tempdir()?;
    alone.move_to(folder.path().join("launch.yaml"))?;
    std::fs::write(&alone.path, alone.to_yaml())?;

    let (run, errors) = simulator.run_checked(&alone, mode)?;
    Ok(Some(match errors.first() {
        Some(error) => format!("suspect the program, since the checks find: {}", error.message),
        None if run.passed() => "suspect this driver: the launch is clean under every check, and \
                                 the simulator gives the recorded results"
            .to_owned(),
        None if !run.events.iter().any(|event| matches!(event, Event::Contents { .. })) => {
            "the simulator cannot finish this launch either".to_owned()
        }
        None => "suspect the driver that made the recording: the launch is clean under every \
                 check, and the simulator does not give the recorded results either"
            .to_owned(),
    }))
}
