//! Seeded random kernels must give exactly the host's or PoCL's results, and dpnp's kernels NumPy's.
//!
//! Those for PoCL are about built-in functions, and `ZESIM_RANDOM_BATCHES` asks for more of them.
//! Those for the host are about control flow: `tests/random-kernels/run.py` runs any number.

mod generator;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;

use crate::tools::{self, Found, ok};

const BATCH: u64 = 6;

pub fn trials() -> Vec<Trial> {
    let batches = env::var("ZESIM_RANDOM_BATCHES").map_or(1, |count| count.parse().unwrap());
    let trial = |batch| {
        tools::trial(format!("random_kernels_agree_with_pocl::{batch}"), move || {
            compare(batch * BATCH)
        })
    };
    let dpnp = tools::trial("dpnp_agrees_with_numpy", dpnp_agrees_with_numpy);
    let host = tools::trial("random_kernels_agree_with_the_host", || random(&["--count", "100"]));
    let intact = tools::trial("random_kernels_raise_no_alarm", || {
        random(&["--seed", "200", "--count", "100", "--check", "race,uninit,align,usage"])
    });
    let mutants =
        tools::trial("random_mutants_are_caught", || random(&["--count", "100", "--mutants"]));
    (0..batches).map(trial).chain([host, intact, mutants, dpnp]).collect()
}

fn random(options: &[&str]) -> Found<()> {
    for tool in ["gcc", "clang-15", "llvm-spirv-15"] {
        tools::program(tool)?;
    }
    tools::file("/usr/include/level_zero/ze_api.h")?;
    let script = tools::repo("runner/tests/random-kernels/run.py");
    ok(tools::program("python3")?
        .arg(script)
        .arg("--zesim")
        .arg(tools::zesim_path())
        .args(options));
    Ok(())
}

/// A sample of what `bench/dpnp` runs. Its boolean index reads past a local array, to no effect.
fn dpnp_agrees_with_numpy() -> Found<()> {
    let script = "
import dpnp.tensor as dpt, numpy as np
host = np.arange(37, dtype='f4') * 7 % 11
x = dpt.asarray(host)
assert x.sycl_device.is_gpu
for ours, theirs in [
    (x[x > 3], host[host > 3]), (dpt.sum(x), host.sum()), (dpt.sort(x), np.sort(host)),
    (dpt.cumulative_sum(x), host.cumsum()), (dpt.exp(x), np.exp(host)),
]:
    np.testing.assert_allclose(dpt.asnumpy(ours), theirs, rtol=1e-6)
";
    let (loader, python) = (tools::new_loader()?, tools::installed("dpnp/bin/python")?);
    ok(tools::zesim()
        .args(["exec", "--loader"])
        .arg(loader)
        .arg("--")
        .arg(python)
        .args(["-c", script]));
    Ok(())
}

fn compare(first_seed: u64) -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("kernels.cl");
    let kernels: Vec<_> = (0..BATCH)
        .map(|index| generator::kernel(&format!("k{index}"), first_seed + index))
        .collect();
    fs::write(&source, [generator::PRELUDE, &kernels.concat()].concat()).unwrap();

    let expected = run_on_pocl(&source)?;
    assert_eq!(expected.lines().count(), kernels.len());
    let host = folder.path().join("level-zero");
    tools::compile_c(host_source(), &host)?;
    let runs = [("-O0", &[][..]), ("-O2", &[]), ("-O2", &["--no-checks"])];
    for ((level, flags), code) in runs.into_iter().flat_map(|run| [(run, "scalar"), (run, "simd")])
    {
        let module = source.with_file_name(format!("kernels{level}.spv"));
        if !module.exists() {
            translate(&source, level, &module)?;
        }
        let mut zesim = tools::zesim();
        zesim.arg("exec").args(flags).arg("--").args([&host, &module]).arg(BATCH.to_string());
        let actual = ok(zesim.env("ZESIM_CODE", code));
        assert_eq!(actual.lines().count(), kernels.len());
        for ((actual, expected), kernel) in actual.lines().zip(expected.lines()).zip(&kernels) {
            assert_eq!(
                actual,
                expected,
                "at {level} {flags:?} as {code} code, in\n{}{kernel}",
                generator::PRELUDE
            );
        }
    }
    Ok(())
}

fn host_source() -> PathBuf {
    tools::repo("runner/tests/interop/kernels/host.c")
}

fn run_on_pocl(source: &Path) -> Found<String> {
    tools::file("/usr/include/CL/cl.h")?;
    let (vendor, host) =
        (tools::file("/etc/OpenCL/vendors/pocl.icd")?, source.with_file_name("opencl"));
    ok(tools::program("gcc")?.arg(host_source()).args(["-DOPENCL", "-lOpenCL", "-o"]).arg(&host));
    let mut pocl = Command::new(host);
    pocl.env("OCL_ICD_VENDORS", vendor).env("POCL_CACHE_DIR", source.with_file_name("cache"));
    Ok(ok(pocl.arg(source).arg(BATCH.to_string())))
}

fn translate(source: &Path, level: &str, module: &Path) -> Found<()> {
    let bitcode = module.with_extension("bc");
    let options = ["-cl-std=CL1.2", "-target", "spir64", "-emit-llvm", "-w", "-c", level];
    ok(tools::program("clang-15")?.args(options).arg(source).arg("-o").arg(&bitcode));
    // Debian's translator cannot take `freeze`, which the optimiser emits.
    let mut translator = tools::dpcpp("compiler/llvm-spirv")?;
    translator.args([
        "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers",
        "--spirv-allow-unknown-intrinsics",
    ]);
    ok(translator.arg(&bitcode).arg("-o").arg(module));
    Ok(())
}
