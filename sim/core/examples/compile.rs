//! Compiles every kernel of every `.spv` file under some folders, and says how long that took.
//!
//! usage: compile [--no-checks] PATH...

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use walkdir::WalkDir;
use zesim_compiler::Trace;
use zesim_control::Checks;
use zesim_core::program::{Kernel, Options, Program};
use zesim_spirv::Module;

/// Returns how long each kernel took.
fn compile(path: &Path, checks: Checks) -> Result<Vec<Duration>, Box<dyn Error>> {
    let module = Module::parse(&std::fs::read(path)?)?;
    let program = Program::new(&Default::default(), module.words())?;
    let timed = |kernel: Kernel| {
        let start = Instant::now();
        kernel.compile(&Options { checks, ..Options::default() }, &mut Trace::default())?;
        Ok(start.elapsed())
    };
    program.kernels().map(timed).collect()
}

fn main() -> Result<ExitCode, walkdir::Error> {
    let mut paths: Vec<_> = std::env::args_os().skip(1).collect();
    let is_unchecked = paths.extract_if(.., |path| path == "--no-checks").count() > 0;
    let checks = if is_unchecked { Checks::NONE } else { Checks::DEFAULT };
    let (mut modules, mut failures, mut times) = (0, 0, Vec::new());
    for entry in paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "spv") {
            modules += 1;
            match compile(&path, checks) {
                Ok(each) => times.extend(each),
                Err(error) => {
                    failures += 1;
                    eprintln!("{}: {error}", path.display());
                }
            }
        }
    }
    times.sort();
    let total: Duration = times.iter().sum();
    println!("{modules} modules, {failures} failed; {} kernels in {total:.1?}", times.len());
    if let Some(slowest) = times.last() {
        println!("median {:.1?}, slowest {slowest:.1?}", times[times.len() / 2]);
    }
    Ok(if failures == 0 && modules > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
