//! `zesim compare`: runs a SYCL program on the build path, then under forced link.

mod run;
mod trace;
mod verdict;

use run::Runner;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use verdict::Verdict;
use zesim_control::Quirk;

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 only if the link path ran and gave the same result.")]
pub struct Args {
    /// A built-in device profile, or a YAML file
    #[arg(long, value_name = "PROFILE")]
    device: Option<OsString>,
    /// The Level Zero loader to use
    #[arg(long, value_name = "FILE")]
    loader: Option<PathBuf>,
    /// Imitate a real driver's bug; `zesim quirks` lists them
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    quirk: Vec<Quirk>,
    /// Do not check kernels and calls for bugs
    #[arg(long)]
    no_checks: bool,
    /// Leave out output lines that hold this text, such as timings
    #[arg(long, value_name = "TEXT")]
    ignore: Vec<String>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let runner = Runner::new(&args);
    let (build, link) = (runner.run(false)?, runner.run(true)?);
    let verdict = Verdict::of(&build, &link);
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "build path:  {build}\nforced link: {link}\n{verdict}")?;
    Ok(if matches!(verdict, Verdict::Same) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    /// The options to pass on to `zesim exec`.
    fn exec_options(&self) -> Vec<OsString> {
        let device = self.device.iter().map(|name| ("--device", name.clone()));
        let loader = self.loader.iter().map(|file| ("--loader", file.into()));
        let quirks = self.quirk.iter().map(|quirk| ("--quirk", quirk.name().into()));
        let valued =
            device.chain(loader).chain(quirks).flat_map(|(key, value)| [key.into(), value]);
        valued.chain(self.no_checks.then(|| "--no-checks".into())).collect()
    }
}
