//! The built-in suite on real loaders and on Intel's driver.

use crate::tools::{self, Found, ok, repo, trial, zesim};
use libtest_mimic::Trial;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use zesim_reports::{CaseResult, Results, Status};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("suite::passes_through_the_old_loader", || passes_through(tools::old_loader()?)),
        trial("suite::passes_through_the_new_loader", || passes_through(tools::new_loader()?)),
        trial("suite::intel_matches_its_baseline", intel_matches_its_baseline),
        trial("suite::a_launch_that_cannot_run_is_no_pass", a_launch_that_cannot_run_is_no_pass),
    ]
}

/// The results of a run that must succeed.
fn results(zesim: &mut Command) -> Vec<CaseResult> {
    let report = tempfile::tempdir().unwrap();
    ok(zesim.arg("--report").arg(report.path()));
    let json = std::fs::read(report.path().join("results.json")).unwrap();
    Results::from_json(&json).unwrap().cases().to_vec()
}

fn rules(results: &[CaseResult], status: Status) -> BTreeSet<&str> {
    let chosen = results.iter().filter(|result| result.status == status);
    chosen.flat_map(|result| &result.rules).map(String::as_str).collect()
}

fn passes_through(loader: PathBuf) -> Found<()> {
    let results = results(zesim().args(["test", "--strict", "--loader"]).arg(loader));
    assert_eq!(rules(&results, Status::Pass).len(), 173);
    Ok(())
}

fn intel_matches_its_baseline() -> Found<()> {
    tools::intel_driver()?;
    let mut zesim = zesim();
    zesim.args(["test", "--driver", "intel-offline", "--baseline"]);
    let results = results(zesim.arg(repo("cases/baselines/intel-offline.yaml")));
    // Only a marker in the native binary can show the leak, since nothing runs.
    assert!(rules(&results, Status::Xfail).contains("prog-const-leaks"));
    assert!(rules(&results, Status::Pass).contains("const-default-and-set"));
    Ok(())
}

fn a_launch_that_cannot_run_is_no_pass() -> Found<()> {
    tools::intel_driver()?;
    let folder = tempfile::tempdir().unwrap();
    let case = "version: 1\ntitle: A launch\nclass: spec\nsteps:
- create: {name: app, inputs: [a.spvasm]}
- launch: {module: app, kernel: ka, args: [{u32: [0], expect: [0x5a5a0001]}]}";
    std::fs::write(folder.path().join("launch.yaml"), case).unwrap();
    let kernel = repo("cases/inputs/modules/kernel-a.spvasm");
    std::fs::copy(kernel, folder.path().join("a.spvasm")).unwrap();
    let mut zesim = zesim();
    zesim.args(["test", "--driver", "intel-offline", "--mode", "build"]).arg(folder.path());
    let [result] = &results(&mut zesim)[..] else { panic!("there is one case") };
    assert_eq!(result.status, Status::Skip);
    assert!(result.reason.as_ref().unwrap().contains("executes nothing, which line 6 needs"));
    Ok(())
}
