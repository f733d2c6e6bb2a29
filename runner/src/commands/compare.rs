//! `zesim compare`: runs a SYCL program on the build path, then under forced link.

use super::exec::Simulation;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use zesim_conformance::compare::{Runner, Verdict};

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 only if the link path ran and gave the same result.")]
#[command(mut_arg("force_link", |flag| flag.hide(true)))]
pub struct Args {
    #[command(flatten)]
    simulation: Simulation,
    /// Leave out output lines that hold this text, such as timings
    #[arg(long, value_name = "TEXT")]
    ignore: Vec<String>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let variables = args.simulation.variables()?;
    let runner = Runner::new(&args.program, &variables, &args.ignore, &args.simulation.driver);
    let (build, link) = (runner.run(false)?, runner.run(true)?);
    let verdict = Verdict::of(&build, &link);
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "build path:  {build}\nforced link: {link}\n{verdict}")?;
    Ok(if matches!(verdict, Verdict::Same) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
