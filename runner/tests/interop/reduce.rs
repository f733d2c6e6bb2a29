//! Reduction of real recordings, and their C reproducers.

use crate::sycl_corpus;
use crate::tools::{self, Found, Ran, trial};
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
    let others = [
        trial("reduce::the_guide_runs_as_written", the_guide_runs_as_written),
        trial("reduce::intels_leak_of_constants", intels_leak_of_constants),
    ];
    others.into_iter().chain(quirks).collect()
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

fn spirv_texts(folder: &Path) -> Vec<String> {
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
    tools::file("/usr/lib/x86_64-linux-gnu/libze_intel_gpu.so.1")?;
    let folder = tempfile::tempdir().unwrap();
    reduce_and_build("descriptor/prog-const-leaks", ["--driver", "intel-offline"], folder.path())?;
    let source = fs::read_to_string(folder.path().join("reproducer.c")).unwrap();
    let command = source.lines().find(|line| line.ends_with("./reproducer")).unwrap();
    let ran = shell(command.trim_start_matches(" *"), folder.path(), &mut Command::new("sh"));
    assert_eq!(ran.code, Some(1), "{}", ran.stdout);
    assert!(ran.stdout.contains("FAIL: the constants in the native binary"), "{}", ran.stdout);
    Ok(())
}

fn shell(command: &str, folder: &Path, sh: &mut Command) -> Ran {
    tools::run(sh.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(folder))
}

/// Each `$` line of the guide's `console` blocks, with the output shown after it.
fn transcript(guide: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = guide.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
    let commands = blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(str::lines);
    commands.filter_map(|mut lines| Some((lines.next()?, lines.collect()))).collect()
}

fn the_guide_runs_as_written() -> Found<()> {
    const PROGRAM: &str = "device_lib_online";
    tools::file("/usr/include/level_zero/ze_api.h")?;
    let guide = fs::read_to_string(tools::repo("docs/reducing.md")).unwrap();
    let mut steps = transcript(&guide).into_iter();
    let folder = tempfile::tempdir().unwrap();

    // The first command is the corpus's own, whose result other tests share.
    let recipe = (PROGRAM.to_owned(), steps.next().unwrap().0.to_owned());
    assert!(sycl_corpus::recipes("corpus").contains(&recipe));
    fs::copy(sycl_corpus::build("corpus", PROGRAM)?.path, folder.path().join(PROGRAM)).unwrap();

    let bin = Path::new(env!("CARGO_BIN_EXE_zesim")).with_file_name("");
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let without_counts = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    for (command, shown) in steps {
        let mut sh = Command::new("sh");
        sh.env("PATH", &path).env("LD_LIBRARY_PATH", tools::installed("dpcpp/lib")?);
        let output = shell(command, folder.path(), &mut sh).stdout;
        assert!(!shown.is_empty() || output.is_empty(), "{command}\n{output}");
        let mut lines = output.lines().map(without_counts);
        for wanted in shown.into_iter().filter(|line| *line != "...").map(without_counts) {
            assert!(lines.any(|line| line == wanted), "{command} lacks `{wanted}`:\n{output}");
        }
    }
    let lines: usize =
        spirv_texts(&folder.path().join("bug")).iter().map(|it| it.lines().count()).sum();
    assert!((1..60).contains(&lines), "{lines} lines of SPIR-V are left");
    Ok(())
}
