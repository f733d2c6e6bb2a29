//! Real SYCL programs on the simulator.

use crate::sycl_corpus::{self, Program};
use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;
use std::process::Command;

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("sycl::persistent_cache", persistent_cache),
        trial("sycl::dispatch_through_handles", dispatch_through_handles),
        trial("sycl::aspects_of_every_profile", aspects_of_every_profile),
        trial("sycl::device_profiles", device_profiles),
    ];
    for folder in ["corpus", "apps", "intel"] {
        trials.extend(sycl_corpus::recipes(folder).into_iter().map(|(name, _)| {
            trial(format!("sycl::{folder}::{name}"), move || {
                // The code that DPC++ makes for a hierarchical kernel has races of equal values.
                let checks = if name == "imaging" { "all,-leak,-race" } else { "all,-leak" };
                passes_in_every_mode(&sycl_corpus::build(folder, &name)?, checks);
                Ok(())
            })
        }));
    }
    trials
}

fn passes_in_every_mode(program: &Program, checks: &str) {
    for adapter in ["v1", "v2"] {
        let under = |options: &[&str]| {
            program.under_zesim(["exec", "--adapter", adapter].iter().chain(options))
        };
        passes(&mut under(&[]));
        passes(&mut under(&["--force-link"]));
        passes(&mut under(&["--check", checks]));
        let layer = ["ZE_ENABLE_VALIDATION_LAYER", "ZE_ENABLE_PARAMETER_VALIDATION"];
        passes(under(&[]).envs(layer.map(|name| (name, "1"))));
    }
}

/// Also holds that the checks raise no false alarm, and that no unsupported call is made.
fn passes(command: &mut Command) {
    let tools::Ran { code, stdout, stderr } = tools::run(command);
    // One program asks for more memory than there is, on purpose.
    let expected = |line: &str| line.starts_with("zesim: note: zeMemAlloc");
    let is_quiet = stderr.lines().all(|line| !line.contains("zesim:") || expected(line));
    let clean = code == Some(0) && stdout.ends_with("PASS\n") && is_quiet;
    assert!(clean, "{command:?}: {code:?}\n{stdout}\n{stderr}");
}

/// As on a machine with a second driver, the loader finds our tables through each handle.
fn dispatch_through_handles() -> Found<()> {
    for adapter in ["v1", "v2"] {
        let program = sycl_corpus::build("apps", "pipeline")?;
        let mut command = program.under_zesim(["exec", "--adapter", adapter]);
        passes(command.env("ZE_ENABLE_LOADER_INTERCEPT", "1"));
    }
    Ok(())
}

fn aspects_of_every_profile() -> Found<()> {
    let program = sycl_corpus::build("corpus", "aspects")?;
    for name in zesim_control::Profile::built_in_names() {
        let mut command = program.under_zesim(["exec", "--device", name]);
        passes(command.env("ZE_FLAT_DEVICE_HIERARCHY", "COMBINED"));
    }
    Ok(())
}

fn persistent_cache() -> Found<()> {
    let program = sycl_corpus::build("corpus", "spec_const")?;
    let folder = tempfile::tempdir().unwrap();
    let summary = folder.path().join("summary.json");
    for format in ["spirv", "native"] {
        let mut command = program.under_zesim(["exec", "--summary", summary.to_str().unwrap()]);
        passes(command.env("SYCL_CACHE_PERSISTENT", "1").env("SYCL_CACHE_DIR", folder.path()));
        let summary: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&summary).unwrap()).unwrap();
        assert_eq!(summary["modules"][0]["format"], format);
    }
    Ok(())
}

/// Each profile takes the runtime down other paths: host buffers, immediate lists, two devices.
fn device_profiles() -> Found<()> {
    let runs = [
        ("tgllp", "corpus", "buffers"),
        ("pvc", "corpus", "events"),
        ("pvc", "apps", "pipeline"),
        ("minimal", "corpus", "reduction"),
        ("dual", "apps", "pipeline"),
    ];
    for (profile, folder, name) in runs {
        passes(&mut sycl_corpus::build(folder, name)?.under_zesim(["exec", "--device", profile]));
    }
    let doubles = sycl_corpus::build("apps", "solver")?;
    let refused = tools::run(&mut doubles.under_zesim(["exec", "--device", "tgllp"]));
    assert!(refused.code != Some(0) && refused.stderr.contains("fp64"), "{}", refused.stderr);
    let matrices = sycl_corpus::build("intel", "esimd")?;
    let refused = tools::run(&mut matrices.under_zesim(["exec", "--device", "mtl"]));
    assert!(refused.code != Some(0) && refused.stderr.contains("XMX"), "{}", refused.stderr);
    Ok(())
}
