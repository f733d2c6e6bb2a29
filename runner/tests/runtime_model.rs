//! How `zesim test` reports the runtime model's steps when they do not pass.

use rstest::rstest;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Runs a case of one step in mode `link`, and returns its status and all that was printed.
fn run(step: &str, expect: &str) -> (String, String) {
    let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("cases").join("inputs");
    let search = serde_json::json!([inputs.join("modules"), inputs.join("containers")]);
    let head = format!("version: 1\ntitle: t\nclass: spec\nsearch: {search}\nsteps:\n");
    let folder = tempfile::tempdir().unwrap();
    let case = format!("{head}  - {step}\n    expect: {expect}\n");
    fs::write(folder.path().join("case.yaml"), case).unwrap();

    let mut zesim = Command::new(env!("CARGO_BIN_EXE_zesim"));
    zesim.args(["test", "case.yaml", "--mode", "link", "--report", "out"]);
    let output = zesim.current_dir(&folder).output().unwrap();
    let results = fs::read(folder.path().join("out/results.json")).unwrap();
    let results: Value = serde_json::from_slice(&results).unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (results["cases"][0]["status"].as_str().unwrap().to_owned(), printed)
}

#[rstest]
#[case("{members: [a1.o]}", r#"["a1.o","a2.o"]"#)]
#[case("{warnings: [unused]}", "`warnings`")]
#[case("{calls: [il, link]}", r#"["il","il","il","compile","compile","compile","link"]"#)]
#[case("{modules: {created: 3}}", "`modules.created`")]
#[case("{modules: {inputs: [2]}}", "[3]")]
#[case("{modules: {names: [[a1.o]]}}", r#"[["llvm15_main.o","a1.o","a2.o"]]"#)]
#[case("{modules: {flags: [[-g, -g, -g]]}}", r#"[["","",""]]"#)]
#[case("{modules: {formats: [native]}}", r#"["spirv"]"#)]
#[case("{modules: {descriptors: [false]}}", "[true]")]
#[case("{modules: {devices: [1]}}", "[0]")]
#[case("{modules: {dynamic_links: [3]}}", "`modules.dynamic_links`")]
#[case("{kernels: [other]}", "chain")]
#[case("{unresolved: [a2]}", "`unresolved`")]
#[case("{error: build}", "no error")]
#[case("{false_error: aot_image}", "false error")]
fn a_wrong_expectation_fails_at_its_line(#[case] expect: &str, #[case] message: &str) {
    let step = "program: {name: app, inputs: [bundler/llvm15_main.o, archive/gnu_llvm15.a]}";
    let (status, printed) = run(step, expect);
    assert_eq!(status, "fail", "{printed}");
    assert!(printed.contains("case.yaml:7") && printed.contains(message), "{printed}");
}

#[rstest]
#[case("aot: true", "{kernels: [ka]}", "an AOT image")]
#[case("link_options: -g", "{kernels: [ka]}", "linker options")]
#[case("device: 0", "{calls: [il, build]}", "a build call")]
fn a_false_error_is_a_skip(#[case] option: &str, #[case] expect: &str, #[case] cause: &str) {
    let step = format!("program: {{name: app, inputs: [kernel-a.spvasm], {option}}}");
    let (status, printed) = run(&step, expect);
    assert_eq!(status, "skip", "{printed}");
    assert!(printed.contains("known false error") && printed.contains(cause), "{printed}");
}

#[test]
fn a_missing_build_call_does_not_hide_a_failed_link() {
    let step = "program: {name: app, inputs: [import-fn.spvasm]}";
    let (status, printed) = run(step, "{calls: [il, build]}");
    assert_eq!(status, "fail", "{printed}");
    assert!(printed.contains("MODULE_LINK_FAILURE"), "{printed}");
}

#[rstest]
#[case("program: {name: app}", "either `inputs` or `executable`")]
#[case("program: {name: app, inputs: [src/a1.cl]}", "a1.cl")]
#[case("program: {name: app, inputs: [archive/gnu_llvm15.a]}", "no device image")]
#[case("program: {name: app, executable: linked/libdeps_a2.so}", "has no kernel")]
#[case("program: {name: app, inputs: [empty.spvasm], device_libraries: .}", "libsycl-fallback")]
#[case("bundle: {name: app, inputs: [icpx/bc_main.o]}", "LLVM bitcode")]
#[case("syclbin: {name: app, state: object, file: bare/a1.spv}", "not a SYCLBIN")]
#[case("link: {name: app, bundles: [nope]}", "`nope`")]
fn a_mistake_in_a_step_is_named(#[case] step: &str, #[case] message: &str) {
    let (status, printed) = run(step, "{modules: {created: 1}}");
    assert_eq!(status, "fail", "{printed}");
    assert!(printed.contains("case.yaml:6") && printed.contains(message), "{printed}");
}
