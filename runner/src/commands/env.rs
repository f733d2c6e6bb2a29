//! `zesim env`: prints the variables that point a program at the simulator.

use super::exec::Simulation;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "For a POSIX shell: eval \"$(zesim env)\"")]
pub struct Args {
    #[command(flatten)]
    simulation: Simulation,
    /// Print NAME=VALUE without `export` or quotes, as for $GITHUB_ENV
    #[arg(long)]
    plain: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut text = Vec::new();
    for (name, value) in args.simulation.variables()? {
        if args.plain {
            write!(text, "{name}=")?;
            text.extend(value.as_bytes());
        } else {
            write!(text, "export {name}=")?;
            text.extend(shlex::bytes::try_quote(value.as_bytes())?.iter());
        }
        text.push(b'\n');
    }
    io::stdout().write_all(&text)?;
    Ok(ExitCode::SUCCESS)
}
