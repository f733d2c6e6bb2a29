//! Runs the `console` examples in the manual.
//!
//! The lines shown after a `$` command must be in its output, in order; `...` stands for any text.
//! A command with nothing shown must succeed.

use crate::sycl_corpus;
use crate::tools::{self, Found, repo, trial};
use libtest_mimic::Trial;
use std::path::Path;
use std::process::Command;
use std::{env, fs};
use tempfile::TempDir;

const SYCL_PROGRAMS: [(&str, &str); 3] =
    [("corpus", "usm"), ("corpus", "device_lib_online"), ("faults", "error_paths")];

pub fn trials() -> Vec<Trial> {
    let beside_programs = ["docs/reproducing.md", "docs/forced-link.md"]
        .map(|page| trial(format!("docs::{page}"), move || run(page, &with_programs()?)));
    let in_folder = [
        ("docs/containers.md", "cases/inputs/containers"),
        ("docs/linking.md", "cases/inputs/modules"),
        ("docs/testing.md", "cases/baselines"),
    ]
    .map(|(page, folder)| trial(format!("docs::{page}"), move || run(page, &copy_of(folder))));
    let story = trial("docs::docs/reducing.md", reduction_leaves_under_60_lines);
    let readme = trial("docs::README.md", the_examples_fail_here_but_not_on_a_cpu_device);
    beside_programs.into_iter().chain(in_folder).chain([story, readme]).collect()
}

fn the_examples_fail_here_but_not_on_a_cpu_device() -> Found<()> {
    let folder = TempDir::new().unwrap();
    tools::ok(Command::new("cp").arg("-r").arg(repo("examples")).arg(folder.path()));
    run("README.md", &folder)?;
    for (line, libraries, runtime, printed) in [
        ("python examples/column_sums.py", "dpnp/lib", "", "[3. 3. 3. ... 3. 3. 3.]\n"),
        ("./steps", "dpcpp/lib", "intel-ocl-cpu/", "last step: 1997\n"),
    ] {
        let mut on_cpu = shell(line, folder.path())?;
        let runtime = tools::installed(&format!("{libraries}/{runtime}libintelocl.so"))?;
        on_cpu
            .env("OCL_ICD_FILENAMES", runtime)
            .env("LD_LIBRARY_PATH", tools::installed(libraries)?);
        assert_eq!(tools::ok(on_cpu.env("ONEAPI_DEVICE_SELECTOR", "opencl:cpu")), printed);
    }
    Ok(())
}

fn reduction_leaves_under_60_lines() -> Found<()> {
    let folder = copy_of("runner/tests/sycl/corpus");
    run("docs/reducing.md", &folder)?;
    let texts = crate::reduce::spirv_texts(&folder.path().join("bug"));
    let lines: usize = texts.iter().map(|text| text.lines().count()).sum();
    assert!((1..60).contains(&lines), "{lines} lines of SPIR-V are left");
    Ok(())
}

fn with_programs() -> Found<TempDir> {
    let folder = tempfile::tempdir().unwrap();
    for (topic, name) in SYCL_PROGRAMS {
        fs::copy(sycl_corpus::build(topic, name)?.path, folder.path().join(name)).unwrap();
    }
    Ok(folder)
}

fn copy_of(original: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    tools::ok(Command::new("cp").arg("-rT").arg(repo(original)).arg(folder.path()));
    folder
}

fn run(page: &str, folder: &TempDir) -> Found<()> {
    let text = fs::read_to_string(repo(page)).unwrap();
    let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
        let ran = tools::run(&mut shell(line, folder.path())?);
        assert!(!shown.trim().is_empty() || ran.code == Some(0), "`{line}`\n{}", ran.stdout);
        expect_in_order(line, &ran.stdout, shown);
    }
    Ok(())
}

/// What the command `line` has printed must hold the pieces of `shown`.
pub fn expect_in_order(line: &str, printed: &str, shown: &str) {
    let mut rest = printed;
    for piece in shown.lines().flat_map(|line| line.split("...")).map(str::trim) {
        let after = rest.split_once(piece).map(|(_, after)| after);
        rest = after.unwrap_or_else(|| panic!("`{line}` lacks `{piece}`:\n{printed}"));
    }
}

/// A shell that finds `zesim` and DPC++, and writes what the manual puts in `/tmp` to `folder`.
fn shell(line: &str, folder: &Path) -> Found<Command> {
    tools::file("/usr/include/level_zero/ze_api.h")?;
    tools::intel_driver()?;
    let (zesim, dpcpp) = (tools::zesim_path().with_file_name(""), tools::installed("dpcpp/bin")?);
    let path = format!("{}:{}:{}", zesim.display(), env::var("PATH").unwrap(), dpcpp.display());
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec 2>&1; {}", line.replace("/tmp/", "./"))]).current_dir(folder);
    // dpnp brings a SYCL runtime of its own.
    if line.contains("python ") {
        shell.env("PATH", format!("{}:{path}", tools::installed("dpnp/bin")?.display()));
        return Ok(shell);
    }
    shell.env("PATH", path).env("LD_LIBRARY_PATH", tools::installed("dpcpp/lib")?);
    Ok(shell)
}
