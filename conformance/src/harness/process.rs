//! Starts a worker, waits for it, and collects what it left.

use super::Target;
use super::message::Message;
use crate::case::Action;
use crate::{Case, Event, Library, Mode, Outcome};
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;

/// Of a process's output, only this much of the end is kept.
const OUTPUT_LIMIT: u64 = 64 << 10;

pub struct Run {
    pub ending: Ending,
    pub events: Vec<Event>,
    /// Standard output and standard error.
    pub output: String,
    pub elapsed: Duration,
    /// How long after its start the process last told of anything.
    pub last_heard: Duration,
}

pub enum Ending {
    Finished(Outcome),
    /// How the process ended, such as `was killed by SIGSEGV`.
    Crashed(String),
    TimedOut,
}

impl Target {
    /// Runs the case that is stored at `case.path`.
    pub fn run(&self, case: &Case, mode: Mode) -> Result<Run> {
        run_worker(case, mode, &self.library, self.timeout, |command| {
            command.envs(case.variables()).envs(self.variables.iter().cloned());
        })
    }
}

/// `prepare` may add options and variables.
pub(super) fn run_worker(
    case: &Case,
    mode: Mode,
    library: &Library,
    timeout: Duration,
    prepare: impl FnOnce(&mut Command),
) -> Result<Run> {
    let messages = NamedTempFile::new().context("cannot create a temporary file")?;
    // Files, not pipes: nothing has to drain them, and a stray child cannot hold them open.
    let output = tempfile::tempfile()?;

    let mut command = Command::new(std::env::current_exe()?);
    let (Library::Driver(path) | Library::Loader(path)) = library;
    prepare(command.arg("worker"));
    command
        .args(matches!(library, Library::Loader(_)).then_some("--loader"))
        .args((mode == Mode::Link).then_some("--link"))
        .arg("--")
        .args([messages.path(), &case.path, path])
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?);

    let (started, created) = (Instant::now(), messages.as_file().metadata()?.modified()?);
    let mut child = command.spawn().context("cannot start a process for the case")?;
    let mut status = child.wait_timeout(timeout)?;
    // A recording takes as long as its program did, so only silence counts against it.
    let replays = case.steps.iter().any(|step| matches!(step.action, Action::Replay(_)));
    while replays && status.is_none() {
        let silence = messages.as_file().metadata()?.modified()?.elapsed().unwrap_or_default();
        let Some(left) = timeout.checked_sub(silence) else { break };
        status = child.wait_timeout(left)?;
    }
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let elapsed = started.elapsed();

    let written = messages.as_file().metadata()?.modified()?;
    let last_heard = written.duration_since(created).unwrap_or_default();
    let (mut events, mut outcome) = (Vec::new(), None);
    let sent = fs::read(messages.path())?;
    for message in serde_json::Deserializer::from_slice(&sent).into_iter().map_while(Result::ok) {
        match message {
            Message::Event(event) => events.push(event),
            Message::Outcome(last) => outcome = Some(last),
        }
    }
    Ok(Run { ending: ending(status, outcome), events, output: tail(output)?, elapsed, last_heard })
}

fn ending(status: Option<ExitStatus>, outcome: Option<Outcome>) -> Ending {
    let Some(status) = status else { return Ending::TimedOut };
    let when = if outcome.is_some() { " after the last step" } else { "" };
    match (outcome, status.signal()) {
        (Some(outcome), _) if status.success() => Ending::Finished(outcome),
        (_, Some(signal)) => {
            let name = signal_hook::low_level::signal_name(signal);
            let name = name.map_or_else(|| format!("signal {signal}"), str::to_owned);
            Ending::Crashed(format!("was killed by {name}{when}"))
        }
        (_, None) => Ending::Crashed(format!("called exit({}){when}", status.code().unwrap_or(0))),
    }
}

fn tail(mut file: File) -> Result<String> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(OUTPUT_LIMIT)))?;
    let mut bytes = Vec::new();
    file.take(OUTPUT_LIMIT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
