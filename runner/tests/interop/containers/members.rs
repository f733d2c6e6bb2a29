//! Which members of DPC++'s own archives reach the device link, for each kind of payload.

use super::{corpus, inspect};
use crate::tools::{self, Found, ok, program, run, trial, zesim};
use libtest_mimic::Trial;
use serde_json::json;
use std::fs;

struct Row {
    name: &'static str,
    object: &'static str,
    archive: &'static str,
    calls_inlib: bool,
    kernels: &'static [&'static str],
}

const MAIN: Row = Row {
    name: "main_and_gnu",
    object: "main",
    archive: "gnu",
    calls_inlib: false,
    kernels: &["_ZTS4Fill", "_ZTS5Chain"],
};
const DEVREF: Row =
    Row { name: "devref_and_gnu", object: "devref", kernels: &["_ZTS6DevRef"], ..MAIN };
const ROWS: [Row; 5] = [
    MAIN,
    Row { name: "main_and_reversed", archive: "reversed", ..MAIN },
    DEVREF,
    Row { name: "devref_and_reversed", archive: "reversed", ..DEVREF },
    Row {
        name: "host_call_to_inlib",
        calls_inlib: true,
        kernels: &["_ZTS4Fill", "_ZTS5Chain", "_ZTS5InLib"],
        ..MAIN
    },
];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![trial("containers::translator_beside_icpx", translator_beside_icpx)];
    for row in &ROWS {
        for payload in ["bc", "spv", "new"] {
            let name = format!("containers::members::{}::{payload}", row.name);
            trials.push(trial(name, move || link(row, payload)));
        }
    }
    trials
}

fn link(row: &Row, payload: &str) -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let (caller, output) = (folder.path().join("caller.o"), folder.path().join("out.spv"));
    let mut link = zesim();
    link.arg("link").arg(corpus(&format!("icpx/{payload}_{}.o", row.object)));
    if row.calls_inlib {
        let source = caller.with_extension("c");
        fs::write(&source, "void _Z5inlibPi(int *); void call(int *p) { _Z5inlibPi(p); }").unwrap();
        ok(program("gcc")?.arg("-c").arg(source).arg("-o").arg(&caller));
        link.arg(caller);
    }
    link.arg(corpus(&format!("archive/{}_{payload}.a", row.archive)));
    if payload != "spv" {
        link.arg("--llvm-spirv").arg(tools::installed("dpcpp/bin/compiler/llvm-spirv")?);
    }
    let ran = run(link.arg("--library").arg("-o").arg(&output));
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);

    let linked = &inspect(&output)[0];
    assert_eq!(linked["kernels"], json!(row.kernels));
    assert_eq!(linked["exports"], json!(["_Z2a1i", "_Z2a2i"]));
    assert_eq!(linked["imports"], json!([]));
    let loses_a_kernel = row.archive == "gnu" && !row.calls_inlib;
    assert_eq!(ran.stderr.contains("_ZTS5InLib"), loses_a_kernel, "{}", ran.stderr);
    if payload != "spv" {
        ok(tools::dpcpp("spirv-val")?.arg(output));
    }
    Ok(())
}

fn translator_beside_icpx() -> Found<()> {
    let bin = tools::installed("dpcpp/bin/icpx")?.with_file_name("");
    let output = tempfile::NamedTempFile::new().unwrap();
    let inputs = [corpus("partial/bc.o")];
    ok(zesim().arg("link").args(inputs).arg("-o").arg(output.path()).env("PATH", bin));
    assert_eq!(inspect(output.path())[0]["kernels"], json!(MAIN.kernels));
    Ok(())
}
