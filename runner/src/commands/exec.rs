//! `zesim exec`: runs a program on the simulated GPU.

mod child;
mod simulation;
mod watch;

pub use simulation::Simulation;

use crate::console::tell;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use zesim_conformance::loader;
use zesim_conformance::notice::Notice;

#[derive(clap::Args)]
#[command(
    after_help = "Ends as the program does, but with 1 instead of 0 or an abort if a check found a bug."
)]
pub struct Args {
    #[command(flatten)]
    simulation: Simulation,
    #[command(flatten)]
    watch: watch::Watch,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut command = Command::new(&args.program[0]);
    command.args(&args.program[1..]).envs(args.simulation.variables()?);
    let session = args.watch.request().start(&mut command)?;

    let cannot_run = || format!("cannot run {}", args.program[0].display());
    let status = child::run(&mut command).with_context(cannot_run)?;

    if !session.is_attached() && !args.simulation.names_loader() {
        loader::explain_absence().into_iter().for_each(tell);
    }
    let notices = session.finish().unwrap_or_else(|it| vec![Notice::Error(format!("{it:#}"))]);
    let passed = !notices.iter().any(Notice::is_error);
    notices.into_iter().for_each(tell);
    // A C++ program that does not catch the error from a check aborts.
    let replaceable = status.success() || status.signal() == Some(libc::SIGABRT);
    Ok(if replaceable && !passed { ExitCode::FAILURE } else { child::end_like(status) })
}
