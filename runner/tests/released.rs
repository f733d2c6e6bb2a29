//! What earlier releases stored still opens, and what they wrote is still written.

use rstest::rstest;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use zesim_conformance::journal::summary::Summary;

const ZESIM: &str = env!("CARGO_BIN_EXE_zesim");

fn zesim(release: &Path, args: &[&str]) -> String {
    let output = Command::new(ZESIM).args(args).current_dir(release).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn releases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let releases = Vec::from_iter(paths.filter(|path| path.is_dir()));
    assert!(!releases.is_empty());
    releases
}

fn json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Every key of `old` is in `new`, with the same kind of value.
fn assert_keeps(old: &Value, new: &Value, path: &str) {
    assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{path}");
    for (key, value) in old.as_object().into_iter().flatten() {
        assert_keeps(value, &new[key], &format!("{path}.{key}"));
    }
    for (index, value) in old.as_array().into_iter().flatten().enumerate() {
        assert_keeps(value, &new[index], &format!("{path}.{index}"));
    }
}

#[rstest]
#[case::a_case_a_profile_and_a_native_binary("test case.yaml", "2 passed, 0 failed")]
#[case::a_recording("test recording.yaml", "2 passed, 0 failed")]
#[case::a_baseline(
    "test --filter prog-const-leaks --quirk constants-leak --baseline baselines/leak.yaml",
    " 0 failed"
)]
#[case::results("report results.json -o OUT", "1 passed")]
fn a_stored_file_opens(#[case] line: &str, #[case] expected: &str) {
    let out = tempfile::tempdir().unwrap();
    let args =
        line.split(' ').map(|it| if it == "OUT" { out.path().to_str().unwrap() } else { it });
    for release in releases() {
        let printed = zesim(&release, &Vec::from_iter(args.clone()));
        assert!(printed.contains(expected), "{}: {printed}", release.display());
    }
}

#[test]
fn no_key_of_the_json_is_lost() {
    let out = tempfile::tempdir().unwrap();
    let (folder, summary) = (out.path().to_str().unwrap(), out.path().join("summary.json"));
    for release in releases() {
        let old: Summary = serde_json::from_value(json(release.join("summary.json"))).unwrap();
        assert!(old.reports[0].is_error());

        let exec = ["exec", "--summary", summary.to_str().unwrap(), "--"];
        zesim(&release, &[&exec[..], &[ZESIM, "test", "case.yaml", "--mode=build"]].concat());
        zesim(&release, &["test", "case.yaml", "--quirk=one-input-crashes", "--report", folder]);
        let listing = zesim(&release, &["inspect", "--json", "inputs/native.bin"]);
        fs::write(out.path().join("inspect.json"), listing).unwrap();
        for name in ["summary.json", "results.json", "inspect.json"] {
            assert_keeps(&json(release.join(name)), &json(out.path().join(name)), name);
        }
    }
}
