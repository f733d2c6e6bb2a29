//! The whole way for two targets: bundle, archive, either route to the device link, wrap, host link,
//! and load.

use super::{corpus, inspect, payload};
use crate::tools::{self, Found, ok, program, trial, zesim};
use libtest_mimic::Trial;
use serde_json::json;
use std::fs;
use std::path::Path;
use std::process::Command;

const SOURCES: [&str; 4] = ["main", "a1", "a2", "unused"];
const TARGETS: [&str; 2] = ["spirv64", "spir64"];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![trial("containers::chain::real_sycl_program", real_sycl_program)];
    for kind in ["sections", "openmp", "sycl"] {
        trials.push(trial(format!("containers::chain::{kind}"), move || chain(kind)));
    }
    trials
}

/// Runs a command line, whose words hold no spaces, in `folder`.
fn sh(folder: &Path, line: &str) -> Found<String> {
    let (name, arguments) = line.split_once(' ').unwrap();
    let mut command = if name == "zesim" { zesim() } else { program(name)? };
    Ok(ok(command.args(arguments.split(' ')).current_dir(folder)))
}

/// Fat objects whose targets differ: one has OpenCL C's code, the other DPC++'s.
fn make_library(folder: &Path) -> Found<()> {
    for name in SOURCES {
        fs::copy(corpus(&format!("src/{name}.cl")), folder.join(format!("{name}.c"))).unwrap();
        fs::write(folder.join("cl.spv"), payload(&format!("bundler/llvm15_{name}.o"))).unwrap();
        fs::write(folder.join("sycl.spv"), payload(&format!("icpx/spv_{name}.o"))).unwrap();
        sh(folder, &format!("gcc -c {name}.c -o host.o"))?;
        let images = "openmp-spirv64-unknown-unknown=cl.spv sycl-spir64-unknown-unknown=sycl.spv";
        sh(folder, &format!("zesim bundle host.o {images} -o {name}.o"))?;
    }
    sh(folder, "ar rcs libabc.a unused.o a2.o a1.o").map(drop)
}

fn link_by_each_route(folder: &Path, target: &str) -> Found<()> {
    sh(folder, "ld -r main.o libabc.a -o partial.o")?;
    sh(folder, &format!("zesim extract libabc.a --target {target} --archive device.a"))?;
    let (kernels, exports) = match target {
        "spirv64" => (json!(["chain"]), json!(["a1", "a2"])),
        _ => (json!(["_ZTS4Fill", "_ZTS5Chain"]), json!(["_Z2a1i", "_Z2a2i"])),
    };
    for (route, inputs) in
        [("archive", "main.o -L. -labc"), ("unpacked", "main.o device.a"), ("partial", "partial.o")]
    {
        let output = format!("{route}-{target}.spv");
        sh(folder, &format!("zesim link {inputs} --target {target} --library -o {output}"))?;
        let linked = &inspect(&folder.join(output))[0];
        let found = [&linked["kernels"], &linked["exports"], &linked["imports"]];
        assert_eq!(found, [&kernels, &exports, &json!([])], "{route} for {target}");
    }
    Ok(())
}

fn chain(kind: &str) -> Found<()> {
    tools::file("/usr/include/level_zero/ze_api.h")?;
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    make_library(folder)?;
    TARGETS.iter().try_for_each(|target| link_by_each_route(folder, target))?;
    fs::write(folder.join("hook.c"), include_str!("hook.c")).unwrap();
    sh(folder, &format!("gcc -Wall -c hook.c -D{}", kind.to_uppercase()))?;

    for (route, host) in [("archive", "main.o libabc.a -pie"), ("partial", "partial.o -no-pie")] {
        let files = TARGETS.map(|target| format!("{route}-{target}.spv"));
        let images = format!("spirv64={} spir64={}", files[0], files[1]);
        sh(folder, &format!("zesim wrap --kind {kind} {images} -o wrapped.o"))?;
        let flags = "-Wl,--gc-sections,--fatal-warnings -lze_loader";
        sh(folder, &format!("gcc {host} wrapped.o hook.o {flags} -o program"))?;

        let linked = files.map(|file| inspect(&folder.join(file)).remove(0));
        let (first, second) = (&linked[0]["size"], &linked[1]["size"]);
        let expected =
            format!("{first} bytes: chain\n{second} bytes: _ZTS4Fill _ZTS5Chain\ndone\n");
        assert_eq!(sh(folder, "zesim exec -- ./program")?, expected);
        let embedded = inspect(&folder.join("program"));
        assert!(
            embedded
                .iter()
                .map(|image| &image["sha256"])
                .eq(linked.iter().map(|image| &image["sha256"]))
        );
    }
    Ok(())
}

/// DPC++'s own runtime takes our descriptor, with no offload tool in the link.
fn real_sycl_program() -> Found<()> {
    let libraries = tools::installed("dpcpp/lib")?;
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::copy(corpus("icpx/spv_main.o"), folder.join("main.o")).unwrap();
    fs::copy(corpus("archive/reversed_spv.a"), folder.join("libabc.a")).unwrap();
    sh(folder, "zesim link main.o libabc.a -o linked.spv")?;
    sh(folder, "zesim wrap --kind sycl spir64=linked.spv -o wrapped.o")?;
    let in_folder =
        |command: &mut Command| ok(command.current_dir(folder).env("LD_LIBRARY_PATH", &libraries));
    let objects = ["main.o", "libabc.a", "wrapped.o", "-lsycl", "-o", "program"];
    in_folder(tools::dpcpp("icpx")?.args(objects));
    assert_eq!(in_folder(zesim().args(["exec", "--", "./program"])), "1037\n");
    Ok(())
}
