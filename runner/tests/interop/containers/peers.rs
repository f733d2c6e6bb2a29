//! The vendors' tools read what we write, and we read what they write.

use super::{corpus, inspect};
use crate::tools::{self, Found, ok, program, trial, zesim};
use libtest_mimic::Trial;
use serde_json::json;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("containers::unbundled_by::llvm15", || {
            unbundle(program("clang-offload-bundler-15")?)
        }),
        trial("containers::unbundled_by::llvm22", || {
            unbundle(program("clang-offload-bundler-22")?)
        }),
        trial("containers::unbundled_by::dpcpp", || {
            unbundle(tools::dpcpp("compiler/clang-offload-bundler")?)
        }),
        trial("containers::clang_offload_extract_reads_our_wrapper", extract_from_wrapper),
        trial("containers::thin_archive_of_an_archive", thin_archive_of_an_archive),
        trial("containers::lld_keeps_what_our_wrapper_needs", lld_collects_garbage),
        trial("containers::ar_reads_our_device_library", device_library),
    ];
    for (name, options, devices) in [
        ("patch_tokens", "-device tgllp", &["tgllp"][..]),
        ("zebin", "-device tgllp --format zebin", &["tgllp"]),
        ("fat", "-device skl,tgllp", &["9.0.9", "12.0.0"]),
        ("fat_zebin", "-device skl,tgllp --format zebin", &["9.0.9", "12.0.0"]),
        ("without_spirv", "-device skl -exclude_ir", &["skl"]),
    ] {
        trials.push(trial(format!("containers::ocloc::{name}"), move || ocloc(options, devices)));
    }
    trials
}

fn unbundle(mut bundler: Command) -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    // LLVM 22 insists on a triple of four parts, though the last may be empty.
    let images = [
        ("openmp-spirv64-unknown-unknown-", corpus("bare/a2.spv")),
        ("hip-spir64-unknown-unknown-", corpus("bare/a2.bc")),
    ];
    let arguments = images.iter().map(|(id, path)| format!("{id}={}", path.display()));
    let mut bundle = zesim();
    bundle.arg("bundle").arg(corpus("icpx/host_only.o")).args(arguments);
    ok(bundle.args(["-o", "fat.o"]).current_dir(&folder));

    let targets =
        format!("--targets=host-x86_64-unknown-linux-gnu,{},{}", images[0].0, images[1].0);
    let outputs = ["--output=host", "--output=0", "--output=1"];
    bundler.args(["--unbundle", "--type=o", "--input=fat.o", &targets]).args(outputs);
    ok(bundler.current_dir(&folder));
    for (index, (id, path)) in images.iter().enumerate() {
        let unbundled = fs::read(folder.path().join(index.to_string())).unwrap();
        assert!(unbundled == fs::read(path).unwrap(), "{id}");
    }
    Ok(())
}

fn extract_from_wrapper() -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let image = format!("spir64={}", corpus("bare/main.spv").display());
    ok(zesim().args(["wrap", "--kind", "sycl", &image, "-o", "wrapped.o"]).current_dir(&folder));
    ok(program("gcc")?.args(["-shared", "wrapped.o", "-o", "lib.so"]).current_dir(&folder));
    let mut extract = tools::dpcpp("compiler/clang-offload-extract")?;
    ok(extract.args(["--stem=image", "lib.so"]).current_dir(&folder));
    let extracted = fs::read(folder.path().join("image.0")).unwrap();
    assert!(extracted == fs::read(corpus("bare/main.spv")).unwrap());
    Ok(())
}

fn lld_collects_garbage() -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let image = format!("spirv64={}", corpus("bare/main.spv").display());
    ok(zesim().args(["wrap", "--kind", "openmp", &image, "-o", "wrapped.o"]).current_dir(&folder));
    let mut lld = tools::dpcpp("compiler/ld.lld")?;
    ok(lld.args(["-shared", "--gc-sections", "wrapped.o", "-o", "lib.so"]).current_dir(&folder));
    assert_eq!(inspect(&folder.path().join("lib.so"))[0]["kernels"], json!(["chain"]));
    Ok(())
}

fn thin_archive_of_an_archive() -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let (thin, inputs) =
        (folder.path().join("thin.a"), ["archive/gnu_spv.a", "icpx/spv_main.o"].map(corpus));
    ok(program("ar")?.arg("rcsT").arg(&thin).args(&inputs));
    let hashes = |file: &PathBuf| inspect(file).into_iter().map(|mut image| image["sha256"].take());
    assert!(hashes(&thin).eq(inputs.iter().flat_map(hashes)));
    assert_eq!(inspect(&thin)[1]["member"], "a2.o");
    Ok(())
}

fn device_library() -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let input = corpus("archive/duplicate_names.a");
    ok(zesim().arg("extract").arg(input).args(["--archive", "device.a"]).current_dir(&folder));
    ok(program("ar")?.args(["x", "device.a"]).current_dir(&folder));
    let second = fs::read(folder.path().join("00002-same-openmp-spirv64.spv")).unwrap();
    assert!(second == fs::read(corpus("bare/a2.spv")).unwrap());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
    Ok(())
}

fn ocloc(options: &str, devices: &[&str]) -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let inputs = [corpus("bare/main.spv"), corpus("bare/a1.spv")];
    let mut link = tools::dpcpp("spirv-link")?;
    link.args(["--create-library", "--allow-partial-linkage", "-o", "in.spv"]).args(inputs);
    ok(link.current_dir(&folder));
    let mut ocloc = program("ocloc")?;
    ocloc.args("compile -spirv_input -file in.spv -output out -output_no_suffix".split(' '));
    ok(ocloc
        .args(["-options", "-library-compilation"])
        .args(options.split(' '))
        .current_dir(&folder));

    let image = &inspect(&folder.path().join("out"))[0];
    let found = [&image["kind"], &image["kernels"], &image["exports"], &image["imports"]];
    assert_eq!(found, [&json!("native"), &json!(["chain"]), &json!(["a1"]), &json!(["a2"])]);
    assert_eq!(image["native"]["devices"], json!(devices));
    let source = inspect(&folder.path().join("in.spv")).remove(0)["sha256"].take();
    let embedded = if options.contains("-exclude_ir") { json!(null) } else { source };
    assert_eq!(image["native"]["spirv_sha256"], embedded);
    Ok(())
}
