//! `zesim reduce`.

use crate::driver_args::DriverArgs;
use crate::{assets, console};
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use zesim_conformance::reduce::{Reduced, Reduction};

#[derive(clap::Args)]
pub struct Args {
    /// A case that fails on the driver, or a folder with one case, such as a recording
    case: PathBuf,
    #[command(flatten)]
    driver: DriverArgs,
    /// Where to write reduced.yaml, its inputs and reproducer.c
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let target = args.driver.target()?;
    let simulator = assets::driver().context("cannot unpack the simulator")?;
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // The second one ends the process at once.
        signal_hook::flag::register_conditional_default(signal, interrupted.clone())?;
        signal_hook::flag::register(signal, interrupted.clone())?;
    }
    let reduction = Reduction {
        target: &target,
        simulator: &simulator,
        listener: &console::tell,
        interrupted: &interrupted,
    };
    let Reduced { sizes: [before, after], runs, failure, files } =
        reduction.run(&args.case, &args.output)?;

    let mut stdout = std::io::stdout();
    writeln!(stdout, "reduced {before}\n     to {after}, in {runs} runs\n{failure}")?;
    for file in files {
        writeln!(stdout, "wrote {}", file.display())?;
    }
    ensure!(!reduction.is_interrupted(), "interrupted; reduce the written case to go on");
    Ok(ExitCode::SUCCESS)
}
