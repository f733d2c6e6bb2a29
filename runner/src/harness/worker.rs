//! The process that loads the driver and runs one case.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use zesim_conformance::{Case, Event, Library, Mode, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The file that receives a JSON line for each `Message`
    messages: PathBuf,
    case: PathBuf,
    library: PathBuf,
    #[arg(long)]
    loader: bool,
    #[arg(long)]
    link: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Event(Event),
    Outcome(Outcome),
}

pub fn run(args: Args) -> Result<ExitCode> {
    // SAFETY: both calls only change settings of this process. A hung case must not outlive the
    // run, and a suite that provokes crashes must not fill the disk with core files.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    let case = Case::load(&args.case)?;
    let mode = if args.link { Mode::Link } else { Mode::Build };
    let library = if args.loader { Library::Loader } else { Library::Driver }(args.library);

    // Unbuffered, one write a line: what was sent survives a crash, and threads do not mix.
    let messages = File::options().append(true).open(&args.messages)?;
    let send = |message| -> Result<()> {
        Ok((&messages).write_all((serde_json::to_string(&message)? + "\n").as_bytes())?)
    };
    // A lost event only shortens the trace; a lasting fault shows when the outcome is sent.
    let observer = |event| drop(send(Message::Event(event)));
    send(Message::Outcome(zesim_conformance::run(&case, mode, &library, &observer)))?;
    Ok(ExitCode::SUCCESS)
}
