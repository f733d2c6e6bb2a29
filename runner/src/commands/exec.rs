//! `zesim exec`: runs a program on the simulated GPU.

mod child;
mod simulation;
mod watch;

pub use simulation::Simulation;

use crate::assets;
use crate::console::{tell, warn};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use zesim_conformance::harness::Driver;
use zesim_conformance::journal::{Relay, Request, Session};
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
    let mut request = args.watch.request();
    if args.simulation.driver == Driver::IntelOffline && request.launches.take().is_some() {
        warn("intel-offline executes nothing, so no launch is recorded");
    }
    if request.coverage.is_some() && args.simulation.driver.is_real() {
        let message = "--coverage counts in the simulator, so it needs --driver sim\n";
        return Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).into());
    }
    if request.report.is_some() {
        load_pytest_plugin(&mut command)?;
    }
    let relay = relay(&args.simulation.driver, &request)?;
    let session = Session::start(request, relay, &mut command)?;

    let cannot_run = || format!("cannot run {}", args.program[0].display());
    let status = child::run(&mut command).with_context(cannot_run)?;

    if !session.is_attached() && !args.simulation.names_loader() {
        loader::explain_absence().into_iter().for_each(tell);
    }
    let notices =
        session.finish(status).unwrap_or_else(|it| vec![Notice::Error(format!("{it:#}"))]);
    let passed = !notices.iter().any(Notice::is_error);
    notices.into_iter().for_each(tell);
    // A C++ program that does not catch the error from a check aborts.
    let replaceable = status.success() || status.signal() == Some(libc::SIGABRT);
    Ok(if replaceable && !passed { ExitCode::FAILURE } else { child::end_like(status) })
}

/// The simulator keeps its own journal, but only of the module calls.
fn relay(driver: &Driver, request: &Request) -> Result<Option<Relay>> {
    let is_foreign = *driver != Driver::Sim;
    if !is_foreign && request.launches.is_none() {
        return Ok(None);
    }
    Ok(Some(Relay {
        library: assets::relay()?,
        simulator: is_foreign.then(assets::driver).transpose()?,
    }))
}

fn load_pytest_plugin(command: &mut Command) -> Result<()> {
    let folder = assets::pytest_plugin()?.with_file_name("");
    let mut plugins =
        std::env::var_os("PYTEST_PLUGINS").filter(|it| !it.is_empty()).unwrap_or_default();
    plugins.push(if plugins.is_empty() { "zesim_pytest" } else { ",zesim_pytest" });
    command
        .env("PYTEST_PLUGINS", plugins)
        .envs([loader::prepend("PYTHONPATH", [folder.as_os_str()])]);
    Ok(())
}
