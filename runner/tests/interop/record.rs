//! Summaries, recordings, comparisons and injected faults on real programs.

use crate::sycl_corpus;
use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;
use std::fs;
use std::path::Path;
use std::process::Command;

const THROWS: &str = "exception at the kernel";

/// A name, the argument of `--fail`, and what `error_paths` must print on adapters v1 and v2. The
/// runtime tries again when a module or a kernel runs out of memory, and v2 makes four allocations
/// of its own with the queue.
const FAULTS: &[(&str, &str, [&str; 2])] = &[
    ("module", "zeModuleCreate:1:MODULE_BUILD_FAILURE", [THROWS; 2]),
    ("module_retried", "zeModuleCreate:1:OUT_OF_HOST_MEMORY", ["result 42"; 2]),
    ("kernel", "zeKernelCreate:1+:OUT_OF_HOST_MEMORY", [THROWS; 2]),
    ("first_allocation", "zeMemAllocShared:1:OUT_OF_DEVICE_MEMORY", ["null pointer", "exception"]),
    ("fifth_allocation", "zeMemAllocShared:5:OUT_OF_DEVICE_MEMORY", ["result 42", "null pointer"]),
    ("launch", "zeCommandListAppendLaunchKernel:1:OUT_OF_DEVICE_MEMORY", [THROWS; 2]),
    ("loss_at_launch", "zeCommandListAppendLaunchKernel:1:DEVICE_LOST", [THROWS; 2]),
    ("loss_in_wait", "zeEventHostSynchronize:1:DEVICE_LOST", [THROWS; 2]),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("compare::a_linker_option_is_a_false_error", linker_option),
        trial("compare::a_cache_hit_is_a_false_error", cache_hit),
        trial("compare::an_expected_build_call_is_a_false_error", expected_build_call),
        trial("compare::a_runtime_that_never_sees_the_variable", ignored_variable),
        trial("record::a_cached_binary_replays", cached_binary),
    ];
    for (name, _) in sycl_corpus::recipes("corpus") {
        trials.push(trial(format!("compare::same::{name}"), move || same(&name)));
    }
    for &(name, fault, expected) in FAULTS {
        for (adapter, expected) in ["v1", "v2"].into_iter().zip(expected) {
            let test = move || error_path(adapter, fault, expected);
            trials.push(trial(format!("fail::{name}::{adapter}"), test));
        }
    }
    trials
}

fn same(name: &str) -> Found<()> {
    let output = tools::ok(&mut sycl_corpus::build("corpus", name)?.under_zesim(["compare"]));
    assert!(output.contains("\nsame:"), "{output}");
    Ok(())
}

#[track_caller]
fn assert_verdict(compare: &mut Command, expected: &str) {
    let ran = tools::run(compare);
    assert!(ran.stdout.contains(expected), "{}{}", ran.stdout, ran.stderr);
    assert_eq!(ran.code, Some(1));
}

fn usm(args: &[&str]) -> Found<Command> {
    Ok(sycl_corpus::build("corpus", "usm")?.under_zesim(args))
}

/// `zesim compare` on a shell script, in which `$0` is a SYCL program.
fn compare_script(script: &str) -> Found<Command> {
    let mut program = sycl_corpus::build("corpus", "usm")?;
    let usm = std::mem::replace(&mut program.path, "sh".into());
    let mut command = program.under_zesim(["compare"]);
    command.args(["-c", script]).arg(usm);
    Ok(command)
}

fn with_cache<'a>(command: &'a mut Command, cache: &Path) -> &'a mut Command {
    command.env("SYCL_CACHE_PERSISTENT", "1").env("SYCL_CACHE_DIR", cache)
}

fn linker_option() -> Found<()> {
    let expected = "known false error: a linker option, `-g`";
    assert_verdict(usm(&["compare"])?.env("SYCL_PROGRAM_LINK_OPTIONS", "-g"), expected);
    Ok(())
}

fn cache_hit() -> Found<()> {
    let cache = tempfile::tempdir().unwrap();
    let expected = "known false error: a hit in the persistent cache";
    assert_verdict(with_cache(&mut usm(&["compare"])?, cache.path()), expected);
    Ok(())
}

fn expected_build_call() -> Found<()> {
    let script = "SYCL_UR_TRACE=2 \"$0\" | grep -o urProgramBuild";
    assert_verdict(&mut compare_script(script)?, "known false error: an expected build call");
    Ok(())
}

fn ignored_variable() -> Found<()> {
    let expected = "ignored: SYCL_FORCE_LINK had no effect: the runtime's trace shows builds";
    assert_verdict(&mut compare_script("env -u SYCL_FORCE_LINK \"$0\"")?, expected);
    Ok(())
}

fn cached_binary() -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let (cache, recording) = (folder.path().join("cache"), folder.path().join("recording"));
    tools::ok(with_cache(&mut usm(&["exec"])?, &cache));
    tools::ok(with_cache(&mut usm(&["exec", "--record", recording.to_str().unwrap()])?, &cache));
    let case = fs::read_to_string(recording.join("recording.yaml")).unwrap();
    assert!(case.contains("format: native"), "{case}");
    tools::ok(tools::zesim().arg("test").arg(recording));
    Ok(())
}

fn error_path(adapter: &str, fault: &str, expected: &str) -> Found<()> {
    let program = sycl_corpus::build("faults", "error_paths")?;
    let output =
        tools::ok(&mut program.under_zesim(["exec", "--adapter", adapter, "--fail", fault]));
    assert!(output.contains(expected), "{output}");
    Ok(())
}
