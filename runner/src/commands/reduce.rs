//! `zesim reduce`.

use crate::driver_args::DriverArgs;
use crate::{assets, console};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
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
    let reduction = Reduction { target: &target, simulator: &simulator, listener: &console::tell };
    let Reduced { sizes: [before, after], runs, failure, files } =
        reduction.run(&args.case, &args.output)?;

    let mut stdout = std::io::stdout();
    writeln!(stdout, "reduced {before}\n     to {after}, in {runs} runs\n{failure}")?;
    for file in files {
        writeln!(stdout, "wrote {}", file.display())?;
    }
    Ok(ExitCode::SUCCESS)
}
