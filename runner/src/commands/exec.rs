//! `zesim exec`: runs a program on the simulated GPU.

mod child;
mod loader;
mod simulation;

pub use simulation::Simulation;

use anyhow::{Context, Result};
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use zesim_control::{Settings, attachment};

#[derive(clap::Args)]
#[command(
    after_help = "Ends as the program does, but with 1 instead of 0 or an abort if a check found a bug."
)]
pub struct Args {
    #[command(flatten)]
    simulation: Simulation,
    #[command(flatten)]
    journal: crate::journal::Args,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut command = Command::new(&args.program[0]);
    command.args(&args.program[1..]).envs(args.simulation.variables()?);
    let session = args.journal.start(&mut command)?;

    let cannot_run = || format!("cannot run {}", args.program[0].display());
    let status = child::run(&mut command).with_context(cannot_run)?;

    let journal = command.get_envs().find(|(name, _)| *name == Settings::JOURNAL);
    let attached =
        journal.and_then(|(_, folder)| folder.map(|it| attachment::is_marked(it.as_ref())));
    if attached == Some(false) && !args.simulation.names_loader() {
        loader::explain_absence();
    }
    let passed = session.finish().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        false
    });
    // A C++ program that does not catch the error from a check aborts.
    let replaceable = status.success() || status.signal() == Some(libc::SIGABRT);
    Ok(if replaceable && !passed { ExitCode::FAILURE } else { child::end_like(status) })
}
