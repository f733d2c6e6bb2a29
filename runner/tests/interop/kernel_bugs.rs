//! Each kernel in `tests/kernel-bugs` has a bug that the check of its file's name must find, and a
//! corrected twin about which no check may speak.

use crate::memory::passes;
use crate::sycl_corpus;
use crate::tools::{self, Found, Ran, ok, trial};
use libtest_mimic::Trial;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

const CHECKS: [&str; 4] = ["race", "uninit", "align", "usage"];

struct Bug {
    kernel: String,
    severity: String,
    /// What the report must hold.
    text: String,
}

pub fn trials() -> Vec<Trial> {
    let levels = CHECKS.into_iter().flat_map(|check| [(check, "-O0"), (check, "-O2")]);
    levels
        .map(|(check, level)| {
            trial(format!("kernel_bugs::{check}{level}"), move || run(check, level))
        })
        .chain([trial("kernel_bugs::sycl", in_sycl)])
        .collect()
}

fn in_sycl() -> Found<()> {
    let (program, checks) = (sycl_corpus::build("bugs", "kernels")?, CHECKS.join(","));
    for (case, words) in [
        ("vector-copy", "error: misaligned read of 16 bytes"),
        ("shuffle", "error: only part of a sub-group reaches its shuffle"),
    ] {
        let run = || program.under_zesim(["exec", "--check", &checks]);
        passes(run().args([case, "good"]));
        let Ran { code, stderr, .. } = tools::run(run().args([case, "bad"]));
        assert!(code != Some(0) && stderr.contains(words), "{stderr}");
    }
    Ok(())
}

fn source(name: &str) -> PathBuf {
    tools::repo("runner/tests/kernel-bugs").join(name)
}

fn bugs(source: &str) -> Vec<Bug> {
    let bug = |(before, line): (&str, &str)| {
        let kernel = line.strip_prefix("KERNEL(")?.split_once(')')?.0.into();
        let expected = before.strip_prefix("// ").unwrap();
        let (severity, text) = expected.split_once(' ').unwrap_or((expected, ""));
        Some(Bug { kernel, severity: severity.into(), text: text.into() })
    };
    std::iter::once("").chain(source.lines()).zip(source.lines()).filter_map(bug).collect()
}

fn compile(file: &Path, options: [&str; 2], module: &Path) -> Found<()> {
    let (bitcode, mut clang) = (module.with_extension("bc"), tools::program("clang-15")?);
    clang.args([
        "-cl-std=CL2.0",
        "-target",
        "spir64",
        "-fno-strict-aliasing",
        "-w",
        "-emit-llvm",
        "-c",
    ]);
    ok(clang
        .args(options)
        .arg("-include")
        .args([&source("prelude.h"), file])
        .arg("-o")
        .arg(&bitcode));
    ok(tools::program("llvm-spirv-15")?.arg(&bitcode).arg("-o").arg(module));
    Ok(())
}

fn launch(host: &Path, module: &Path, kernel: &str) -> (Ran, Vec<Value>) {
    let (summary, mut zesim) = (module.with_extension("json"), tools::zesim());
    zesim
        .args(["exec", "--timeout", "10", "--check", &CHECKS.join(","), "--summary"])
        .arg(&summary);
    let ran = tools::run(zesim.arg("--").args([host, module]).arg(kernel));
    let summary: Value = serde_json::from_slice(&fs::read(summary).unwrap()).unwrap();
    (ran, summary["reports"].as_array().unwrap().clone())
}

/// A bug may bring others with it, as a race does a read of unset memory.
fn is_found(bug: &Bug, check: &str, ran: &Ran, reports: &[Value]) -> bool {
    let fits = |report: &Value| {
        let message = report["message"].as_str().unwrap().replace(&bug.kernel, "");
        report["check"] == check
            && report["severity"] == *bug.severity
            && message.contains(&bug.text)
    };
    reports.iter().any(fits) && ran.code.map(|code| code != 0) == Some(bug.severity == "error")
}

fn run(check: &str, level: &str) -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let [host, buggy, twins] =
        ["host", "buggy.spv", "twins.spv"].map(|name| folder.path().join(name));
    let file = source(&format!("{check}.cl"));
    tools::compile_c(source("host.c"), &host)?;
    compile(&file, [level, "-DBUG=1"], &buggy)?;
    compile(&file, [level, "-DBUG=0"], &twins)?;

    let (bugs, mut failures) = (bugs(&fs::read_to_string(file).unwrap()), String::new());
    for bug in &bugs {
        let (ran, reports) = launch(&host, &buggy, &bug.kernel);
        if !is_found(bug, check, &ran, &reports) {
            failures += &format!("missed {}: {:?}\n{}", bug.kernel, ran.code, ran.stderr);
        }
        let (ran, reports) = launch(&host, &twins, &bug.kernel);
        if ran.code != Some(0) || !reports.is_empty() {
            failures += &format!("false alarm in {}: {:?}\n{}", bug.kernel, ran.code, ran.stderr);
        }
    }
    assert!(!bugs.is_empty() && failures.is_empty(), "{failures}");
    Ok(())
}
