//! `zesim generate`: its cases pass on the simulator, and catch real drivers' bugs.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use tempfile::TempDir;

fn zesim(args: &[&str], folder: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_zesim")).args(args).arg(folder).output().unwrap()
}

fn generate(seed: &str, count: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let output = zesim(&["generate", "--seed", seed, "--count", count, "-o"], folder.path());
    assert!(output.status.success(), "{output:?}");
    folder
}

#[test]
fn the_cases_pass_on_the_simulator() {
    let output = zesim(&["test", "--strict"], generate("1", "40").path());
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("80 passed"), "{text}");
}

#[test]
fn the_cases_catch_a_wrong_value_that_no_call_reports() {
    let folder = generate("2", "20");
    let output = zesim(&["test", "--mode", "link", "--quirk", "constants-leak"], folder.path());
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.code() == Some(1) && text.contains("argument 0 after `kernel"), "{text}");
}

#[test]
fn a_case_depends_only_on_its_seed_and_number() {
    let read = |seed, count, file| fs::read(generate(seed, count).path().join(file)).unwrap();
    for file in ["seed-5-00001.yaml", "inputs/seed-5-00001/part0.o"] {
        assert_eq!(read("5", "2", file), read("5", "3", file));
    }
    let whole = read("5", "1", "inputs/seed-5-00000/whole.spvasm");
    assert_ne!(whole, read("6", "1", "inputs/seed-6-00000/whole.spvasm"));
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let output = zesim(&["generate", "-o"], file.path());
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains(file.path().to_str().unwrap()));
}
