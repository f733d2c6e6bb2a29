//! `zesim worker`: the hidden command with which the harness runs one case.

use std::path::PathBuf;
use std::process::ExitCode;
use zesim_conformance::harness::worker;
use zesim_conformance::{Library, Mode};

#[derive(clap::Args)]
pub struct Args {
    messages: PathBuf,
    case: PathBuf,
    library: PathBuf,
    #[arg(long)]
    loader: bool,
    #[arg(long)]
    link: bool,
    #[arg(long)]
    peer: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mode = if args.link { Mode::Link } else { Mode::Build };
    let library = if args.loader { Library::Loader } else { Library::Driver }(args.library);
    worker::run(&args.messages, &args.case, mode, &library, args.peer.as_deref())?;
    Ok(ExitCode::SUCCESS)
}
