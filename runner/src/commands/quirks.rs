//! `zesim quirks`.

use std::io::{self, Write};
use std::process::ExitCode;
use zesim_control::Quirk;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    let width = Quirk::ALL.iter().map(|quirk| quirk.name().len()).max().unwrap_or_default();
    let mut stdout = io::stdout().lock();
    for quirk in Quirk::ALL {
        writeln!(stdout, "{quirk:width$}  {} [{}]", quirk.effect(), quirk.rules().join(", "))?;
    }
    Ok(ExitCode::SUCCESS)
}
