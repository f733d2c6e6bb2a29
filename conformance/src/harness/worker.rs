//! The process that loads the driver and runs one case.

use crate::{Case, Event, Library, Mode, Outcome};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::path::Path;

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Event(Event),
    Outcome(Outcome),
}

/// Appends a JSON line to `messages` for each `Message`.
pub fn run(messages: &Path, case: &Path, mode: Mode, library: &Library) -> Result<()> {
    // SAFETY: both calls only change settings of this process. A hung case must not outlive the
    // run, and a suite that provokes crashes must not fill the disk with core files.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    let case = Case::load(case)?;

    // Unbuffered, one write a line: what was sent survives a crash, and threads do not mix.
    let messages = File::options().append(true).open(messages)?;
    let send = |message| -> Result<()> {
        Ok((&messages).write_all((serde_json::to_string(&message)? + "\n").as_bytes())?)
    };
    // A lost event only shortens the trace; a lasting fault shows when the outcome is sent.
    let observer = |event| drop(send(Message::Event(event)));
    send(Message::Outcome(crate::run(&case, mode, library, &observer)))
}
