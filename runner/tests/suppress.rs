//! `zesim exec --suppress` and `--write-suppressions`.

use serde_json::Value;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

const ZESIM: &str = env!("CARGO_BIN_EXE_zesim");
const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/findings/overrun.yaml");

fn exec(folder: &TempDir, options: &str) -> (Option<i32>, String) {
    let mut command = Command::new(ZESIM);
    command.arg("exec").args(options.split(' ')).args(["--", ZESIM, "test", PROGRAM]);
    let output = command.current_dir(folder).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_written_file_silences_its_run_and_counts_the_hits() {
    let folder = TempDir::new().unwrap();
    assert_eq!(exec(&folder, "--write-suppressions known.yaml").0, Some(1));
    let written = fs::read_to_string(folder.path().join("known.yaml")).unwrap();
    assert!(written.contains("check: bounds") && written.contains("my kernels.cl:2"), "{written}");
    fs::write(folder.path().join("known.yaml"), written.clone() + "- {check: race}\n").unwrap();

    let (code, said) =
        exec(&folder, "--suppress known.yaml --summary s.json --write-suppressions again.yaml");
    assert!(code == Some(0) && said.contains("suppressed 1 finding"), "{said}");
    assert!(
        said.contains("unused suppression") && said.contains("entry 2): check `race`"),
        "{said}"
    );
    let summary: Value =
        serde_json::from_slice(&fs::read(folder.path().join("s.json")).unwrap()).unwrap();
    assert_eq!(summary["reports"].as_array().unwrap().len(), 0);
    assert_eq!(
        [0, 1].map(|entry| summary["suppressions"][entry]["hits"].as_u64()),
        [Some(1), Some(0)]
    );
    assert_eq!(fs::read_to_string(folder.path().join("again.yaml")).unwrap(), written);
}

#[test]
fn another_finding_still_fails_the_run() {
    let folder = TempDir::new().unwrap();
    let other = "version: 1\nsuppressions: [{check: bounds, source: 'my kernels.cl:3'}]";
    fs::write(folder.path().join("other.yaml"), other).unwrap();
    let (code, said) = exec(&folder, "--suppress other.yaml");
    assert!(code == Some(1) && said.contains("out-of-bounds write"), "{said}");
}

#[test]
fn a_bad_file_is_refused_before_the_run() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("bad.yaml"), "version: 1\nsuppressions:\n- kernal: k").unwrap();
    let (code, said) = exec(&folder, "--suppress bad.yaml");
    assert!(code == Some(1) && said.contains("bad.yaml") && said.contains("line 3"), "{said}");
}
