//! Reduction of real recordings, and their C reproducers.

use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;
use std::fs;
use std::path::Path;
use std::process::Command;

/// A quirk, and a built-in case that it breaks. Between them they have most kinds of step.
const QUIRKS: [(&str, &str); 8] = [
    ("constants-leak", "descriptor/prog-const-leaks"),
    ("outer-input-validated", "descriptor/prog-outer-input-null"),
    ("silent-duplicate", "static-link/link-duplicate-fn"),
    ("failed-link-keeps-kernels", "dynamic-link/dyn-failure-transitive"),
    ("bad-spirv-exits", "modules/create-big-endian"),
    ("pseudo-kernel-listed", "lookup/names-pseudo-kernel"),
    ("stale-function-pointer", "lookup/fnptr-stale-output"),
    ("wrong-global-error", "lookup/global-unknown"),
];

pub fn trials() -> Vec<Trial> {
    let quirks = QUIRKS.map(|(quirk, case)| {
        trial(format!("reduce::reproducer_shows_{quirk}"), move || reproducer_shows(quirk, case))
    });
    let intel = trial("reduce::intels_leak_of_constants", intels_leak_of_constants);
    quirks.into_iter().chain([intel]).collect()
}

/// Reduces a built-in case, checks that its SPIR-V is valid, and builds its reproducer.
fn reduce_and_build(case: &str, options: [&str; 2], folder: &Path) -> Found<()> {
    let case = tools::repo(&format!("cases/{case}.yaml"));
    tools::ok(tools::zesim().arg("reduce").arg(case).args(options).arg("-o").arg(folder));
    for text in spirv_texts(folder) {
        let binary = folder.join("check.spv");
        fs::write(&binary, zesim_spirv::assemble(&text).unwrap()).unwrap();
        tools::ok(tools::dpcpp("spirv-val")?.arg(binary));
    }
    tools::compile_c(folder.join("reproducer.c"), &folder.join("reproducer"))
}

pub fn spirv_texts(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let texts = files.filter(|path| path.extension().is_some_and(|it| it == "spvasm"));
    texts.map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn reproducer_shows(quirk: &str, case: &str) -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    reduce_and_build(case, ["--quirk", quirk], folder.path())?;
    let run = |options: &[&str]| {
        let reproducer = folder.path().join("reproducer");
        tools::run(tools::zesim().arg("exec").args(options).arg("--").arg(reproducer))
    };
    let (bad, good) = (run(&["--quirk", quirk]), run(&[]));
    assert!(bad.code != Some(0) && bad.stdout.starts_with("step 1"), "{}", bad.stdout);
    assert!(good.code == Some(0) && good.stdout.ends_with("PASS\n"), "{}", good.stdout);
    Ok(())
}

/// Runs the command that the reproducer's own first comment gives.
fn intels_leak_of_constants() -> Found<()> {
    tools::intel_driver()?;
    let folder = tempfile::tempdir().unwrap();
    reduce_and_build("descriptor/prog-const-leaks", ["--driver", "intel-offline"], folder.path())?;
    let source = fs::read_to_string(folder.path().join("reproducer.c")).unwrap();
    let command = source.lines().find(|line| line.ends_with("./reproducer")).unwrap();
    let command = command.trim_start_matches(" *");
    let ran = tools::run(Command::new("sh").args(["-c", command]).current_dir(&folder));
    assert_eq!(ran.code, Some(1), "{}", ran.stdout);
    assert!(ran.stdout.contains("FAIL: the constants in the native binary"), "{}", ran.stdout);
    Ok(())
}
