//! The proof that the suite can fail: each quirk breaks the rules that it names. That the same
//! cases pass without a quirk is the suite's own test.

use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use zesim_control::Quirk;

fn zesim() -> Command {
    Command::new(env!("CARGO_BIN_EXE_zesim"))
}

/// The exit status, and the rules with a case that did not pass, on the cases for `quirk`'s rules.
fn broken_rules(quirk: Quirk) -> (Option<i32>, BTreeSet<String>) {
    let report = tempfile::tempdir().unwrap();
    let mut command = zesim();
    command.args(["test", "--quirk", quirk.name(), "--report"]).arg(report.path());
    command.args(quirk.rules().iter().flat_map(|rule| ["--filter", rule]));
    let status = command.output().unwrap().status;

    let results = fs::read(report.path().join("results.json")).unwrap();
    let results: Value = serde_json::from_slice(&results).unwrap();
    let cases = results["cases"].as_array().unwrap().iter();
    let failed = cases.filter(|case| case["status"] == "fail" || case["status"] == "crash");
    let rules = failed.flat_map(|case| case["rules"].as_array().unwrap());
    (status.code(), rules.map(|rule| rule.as_str().unwrap().to_owned()).collect())
}

#[test]
fn each_quirk_fails_the_cases_for_its_rules() {
    for &quirk in Quirk::ALL {
        let (status, broken) = broken_rules(quirk);
        assert_eq!(status, Some(1), "{quirk}");
        for &rule in quirk.rules() {
            assert!(broken.contains(rule), "{quirk} breaks {broken:?}, but not {rule}");
        }
    }
}

#[test]
fn the_list_has_a_line_for_each_with_the_name_first() {
    let list = String::from_utf8(zesim().arg("quirks").output().unwrap().stdout).unwrap();
    let names = list.lines().map(|line| line.split(' ').next().unwrap().parse::<Quirk>().unwrap());
    assert_eq!(Vec::from_iter(names), Quirk::ALL);
    assert!(Quirk::ALL.len() >= 12);
}
