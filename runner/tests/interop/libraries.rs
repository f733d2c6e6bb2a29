//! What libraries need beyond Level Zero, and a little of oneMKL. `tests/libraries/run.py` has the rest.

use crate::scene::Scene;
use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("libraries::onemkl_is_right_with_no_option", onemkl),
        trial("libraries::opencl_c_compiles_under_either_loader", opencl),
        trial("libraries::sycl_does_not_see_the_opencl_device", hidden_from_sycl),
        trial("libraries::a_suppressed_fault_keeps_its_data", suppressed),
        trial("libraries::a_given_loader_answers_to_the_system_path", system_path),
    ]
}

fn compiler() -> Found<()> {
    tools::program("clang-15").and(tools::program("llvm-spirv-15")).map(drop)
}

/// `zesim exec OPTIONS`, up to the arguments of a Python that has dpnp.
fn dpnp(options: &str) -> Found<String> {
    let (python, libraries) = (tools::installed("dpnp/bin/python")?, tools::installed("dpnp/lib")?);
    Ok(format!(
        "LD_LIBRARY_PATH={} zesim exec {options} {} -B",
        libraries.display(),
        python.display()
    ))
}

fn opencl_scene() -> Found<Scene> {
    let scene = Scene::with(&[])?;
    compiler()?;
    tools::file("/usr/include/CL/cl.h").and(tools::file("/usr/include/level_zero/ze_api.h"))?;
    tools::program("gcc")?;
    scene.ok("gcc $REPO/runner/tests/c/opencl.c -lze_loader -lOpenCL -o opencl");
    Ok(scene)
}

fn onemkl() -> Found<()> {
    compiler()?;
    let cases =
        "matmul-big gemv cholesky-f4-24 cholesky-f8-24 cholesky-f8-600 fft-1000 vector-host";
    let run = format!("{} $REPO/runner/tests/libraries/onemkl.py {cases}", dpnp("")?);
    Scene::with(&[])?.says(&run, 0, &["PASS", "cannot run GPU machine code", "`*gemm_kernel`"]);
    Ok(())
}

fn opencl() -> Found<()> {
    let (scene, khronos) = (opencl_scene()?, tools::installed("dpnp/lib")?);
    let refusal = "clCreateCommandQueueWithProperties is not supported";
    scene.says("zesim exec --device dual ./opencl a.spv twin", 0, &["PASS", refusal]);
    let alone = format!("OCL_ICD_VENDORS=$PWD LD_LIBRARY_PATH={}", khronos.display());
    scene.says(&format!("{alone} zesim exec ./opencl a.spv twin"), 0, &["PASS"]);
    scene.says("zesim exec env ZESIM_OPENCL=0 ./opencl a.spv absent", 0, &["PASS"]);
    let advice = "apt-get install clang-15 llvm-spirv-15";
    scene.says("zesim exec env PATH=/none ./opencl a.spv no-compiler", 0, &["PASS", advice]);
    Ok(())
}

fn hidden_from_sycl() -> Found<()> {
    let script = "import dpctl; [print(it.name, it.backend) for it in dpctl.get_devices()]";
    let run = format!("{} -c '{script}'", dpnp("env ONEAPI_DEVICE_SELECTOR=*:*")?);
    let listed = Scene::with(&[])?.says(&run, 0, &["simulator backend_type.level_zero"]);
    assert_eq!(listed.matches("simulator").count(), 1, "{listed}");
    Ok(())
}

fn suppressed() -> Found<()> {
    let scene = opencl_scene()?;
    scene.says("zesim exec ./opencl a.spv namesake", 1, &["out-of-bounds read", "sgemm_kernel"]);
    let entries = "{library: opencl, kernel: s*}, {library: opencl, memory: freed-in-flight}";
    scene.ok(&format!("echo '{{version: 1, suppressions: [{entries}]}}' > all.yaml"));
    scene.says(
        "zesim exec --suppress all.yaml ./opencl a.spv freed-before",
        1,
        &["use after free"],
    );
    scene.says("zesim exec --suppress all.yaml ./opencl a.spv suppressed", 0, &["PASS"]);
    Ok(())
}

fn system_path() -> Found<()> {
    let script = r#"import ctypes
print(ctypes.CDLL("/usr/lib/x86_64-linux-gnu/libze_loader.so.1").zesInit(0))"#;
    let loader = format!("--loader {}", tools::new_loader()?.display());
    assert_eq!(Scene::with(&[])?.ok(&format!("{} -c '{script}'", dpnp(&loader)?)), "0\n");
    Ok(())
}
