//! Turns what a program did into cases.

mod arithmetic;
mod launches;
mod parts;
mod steps;

use super::history::History;
use super::invocation::Invocation;
use crate::case::{Action, Case, Class, Code, Expect, Step};
use crate::harness::Target;
use crate::notice::{Notice, counted};
use crate::{Event, Mode, output};
use anyhow::Result;
use launches::Launches;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use steps::{Recorder, UNDECIDED};
use zesim_control::journal::Journal;

pub struct Recording<'a> {
    pub history: &'a History,
    pub journal: &'a Journal,
    pub invocation: &'a Invocation,
    /// Our own driver, if the program ran on another.
    pub simulator: Option<&'a Target>,
}

#[derive(Default)]
pub struct Written {
    /// Empty if there is nothing to replay.
    pub cases: Vec<PathBuf>,
    pub notices: Vec<Notice>,
}

impl Recording<'_> {
    /// Writes `NAME.yaml` and `inputs/NAME/` under a name that is new in `folder`. A long
    /// recording goes on in `NAME.2.yaml` and so on.
    pub fn write(&self, folder: &Path) -> Result<Written> {
        let (path, inputs) = claim_name(folder)?;
        let mut written = Written::default();
        let outcome = self.write_parts(&path, folder, &inputs, &mut written);
        if outcome.is_err() || written.cases.is_empty() {
            written.cases.iter().try_for_each(fs::remove_file)?;
            fs::remove_dir_all(folder.join(&inputs))?;
        }
        outcome.map(|()| written)
    }

    fn write_parts(
        &self,
        path: &Path,
        folder: &Path,
        inputs: &Path,
        written: &mut Written,
    ) -> Result<()> {
        let Self { history, journal, invocation, simulator } = *self;
        let mut recorder = Recorder::new(journal, folder, inputs);
        let mut launches = Launches::new(history, journal, folder, inputs);
        let (mut waiting, mut recorded) = (history.launches.iter().peekable(), 0);
        for (position, call) in (1..).zip(&history.calls) {
            recorder.add(call, simulator.is_none())?;
            while let Some(launched) = waiting.next_if(|launched| launched.position == position) {
                let Some(replay) = launches.step(launched)? else { continue };
                recorder.steps.push(Step::new(Action::Replay(replay), Expect::default()));
                recorded += 1;
            }
        }
        if recorder.steps.is_empty() {
            return Ok(());
        }

        let holdings = (recorded > 0).then(|| {
            let (launches, bytes) = (plural(recorded), launches.saved.values().sum::<u64>());
            format!(
                "the recording holds {launches}, with {bytes} bytes of the program's data: every \
                 argument, and all of each allocation that one leads to"
            )
        });
        let comment =
            holdings.as_ref().map(|text| format!("# Note: {text}.\n")).unwrap_or_default();
        written.notices.extend(holdings.map(Notice::Note));
        written.notices.extend(launches.left_out.iter().map(|(reason, &count)| {
            Notice::Warning(format!("the recording lacks {}, since {reason}", plural(count)))
        }));

        let what = if recorded > 0 { "module calls and launches" } else { "module calls" };
        let program = invocation.command_line.replace('\n', " ");
        let mut case = Case::new(format!("The {what} of `{program}`"), Class::Spec, Vec::new());
        case.requires.devices = if recorder.devices > 1 { recorder.devices } else { 0 };
        case.device =
            invocation.device.as_ref().map(|it| recorder.profile(it.as_ref())).transpose()?;
        for (number, steps) in (1..).zip(parts::split(recorder.steps)) {
            case.path = if number == 1 {
                path.into()
            } else {
                path.with_extension(format!("{number}.yaml"))
            };
            case.steps = steps;
            if let Some(simulator) = simulator {
                written.notices.extend(decide(&mut case, simulator)?);
            }
            output::write(&case.path, comment.clone() + &case.to_yaml())?;
            written.cases.push(case.path.clone());
        }
        Ok(())
    }
}

fn plural(launches: usize) -> String {
    if launches == 1 { "1 launch".to_owned() } else { format!("{launches} launches") }
}

/// Makes each call that another driver failed expect what the simulator gives. If that is success,
/// the recording fails on that driver, and can be reduced.
fn decide(case: &mut Case, simulator: &Target) -> Result<Option<Notice>> {
    let is_undecided = |step: &Step| step.expect.result.as_deref() == Some(&UNDECIDED[..]);
    if !case.steps.iter().any(is_undecided) {
        return Ok(None);
    }
    let (mut calls, folder) = (case.clone(), tempfile::tempdir()?);
    calls.steps.retain(|step| !matches!(step.action, Action::Replay(_)));
    calls.move_to(folder.path().join("calls.yaml"))?;
    fs::write(&calls.path, calls.to_yaml())?;
    // The first result of a step is that of its own call.
    let mut results = Vec::new();
    for event in simulator.run(&calls, Mode::Build)?.events {
        match (event, results.last_mut()) {
            (Event::Step { .. }, _) => results.push(None),
            (Event::Return { result, .. }, Some(last @ None)) => *last = Some(result == "SUCCESS"),
            _ => {}
        }
    }
    let steps = case.steps.iter_mut().filter(|step| !matches!(step.action, Action::Replay(_)));
    let mut disputed = 0;
    for (step, succeeded) in steps.zip(results).filter(|(step, _)| is_undecided(step)) {
        let Some(succeeded) = succeeded else { continue };
        step.expect.result = Some(if succeeded { Code::SUCCESS } else { Code::AnyError }.into());
        disputed += usize::from(succeeded);
    }
    Ok((disputed > 0).then(|| {
        let calls = counted(disputed, "call");
        Notice::Note(format!(
            "the driver failed {calls} that the simulator takes, so the recording expects success"
        ))
    }))
}

/// Creating the folder of inputs claims the name, so that several runs may record at once.
fn claim_name(folder: &Path) -> Result<(PathBuf, PathBuf)> {
    fs::create_dir_all(folder.join("inputs"))?;
    let mut name = "recording".to_owned();
    for next in 2_u64.. {
        let (case, inputs) = (folder.join(format!("{name}.yaml")), Path::new("inputs").join(name));
        if case.symlink_metadata().is_err() {
            match fs::create_dir(folder.join(&inputs)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return Ok(created.map(|()| (case, inputs))?),
            }
        }
        name = format!("recording-{next}");
    }
    unreachable!("a folder holds fewer than 2^64 files")
}
