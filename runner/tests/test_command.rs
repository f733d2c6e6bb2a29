//! `zesim test` and `zesim report`, as a user runs them.

use rstest::rstest;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const CASE: &str = "\
version: 1
title: The café's kernel is listed # a comment
class: spec
rules: [create-single]
steps:
  - create: {name: module, inputs: [kernel-a.spvasm]}
    expect:
      kernels: [ka]
";

struct Project(TempDir);

struct Ran {
    code: i32,
    text: String,
    /// `id mode status`, from the report.
    results: Vec<String>,
}

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write(
            "my cases/kernel-a.spvasm",
            include_str!("../../cases/inputs/modules/kernel-a.spvasm"),
        );
        project
    }

    fn with(cases: &[(&str, &str)]) -> Self {
        let project = Self::new();
        for (name, text) in cases {
            project.write(&format!("my cases/{name}.yaml"), text);
        }
        project
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn shell(&self, line: &str) -> Ran {
        let zesim = Path::new(env!("CARGO_BIN_EXE_zesim")).parent().unwrap();
        let path = format!("{}:{}", zesim.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.0).env("PATH", path);
        let output = shell.env_remove("SYCL_FORCE_LINK").output().unwrap();
        let report = fs::read(self.0.path().join("out/results.json")).unwrap_or("{}".into());
        let report: Value = serde_json::from_slice(&report).unwrap();
        let row = |case: &Value| {
            ["id", "mode", "status"].map(|key| case[key].as_str().unwrap()).join(" ")
        };
        Ran {
            code: output.status.code().unwrap(),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
            results: report["cases"].as_array().into_iter().flatten().map(row).collect(),
        }
    }

    fn test(&self, options: &str) -> Ran {
        self.shell(&format!("zesim test 'my cases' --report out {options}"))
    }
}

impl Ran {
    #[track_caller]
    fn is(&self, code: i32, results: &[&str]) -> &Self {
        let found: Vec<_> = self.results.iter().map(|it| it.replace("my cases/", "")).collect();
        assert_eq!(found, results, "{}", self.text);
        self.exits(code)
    }

    #[track_caller]
    fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}", self.text);
        self
    }

    #[track_caller]
    fn says(&self, text: &str) -> &Self {
        assert!(self.text.contains(text), "no `{text}` in:\n{}", self.text);
        self
    }
}

fn wrong() -> String {
    CASE.replace("[ka]", "[kb]")
}

#[test]
fn a_wrong_expectation_shows_its_place_and_a_command_that_repeats_it() {
    let project = Project::with(&[("good", CASE), ("wrong", &wrong())]);
    let ran = project.test("");
    ran.is(1, &["good build pass", "good link pass", "wrong build fail", "wrong link fail"]);
    ran.says("my cases/wrong.yaml:8").says("expected:   kb").says("actual:     ka");
    let rerun = ran.text.lines().find_map(|line| line.trim().strip_prefix("rerun:")).unwrap();
    project.shell(rerun).exits(1).says("0 passed, 1 failed");
}

#[rstest]
#[case("", "--mode build", &["a build pass"])]
#[case("SYCL_FORCE_LINK=1", "", &["a link pass"])]
#[case("SYCL_FORCE_LINK=1", "--mode build", &["a build pass"])]
#[case("SYCL_FORCE_LINK=0", "", &["a build pass", "a link pass"])]
fn modes(#[case] variable: &str, #[case] option: &str, #[case] results: &[&str]) {
    let line = format!("{variable} zesim test 'my cases' --report out {option}");
    Project::with(&[("a", CASE)]).shell(&line).is(0, results);
}

#[test]
fn a_case_reads_as_windows_saves_it() {
    let saved = format!("\u{feff}{}", CASE.replace('\n', "\r\n"));
    Project::with(&[("é", &saved)]).test("--mode link").is(0, &["é link pass"]);
}

#[test]
fn a_case_that_cannot_be_read_fails_alone() {
    let project = Project::with(&[("a", CASE), ("typo", &CASE.replace("kernels", "kernals"))]);
    let ran = project.test("--mode link");
    ran.is(1, &["a link pass", "typo link fail"]).says("typo.yaml:8").says("kernals");
}

#[test]
fn advice_fails_only_a_strict_run() {
    let project = Project::with(&[("a", &wrong().replace("spec", "advisory"))]);
    project.test("--mode link").is(0, &["a link fail"]).says("1 missed advice");
    project.test("--mode link --strict").is(1, &["a link fail"]);
}

#[rstest]
#[case("abort();", "crash", "was killed by SIGABRT")]
#[case("exit(0);", "crash", "called exit(0)")]
#[case("for (;;) pause();", "timeout", "was stopped after 1s")]
fn a_dying_driver_costs_each_case(#[case] body: &str, #[case] status: &str, #[case] how: &str) {
    let project = Project::with(&[("a", CASE), ("b", CASE)]);
    let source = format!(
        "#include <stdlib.h>\n#include <unistd.h>\n\
         __attribute__((constructor)) static void start(void) {{ {body} }}"
    );
    project.write("driver.c", source);
    project.shell("cc -shared -fPIC driver.c -o driver.so").exits(0);
    let timeout = if status == "timeout" { 1 } else { 60 };
    let ran = project.test(&format!("--driver driver.so --mode link --timeout {timeout}"));
    ran.is(1, &[&format!("a link {status}"), &format!("b link {status}")]).says(how);
}

#[test]
fn a_baseline_holds_known_failures_and_no_others() {
    let project = Project::with(&[("a", CASE), ("b", &wrong())]);
    project.test("--write-baseline 'my cases/known.yaml'").exits(0);
    let against_baseline = || project.test("--mode link --baseline 'my cases/known.yaml'");
    against_baseline().is(0, &["a link pass", "b link xfail"]);

    project.write("my cases/a.yaml", wrong());
    against_baseline().is(1, &["a link fail", "b link xfail"]);

    project.write("my cases/a.yaml", CASE);
    project.write("my cases/b.yaml", CASE);
    against_baseline().is(1, &["a link pass", "b link xpass"]);
}

#[test]
fn shards_merge_into_the_whole_run() {
    let project = Project::with(&[("a", CASE), ("b", CASE), ("c", &wrong())]);
    for (shard, code) in [(1, 1), (2, 0)] {
        let line = format!("zesim test 'my cases' --mode link --shard {shard}/2 --report {shard}");
        project.shell(&line).exits(code);
    }
    let merged = project.shell("zesim report 1/results.json 2 -o out");
    merged.is(0, &["a link pass", "b link pass", "c link fail"]).says("2 passed, 1 failed");
}

#[test]
fn cases_of_one_name_keep_apart() {
    let case = CASE.replace("kernel-a", "../../kernel-a");
    let project = Project::with(&[("x/t/a", &case), ("y/t/a", &case), ("y/t/b", &case)]);
    let listed = project.shell("zesim test 'my cases' --list | cut -f1");
    assert_eq!(listed.text, "t/b\nx/t/a\ny/t/a\n");
}

#[rstest]
#[case("zesim test --shard 0/2", 2, "from 1 to N")]
#[case("zesim test --driver smi", 2, "intel-offline")]
#[case("zesim test --quirk no-such", 2, "no-such")]
#[case("zesim test nowhere", 1, "nowhere")]
#[case("zesim test 'my cases'", 1, "no case")]
#[case("zesim test --filter no-such-case", 1, "no case")]
#[case("zesim test --driver absent.so", 1, "absent.so")]
#[case("echo text > text.so; zesim test --driver text.so", 1, "cannot start the driver")]
#[case("echo '{' > cut.json; zesim report cut.json -o out", 1, "cut.json")]
fn mistakes_are_named(#[case] line: &str, #[case] code: i32, #[case] cause: &str) {
    Project::new().shell(line).is(code, &[]).says(cause);
}
