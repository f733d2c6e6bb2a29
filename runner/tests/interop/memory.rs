//! Memory through the real loader and the SYCL runtime: its checks, and its features.

use crate::sycl_corpus;
use crate::tools::{self, Found, Ran, trial};
use libtest_mimic::Trial;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

const CHECKS: [&str; 2] = ["--check", "host,usage,leak"];

/// Each case of `bugs.c`, its device, and what its report says.
const BUGS: &[(&str, &str, &[&str])] = &[
    ("host-read", "default", &["error: the host reads device memory", "offset 4", "made at"]),
    ("host-write-large", "default", &["error: the host writes device memory", "offset 4194304"]),
    ("host-thread", "default", &["error: the host reads device memory"]),
    ("host-memcpy", "tgllp", &["error: the host reads device memory"]),
    ("host-after-free", "default", &["error: the host writes host memory that it has freed"]),
    ("host-after-reuse", "default", &["error: the host writes device memory"]),
    ("host-virtual", "default", &["error: the host reads device memory"]),
    ("host-early-handler", "default", &["error: the host writes device memory"]),
    ("host-late-handler", "default", &["error: the host writes device memory"]),
    ("leak-memory", "default", &["error: leak of 3000 bytes in 3 device allocations"]),
    ("leak-handles", "default", &["error: leak of 2 command lists"]),
    ("plain-pointer", "default", &["error: ", "plain host", "kernel `store`"]),
    ("image-overrun", "default", &["error: out-of-bounds write of an image", "[4, 1] of [4, 2]"]),
    ("image-destroyed", "default", &["error: use of a handle that is no image"]),
    ("fill-plain", "default", &["error: ", "a fill of plain host memory"]),
    ("fill-size", "default", &["error: ", "the size 10 is not a multiple"]),
    ("fill-address", "default", &["warning: ", "is not a multiple of the pattern's size"]),
    ("copy-overlap", "default", &["warning: ", "the ranges overlap"]),
    ("region-overlap", "default", &["error: ", "the two regions overlap"]),
    ("region-pitch", "default", &["error: ", "the destination's pitches, 15 and 0"]),
    ("resident-plain", "default", &["error: ", "residency of plain host memory"]),
    ("prefetch-freed", "default", &["error: ", "has been freed"]),
    ("fill-read-only", "default", &["error: ", "allocated as read-only"]),
    ("kernel-read-only", "default", &["error: ", "allocated as read-only", "kernel `store`"]),
    ("kernel-atomic", "pvc", &["error: ", "unsupported atomic operation on host memory"]),
    ("kernel-other-context", "default", &["error: ", "another context", "kernel `store`"]),
    ("copy-other-context", "default", &["error: ", "belongs to another context"]),
    ("free-other-context", "default", &["error: zeMemFree: ", "belongs to another context"]),
    ("device-outside-context", "dual", &["error: ", "not among those"]),
    ("indirect-on-stack", "default", &["error: ", "indirect launch's read of plain host"]),
    ("queue-index", "tgllp", &["error: ", "no queue 1 in group 0"]),
];

/// Each case of `features.c`, and the options that it needs.
const FEATURES: &[(&str, &[&str])] = &[
    ("ipc", &[]),
    ("ipc", &["--check", "host,usage"]),
    ("ipc-peer-dies", &[]),
    ("ipc-while-running", &[]),
    ("descriptors", &[]),
    ("virtual-memory", &[]),
    ("virtual-memory", &["--check", "host,usage"]),
    ("many-pages", &[]),
    ("copy-queues", &["--device", "pvc"]),
    ("images", &["--no-checks"]),
    ("images", &["--check", "all"]),
    ("timer", &["--device", "pvc"]),
    ("monitoring", &[]),
    ("system-memory", &["--device", "full", "--check", "usage"]),
    ("pattern", &["--fill", "0x7fc00001"]),
    ("many-large", &[]),
    ("zeros", &[]),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("memory::a_crash_stays_a_crash", a_crash_stays_a_crash),
        trial("memory::forbidden_pages_are_named", forbidden_pages_are_named),
        trial("memory::tiles_follow_the_hierarchy", tiles_follow_the_hierarchy),
        trial("memory::sycl", sycl),
    ];
    trials.extend(BUGS.iter().map(|&(bug, device, words)| {
        trial(format!("memory::bug::{bug}"), move || is_named(bug, device, words))
    }));
    trials.extend(FEATURES.iter().map(|&(case, options)| {
        let name = format!("memory::feature::{case}{}", options.concat());
        trial(name, move || program("features", options, case).map(|mut it| passes(&mut it)))
    }));
    trials
}

fn source(name: &str) -> PathBuf {
    tools::repo("runner/tests/c/memory").join(name)
}

/// `zesim exec OPTIONS -- NAME MODULE CASE`. Each process builds each program once.
fn program(name: &'static str, options: &[&str], case: &str) -> Found<Command> {
    static BUILT: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    tools::file("/usr/include/level_zero/ze_api.h")?;
    let (mut gcc, folder) = (tools::program("gcc")?, PathBuf::from(env!("CARGO_TARGET_TMPDIR")));
    let [binary, module] = ["", ".spv"].map(|end| folder.join(format!("memory-{name}{end}")));
    let mut built = BUILT.lock().unwrap();
    if !built.contains(&name) {
        // Renamed into place, since another process may be running the last build.
        let fresh = binary.with_extension(std::process::id().to_string());
        // Binding a symbol lazily would overflow the small stack that a signal handler is given.
        gcc.args(["-g", "-Wall", "-pthread", "-Wl,-z,now"]).arg(source(&format!("{name}.c")));
        tools::ok(gcc.args(["-lze_loader", "-o"]).arg(&fresh));
        fs::rename(&fresh, &binary).unwrap();
        let text = fs::read_to_string(source("kernels.spvasm")).unwrap();
        fs::write(&fresh, zesim_spirv::assemble(&text).unwrap()).unwrap();
        fs::rename(&fresh, &module).unwrap();
        built.push(name);
    }
    let mut command = tools::zesim();
    command.arg("exec").args(options).arg("--").args([binary, module]).arg(case);
    Ok(command)
}

pub fn passes(command: &mut Command) {
    let Ran { code, stdout, stderr } = tools::run(command);
    let is_quiet = !stderr.contains("zesim: error") && !stderr.contains("zesim: warning");
    assert!(code == Some(0) && stdout == "PASS\n" && is_quiet, "{command:?}\n{stdout}{stderr}");
}

/// Holds that there is one report, with these words and the lines that are marked `// MARK`.
pub fn reports(command: &mut Command, words: &[&str], file: PathBuf, mark: &str) {
    let Ran { code, stdout, stderr } = tools::run(command);
    let output = format!("{command:?}\n{stdout}{stderr}");
    let is_error = words[0].starts_with("error");
    assert_eq!((code, &*stdout), (Some(is_error.into()), "PASS\n"), "{output}");
    let count = stderr.matches("zesim: error").count() + stderr.matches("zesim: warning").count();
    assert_eq!(count, 1, "{output}");
    let (text, name) = (fs::read_to_string(&file).unwrap(), file.file_name().unwrap().display());
    let marked = (1..).zip(text.lines()).filter(|(_, line)| line.ends_with(&format!("// {mark}")));
    let lines = marked.map(|(number, _)| format!("{name}:{number},"));
    for word in words.iter().map(|word| word.to_string()).chain(lines) {
        assert!(stderr.contains(&word), "no {word:?} in {output}");
    }
}

fn is_named(bug: &str, device: &str, words: &[&str]) -> Found<()> {
    let options = [&CHECKS[..], &["--device", device]].concat();
    let protections: &[&[&str]] =
        if bug.starts_with("host") { &[&[], &["no-keys"]] } else { &[&[]] };
    for &protection in protections {
        passes(program("bugs", &options, bug)?.arg("good").args(protection));
        let mut bad = program("bugs", &options, bug)?;
        reports(bad.arg("bad").args(protection), words, source("bugs.c"), bug);
    }
    if bug != "plain-pointer" && !bug.starts_with("image") {
        passes(program("bugs", &["--device", device], bug)?.arg("bad"));
    }
    Ok(())
}

fn a_crash_stays_a_crash() -> Found<()> {
    use std::os::unix::process::ExitStatusExt;
    let status = program("bugs", &CHECKS, "crash")?.arg("bad").output().unwrap().status;
    assert_eq!(status.signal(), Some(libc::SIGSEGV));
    Ok(())
}

fn forbidden_pages_are_named() -> Found<()> {
    let Ran { code, stdout, stderr } =
        tools::run(&mut program("features", &[], "forbidden-pages")?);
    assert_eq!((code, &*stdout), (Some(1), "PASS\n"), "{stderr}");
    for words in ["write to a read-only page", "page that is unmapped", "kernel `store`"] {
        assert!(stderr.contains(words), "no {words:?} in {stderr}");
    }
    Ok(())
}

fn tiles_follow_the_hierarchy() -> Found<()> {
    let views = [
        ("FLAT", "", "32/4/0()32/4/1()32/4/1()32/4/1()"),
        ("COMBINED", "2,3", "sub32/4/0()sub32/4/1()"),
        ("COMPOSITE", "", "64/8/0(sub32/4/0()sub32/4/0())64/8/1(sub32/4/1()sub32/4/1())"),
        ("COMPOSITE", "1.1", "32/4/0()"),
    ];
    let on_tiles = |case, hierarchy, mask| {
        let mut command = program("features", &["--device", "full"], case)?;
        command.env("ZE_FLAT_DEVICE_HIERARCHY", hierarchy).env("ZE_AFFINITY_MASK", mask);
        Ok(command)
    };
    for (hierarchy, mask, seen) in views {
        assert_eq!(tools::ok(&mut on_tiles("topology", hierarchy, mask)?), format!("{seen}PASS\n"));
    }
    passes(&mut on_tiles("tile-memory", "COMPOSITE", "")?);
    let unmatched = tools::run(&mut on_tiles("topology", "FLAT", "4")?).stderr;
    assert!(unmatched.contains("ZE_AFFINITY_MASK=4 names none"), "{unmatched}");
    Ok(())
}

fn sycl() -> Found<()> {
    let program = sycl_corpus::build("bugs", "memory")?;
    let bugs = [
        ("host", "error: the host reads device memory"),
        ("leak", "error: leak of 4 bytes in 1 device allocation"),
        ("leak-host", "error: leak of 8 bytes in 1 host allocation"),
    ];
    for adapter in ["v1", "v2"] {
        let run = || program.under_zesim(["exec", "--adapter", adapter].iter().chain(&CHECKS));
        for case in ["host", "async-free", "virtual"] {
            passes(run().args([case, "good"]));
        }
        for (bug, words) in bugs {
            reports(run().args([bug, "bad"]), &[words], program.folder.join("memory.cpp"), bug);
        }
    }
    Ok(())
}
