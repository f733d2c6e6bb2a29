//! `zesim generate`.

use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The same seed gives the same cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cases to write; a larger count only adds to them
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The folder to write, for `zesim test`
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(Args { seed, count, output }: Args) -> Result<ExitCode> {
    (0..count)
        .try_for_each(|index| zesim_conformance::generate::write_case(&output, seed, index))?;
    Ok(ExitCode::SUCCESS)
}
