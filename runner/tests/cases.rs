//! Every case of the built-in suite as a test, on the simulator, in both modes.

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use std::path::Path;
use std::process::{Command, ExitCode};
use walkdir::WalkDir;
use zesim_reports::{Results, Status};

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("cases");
    let entries = WalkDir::new(&root).sort_by_file_name().into_iter();
    let trials = entries
        .filter_entry(|entry| entry.file_name() != "inputs" && entry.file_name() != "baselines")
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|suffix| suffix == "yaml"))
        .map(|path| {
            let id = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
            let is_about_kernels = id.starts_with("execution/") || id.starts_with("checks/");
            Trial::ignorable_test(id, move || {
                for code in ["scalar", "simd"].into_iter().filter(|_| is_about_kernels) {
                    run(&path, code)?;
                }
                run(&path, "")
            })
        });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// `code` is the value of `ZESIM_CODE`.
fn run(case: &Path, code: &str) -> Result<Completion, Failed> {
    let report = tempfile::tempdir()?;
    let mut zesim = Command::new(env!("CARGO_BIN_EXE_zesim"));
    zesim.args(["test", "--strict", "--mode", "both", "--report"]).args([report.path(), case]);
    let output = zesim.env("ZESIM_CODE", code).output()?;
    if !output.status.success() {
        let text = [output.stdout, output.stderr].concat();
        return Err(format!("ZESIM_CODE={code}\n{}", String::from_utf8_lossy(&text)).into());
    }
    let results = Results::from_json(&std::fs::read(report.path().join("results.json"))?)?;
    Ok(match results.cases().iter().find(|result| result.status == Status::Skip) {
        Some(skipped) => Completion::ignored_with(skipped.reason.as_deref().unwrap_or_default()),
        None => Completion::Completed,
    })
}
