//! The `zesim` command.

// The printing macros panic on a closed pipe.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod assets;
mod commands;
mod console;
mod driver_args;

use clap::{CommandFactory, Parser};
use std::io::{self, Write};
use std::process::ExitCode;

/// A Level Zero driver that needs no GPU, a conformance suite for Level Zero drivers, and tools
/// for offload containers.
#[derive(Parser)]
#[command(name = "zesim", version)]
enum Command {
    /// Run conformance cases on a driver
    Test(commands::test::Args),
    /// Write random link cases with known answers
    Generate(commands::generate::Args),
    /// Merge results into one report
    Report(commands::report::Args),
    /// List the real drivers' bugs that the simulator can imitate
    Quirks(commands::quirks::Args),
    /// Run a program on the simulated GPU
    Exec(commands::exec::Args),
    /// Compare a program on the build path and under forced link
    Compare(commands::compare::Args),
    /// Shrink a failing case to a minimal reproducer
    Reduce(commands::reduce::Args),
    /// Print the variables that `exec` sets
    Env(commands::env::Args),
    /// Show the device code in a file
    Inspect(commands::inspect::Args),
    /// Write out the device images in a file
    Extract(commands::extract::Args),
    /// Link device code into one SPIR-V module
    Link(commands::link::Args),
    /// Add device images to a host object
    Bundle(commands::bundle::Args),
    /// Embed device images in a new host object
    Wrap(commands::wrap::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Worker(commands::worker::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Test(args) => commands::test::run(args),
        Command::Generate(args) => commands::generate::run(args),
        Command::Report(args) => commands::report::run(args),
        Command::Quirks(args) => commands::quirks::run(args),
        Command::Exec(args) => commands::exec::run(args),
        Command::Compare(args) => commands::compare::run(args),
        Command::Reduce(args) => commands::reduce::run(args),
        Command::Env(args) => commands::env::run(args),
        Command::Inspect(args) => commands::inspect::run(args),
        Command::Extract(args) => commands::extract::run(args),
        Command::Link(args) => commands::link::run(args),
        Command::Bundle(args) => commands::bundle::run(args),
        Command::Wrap(args) => commands::wrap::run(args),
        Command::Worker(args) => commands::worker::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "zesim", &mut script);
            io::stdout().write_all(&script).map(|()| ExitCode::SUCCESS).map_err(Into::into)
        }
    };
    outcome.unwrap_or_else(|error| {
        if let Some(usage) = error.downcast_ref::<clap::Error>() {
            usage.exit();
        }
        if !is_closed_pipe(&error) {
            console::error(format!("{error:#}"));
        }
        ExitCode::FAILURE
    })
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
