//! The process that loads the driver and runs one case.

use super::message::Message;
use super::process::{Ending, run_worker};
use crate::{Case, Event, Handover, Library, Mode, Role, Verdict};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::Write;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::Duration;

/// The first process has the real limit, and the second ends with it.
const PEER_LIMIT: Duration = Duration::from_hours(24);

/// Appends a JSON line to `messages` for each `Message`. With `peer`, which is a `Handover` as
/// JSON, this is the second process of the case.
pub fn run(
    messages: &Path,
    case: &Path,
    mode: Mode,
    library: &Library,
    peer: Option<&str>,
) -> Result<()> {
    // SAFETY: both calls only change settings of this process. A hung case must not outlive the
    // run, and a suite that provokes crashes must not fill the disk with core files.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    let handover: Option<Handover> = peer.map(serde_json::from_str).transpose()?;
    let case = match (Case::load(case)?, &handover) {
        (case, Some(it)) => case.for_peer(it.step).context("the case has no such `peer` step")?,
        (case, None) => case,
    };

    // Unbuffered, one write a line: what was sent survives a crash, and threads do not mix.
    let messages = File::options().append(true).open(messages)?;
    let send = |message| -> Result<()> {
        Ok((&messages).write_all((serde_json::to_string(&message)? + "\n").as_bytes())?)
    };
    // A lost event only shortens the trace; a lasting fault shows when the outcome is sent.
    let observer = |event| drop(send(Message::Event(event)));
    let run_second = |handover: &Handover, inherited: &[RawFd]| {
        second_process(&case, mode, library, handover, inherited.to_vec(), observer)
    };
    let role = handover.as_ref().map_or(Role::First(&run_second), Role::Second);
    send(Message::Outcome(crate::run(&case, mode, library, role, &observer)))
}

/// Its calls and its output join those of this process.
fn second_process(
    case: &Case,
    mode: Mode,
    library: &Library,
    handover: &Handover,
    inherited: Vec<RawFd>,
    observer: impl Fn(Event),
) -> Result<Verdict, String> {
    let keep_open = move || {
        // SAFETY: it only clears a flag, and fails on a number that is no descriptor.
        inherited.iter().for_each(|&it| _ = unsafe { libc::fcntl(it, libc::F_SETFD, 0) });
        Ok(())
    };
    let run = run_worker(case, mode, library, PEER_LIMIT, |command| {
        command.arg("--peer").arg(serde_json::json!(handover).to_string());
        // SAFETY: the closure allocates nothing, and `fcntl` may be called after `fork`.
        unsafe { command.pre_exec(keep_open) };
    });
    let run = run.map_err(|error| format!("{error:#}"))?;
    _ = std::io::stderr().write_all(run.output.as_bytes());
    for event in run.events {
        match event {
            Event::Connected { .. } => {
                observer(Event::Note { text: "in the second process".into() })
            }
            Event::Step { line, text, .. } => {
                observer(Event::Note { text: format!("line {line}: {text}") });
            }
            other => observer(other),
        }
    }
    match run.ending {
        Ending::Finished(outcome) => Ok(outcome.verdict),
        Ending::Crashed(how) => Err(format!("it {how}")),
        Ending::TimedOut => Err("it did not end".to_owned()),
    }
}
