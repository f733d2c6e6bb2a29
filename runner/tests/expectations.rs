//! Every kind of expectation can fail, and says so in words that a stranger can act on.

use rstest::rstest;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The steps that the tables add to begin on line 8.
const START: &str = "version: 1\ntitle: A case\nclass: spec\nsearch: [cases/inputs/modules]\nsteps:
- create: {name: app, inputs: [kernel-a.spvasm]}
- kernel: {module: app, name: ka}\n";

fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The result of each mode, for a case that stands in the root of the repository.
fn results(case: &str, mode: &str) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(repo("cases"), folder.path().join("cases")).unwrap();
    fs::write(folder.path().join("example.yaml"), case).unwrap();
    let mut zesim = Command::new(env!("CARGO_BIN_EXE_zesim"));
    zesim.args(["test", "example.yaml", "--report", "report", "--mode", mode]);
    let output = zesim.current_dir(&folder).output().unwrap();
    let report = fs::read(folder.path().join("report/results.json"));
    let report: Value =
        serde_json::from_slice(&report.unwrap_or_else(|_| panic!("{output:?}"))).unwrap();
    report["cases"].as_array().unwrap().clone()
}

fn result(steps: &str) -> Value {
    results(&format!("{START}{steps}"), "build").remove(0)
}

#[rstest]
#[case::result(
    "- kernel: {module: app, name: kb}\n  expect: {result: SUCCESS}",
    9,
    "SUCCESS",
    "INVALID_KERNEL_NAME"
)]
#[case::results(
    "- properties: {module: app}\n  expect: {result: [NOT_READY, error]}",
    9,
    "NOT_READY or any error",
    "SUCCESS"
)]
#[case::simulator(
    "- properties: {module: app}\n  expect: {imports: false}\n  simulator: {imports: true}",
    10,
    "true",
    "false"
)]
#[case::kernels("- properties: {module: app}\n  expect: {kernels: [kb, ka]}", 9, "ka, kb", "ka")]
#[case::order("- kernel_names: {module: app}\n  expect: {order: []}", 9, "none", "ka")]
#[case::log(
    "- build_log: {module: app}\n  expect: {log: oops}",
    9,
    "a log that holds \"oops\"",
    "an empty log"
)]
#[case::log_lacks(
    "- create: {name: b, inputs: [import-fn.spvasm]}\n  expect: {log_lacks: foo}",
    9,
    "a log without \"foo\"",
    "a log that holds it"
)]
#[case::log_empty(
    "- dynamic_link: {modules: [app]}\n  expect: {log_empty: false}",
    9,
    "a log with some text",
    "an empty log"
)]
#[case::size("- kernel_name: {kernel: ka}\n  expect: {size: 2}", 9, "2", "3")]
#[case::text("- kernel_name: {kernel: ka}\n  expect: {text: kb}", 9, "kb", "ka")]
#[case::markers(
    "- native_binary: {module: app}\n  expect: {markers: [0x5a5a0002]}",
    9,
    "one that holds 0x5a5a0002",
    "one without it"
)]
#[case::values(
    "- launch:\n    kernel: ka\n    args:\n    - u32: [0, 5]\n      expect: [0x5a5a0001, 6]",
    12,
    "[0x5a5a0001, 6]",
    "[0x5a5a0001, 5] (1 of 2 wrong, first at index 1)"
)]
#[case::any_values(
    "- launch: {kernel: ka, args: [{u32: [0], expect_any: [[1], [2]]}]}",
    8,
    "[1] or [2]",
    "[0x5a5a0001]"
)]
#[case::read(
    "- allocate: {name: b, f32: [1.5]}\n- read: {buffer: b, f32: [1], tolerance: {ulp: 9}}",
    9,
    "[1.0] within the tolerance",
    "[1.5]"
)]
#[case::name(
    "- properties: {module: ap}\n  expect: {imports: false}",
    8,
    "the name of a module from an earlier step",
    "`ap`; did you mean `app`?"
)]
fn a_wrong_expectation_fails_at_its_line(
    #[case] steps: &str,
    #[case] line: u64,
    #[case] expected: &str,
    #[case] actual: &str,
) {
    let result = result(steps);
    let failure = &result["failure"];
    assert_eq!(result["status"], "fail", "{result}");
    assert_eq!((&failure["file"], &failure["line"]), (&"example.yaml".into(), &line.into()));
    assert_eq!((&failure["expected"], &failure["actual"]), (&expected.into(), &actual.into()));
}

#[test]
fn a_failure_has_the_log_and_shows_which_path_was_taken() {
    let steps = "- create: {name: b, inputs: [import-fn.spvasm]}\n  expect: {imports: false}";
    let [build, link] = &results(&format!("{START}{steps}"), "both")[..] else { panic!() };
    for (result, forced) in [(build, false), (link, true)] {
        let failure = &result["failure"];
        assert!(failure["log"].as_str().unwrap().contains("`foo`"), "{failure}");
        assert_eq!(failure["steps"].to_string().contains("program descriptor of 1"), forced);
    }
}

#[rstest]
#[case("{api: '1.99'}", "it needs API 1.99")]
#[case("{spirv: 2.0}", "it needs SPIR-V 2.0")]
#[case("{extensions: [ZE_nothing]}", "the driver lacks ZE_nothing")]
#[case("{devices: 9}", "it needs 9 devices")]
fn what_a_driver_lacks_is_a_skip_with_its_reason(#[case] requires: &str, #[case] reason: &str) {
    let wrong = "- properties: {module: app}\n  expect: {imports: true}";
    let right = "- properties: {module: app}\n  expect: {imports: false}";
    // A case whose only expectation was left out has shown nothing.
    for indent in ["", "  "] {
        let result = result(&format!("{wrong}\n{indent}requires: {requires}"));
        assert_eq!(result["status"], "skip");
        assert!(result["reason"].as_str().unwrap().starts_with(reason), "{result}");
    }
    assert_eq!(result(&format!("{wrong}\n  requires: {requires}\n{right}"))["status"], "pass");
}

#[test]
fn the_manual_is_right_about_its_examples() {
    let manual = fs::read_to_string(repo("docs/cases.md")).unwrap();
    let blocks = |tag: &str| -> Vec<_> {
        manual.split("```").filter_map(|block| block.strip_prefix(tag)).collect()
    };
    let examples = blocks("yaml\n");
    for result in examples.iter().flat_map(|example| results(example, "both")) {
        assert_eq!(result["status"], "pass", "{result}");
    }
    let spoilt = examples[0].replace("export-fn.", "export-fn-other.");
    let failure = &results(&spoilt, "link")[0]["failure"];
    let [message, expected, actual] =
        ["message", "expected", "actual"].map(|key| failure[key].as_str().unwrap());
    let line = &failure["line"];
    assert_eq!(
        blocks("text\n"),
        [format!(
            "example.yaml:{line}: {message}\n  expected:   {expected}\n  actual:     {actual}\n"
        )]
    );
}
