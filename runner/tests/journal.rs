//! `zesim exec` with `--summary`, `--record`, `--trace`, `--fail` and the count assertions.
//!
//! The program under watch is `zesim test`, which calls the driver from a child process.

use rstest::rstest;
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const STEPS: &str = "
  - create: {name: user, inputs: [import-fn.spvasm]}
    expect: {imports: true}
  - kernel: {module: user, name: k_imp}
    expect: {result: INVALID_MODULE_UNLINKED}
  - create:
      name: library
      inputs:
        - {file: export-fn.spvasm, flags: -library-compilation}
        - {file: spec-const-a.spvasm, flags: ' -g', constants: [{id: 7, u32: 0x5a5a0070}]}
        - export-var.spvasm
  - dynamic_link: {modules: [user, library]}
  - kernel: {module: user, name: k_imp}
  - global_pointer: {module: library, name: gv}
  - function_pointer: {module: library, name: foo}
  - create: {name: clash, inputs: [kernel-a.spvasm, kernel-a-other.spvasm]}
    expect: {result: MODULE_BUILD_FAILURE}
";

/// A folder with a case, in which to run commands.
struct Sandbox(TempDir);

impl Sandbox {
    fn new(steps: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("un été ").tempdir().unwrap();
        let inputs = json!(concat!(env!("CARGO_MANIFEST_DIR"), "/../cases/inputs/modules"));
        let head = "version: 1\ntitle: A program\nclass: spec\nmodes: [build]";
        let case = format!("{head}\nsearch: [{inputs}]\nsteps:{steps}");
        fs::write(folder.path().join("program.yaml"), case).unwrap();
        Self(folder)
    }

    /// The exit status, and everything printed.
    fn zesim(&self, args: &[&str]) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_zesim"));
        let output = command.args(args).current_dir(&self.0).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        (output.status.code().unwrap(), text)
    }

    fn exec(&self, options: &[&str], test_options: &[&str]) -> (i32, String) {
        let program = ["--", env!("CARGO_BIN_EXE_zesim"), "test", "program.yaml"];
        self.zesim(&[&["exec"], options, &program, test_options].concat())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read<T: serde::de::DeserializeOwned>(&self, name: &str) -> T {
        serde_yaml::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }
}

#[track_caller]
fn assert_ends(expected: i32, (status, output): (i32, String)) -> String {
    assert_eq!(status, expected, "{output}");
    output
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_summary_has_every_module() {
    let sandbox = Sandbox::new(STEPS);
    assert_ends(0, sandbox.exec(&["--summary", "summary.json"], &[]));
    let summary: Value = sandbox.read("summary.json");
    let modules = &summary["modules"];

    assert_eq!(summary["version"], 1);
    assert_eq!(column(modules, "format"), json!(["spirv", "spirv", "spirv"]));
    assert_eq!(column(modules, "inputs"), json!([1, 3, 2]));
    assert_eq!(column(modules, "flags"), json!(["", "-library-compilation -g", ""]));
    assert_eq!(column(modules, "unresolved"), json!([["foo"], [], []]));
    assert_eq!(column(modules, "result"), json!(["SUCCESS", "SUCCESS", "MODULE_BUILD_FAILURE"]));
    assert_eq!(modules[0]["kernels"], json!(["k_imp"]));
    assert_eq!(modules[1]["sources"][1]["constants"], json!({"7": "70005a5a"}));
    assert_eq!(column(&summary["dynamic_links"], "modules"), json!([[0, 1]]));
}

#[rstest]
#[case("--expect-modules=3", 0, "")]
#[case("--expect-inputs=3,2,1", 0, "")]
#[case("--expect-modules=2", 1, "--expect-modules is 2, but the program created 3 modules")]
#[case("--expect-inputs=1,3", 1, "created 3 modules, with inputs [1, 3, 2]")]
fn counts_are_asserted(#[case] option: &str, #[case] status: i32, #[case] message: &str) {
    let output = assert_ends(status, Sandbox::new(STEPS).exec(&[option], &[]));
    assert!(output.contains(message), "{output}");
}

#[test]
fn a_recording_can_be_moved_and_replayed_and_can_fail() {
    let sandbox = Sandbox::new(STEPS);
    assert_ends(0, sandbox.exec(&["--record", "first"], &[]));
    fs::rename(sandbox.path("first"), sandbox.path("moved")).unwrap();

    let case: Value = sandbox.read("moved/recording.yaml");
    let steps = case["steps"].as_array().unwrap();
    let constants = steps.iter().map(|step| &step["create"]["inputs"][1]["constants"]);
    assert!(constants.into_iter().any(|found| *found == json!([{"id": 7, "u32": 0x5a5a_0070}])));
    assert!(
        steps.iter().any(|step| step["global_pointer"].is_object() && step["expect"]["size"] == 4)
    );
    assert!(steps.iter().any(|step| step["function_pointer"]["name"] == "foo"));

    assert_ends(0, sandbox.zesim(&["test", "moved"]));
    assert_ends(1, sandbox.zesim(&["test", "moved", "--quirk", "pseudo-kernel-listed"]));
}

#[test]
fn an_earlier_recording_is_left_as_it_is() {
    let sandbox = Sandbox::new(STEPS);
    fs::create_dir(sandbox.path("out")).unwrap();
    fs::write(sandbox.path("out/recording.yaml"), "edited").unwrap();
    for name in ["out/recording-2.yaml", "out/recording-3.yaml"] {
        assert!(assert_ends(0, sandbox.exec(&["--record", "out"], &[])).contains(name));
        assert_ends(0, sandbox.zesim(&["test", name]));
    }
    assert_eq!(sandbox.read::<String>("out/recording.yaml"), "edited");
}

#[test]
fn calls_from_several_threads_and_processes_are_all_recorded() {
    let sandbox = Sandbox::new(
        "\n  - create: {name: a, inputs: [import-fn.spvasm, export-fn.spvasm], threads: 4}
    expect: {result: SUCCESS}",
    );
    fs::copy(sandbox.path("program.yaml"), sandbox.path("other.yaml")).unwrap();
    assert_ends(0, sandbox.exec(&["--record", "out", "--expect-modules", "8"], &["other.yaml"]));
    let case = fs::read_to_string(sandbox.path("out/recording.yaml")).unwrap();
    assert_eq!(case.matches("- create:").count(), 8);
    assert_eq!(fs::read_dir(sandbox.path("out/inputs/recording")).unwrap().count(), 2);
    assert_ends(0, sandbox.zesim(&["test", "out"]));
}

#[test]
fn the_call_that_crashed_is_recorded() {
    let sandbox = Sandbox::new(
        "\n  - create: {name: a, inputs: [kernel-a.spvasm], descriptor: true}
    expect: {result: SUCCESS}",
    );
    let quirk = ["--quirk", "one-input-crashes"];
    assert_ends(1, sandbox.exec(&["--record", "out", "--summary", "summary.json"], &quirk));
    assert_eq!(sandbox.read::<Value>("summary.json")["modules"][0]["result"], "NO_RETURN");
    assert_ends(0, sandbox.zesim(&["test", "out"]));
    assert_ends(1, sandbox.zesim(&["test", "out", quirk[0], quirk[1]]));
}

#[test]
fn the_simulators_binary_is_recorded_as_spirv_so_that_any_driver_can_replay_it() {
    let sandbox = Sandbox::new(
        "\n  - create: {name: a, inputs: [kernel-a.spvasm]}
  - create: {name: b, format: native, inputs: [{native_of: a}]}
    expect: {kernels: [ka]}",
    );
    assert_ends(0, sandbox.exec(&["--record", "out"], &[]));
    for file in fs::read_dir(sandbox.path("out/inputs/recording")).unwrap() {
        assert!(fs::read(file.unwrap().path()).unwrap().starts_with(&[3, 2, 0x23, 7]));
    }
    assert!(fs::read_to_string(sandbox.path("out/recording.yaml")).unwrap().contains("native_of"));
    assert_ends(0, sandbox.zesim(&["test", "out"]));
}

#[rstest]
#[case(&["--record", "program.yaml"], "cannot record to program.yaml")]
#[case(&["--summary", "missing/summary.json"], "cannot write missing/summary.json")]
#[case(&["--summary", "."], "it is a folder")]
fn a_bad_destination_is_refused_before_the_run(#[case] options: &[&str], #[case] message: &str) {
    let sandbox = Sandbox::new(STEPS);
    let output = assert_ends(1, sandbox.zesim(&[&["exec"], options, &["touch", "ran"]].concat()));
    assert!(output.contains(message) && !sandbox.path("ran").exists(), "{output}");
}

#[test]
fn options_that_had_no_effect_say_so() {
    let options = ["exec", "--record", "out", "--fail", "zeInit:1:UNKNOWN", "true"];
    let output = assert_ends(0, Sandbox::new(STEPS).zesim(&options));
    assert!(output.contains("nothing was recorded"), "{output}");
    assert!(output.contains("too few calls for --fail zeInit:1:UNKNOWN"), "{output}");
}

#[rstest]
#[case::nothing_built(&["cat"], "ignored: SYCL_FORCE_LINK had no effect")]
#[case::output(&["sh", "-c", "echo a; echo $SYCL_FORCE_LINK"], "standard output, line 2")]
#[case::status(&["sh", "-c", "exit ${SYCL_FORCE_LINK:-0}"], "forced link: exit status: 1")]
#[case::ignored_lines(&["--ignore=took", "sh", "-c", "echo took $$"], "ignored:")]
#[case::no_program(&["./missing"], "cannot run ./missing")]
fn compare_never_says_same_without_proof(#[case] args: &[&str], #[case] expected: &str) {
    let output = assert_ends(1, Sandbox::new(STEPS).zesim(&[&["compare"], args].concat()));
    assert!(output.contains(expected) && !output.contains("same"), "{output}");
}

#[test]
fn compare_gives_both_runs_the_same_input() {
    let sandbox = Sandbox::new(STEPS);
    let input: Vec<u8> = (0..200_000_u32).flat_map(u32::to_le_bytes).collect();
    fs::write(sandbox.path("input"), &input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_zesim"));
    command.args(["compare", "sh", "-c", "cat > got$SYCL_FORCE_LINK"]).current_dir(&sandbox.0);
    command.stdin(fs::File::open(sandbox.path("input")).unwrap()).output().unwrap();
    assert!(["got", "got1"].iter().all(|name| fs::read(sandbox.path(name)).unwrap() == input));
}
