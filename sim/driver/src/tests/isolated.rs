//! Runs a test's scenario in a process of its own, since a process has one set of settings.

use std::process::Command;
use std::{env, thread};
use zesim_control::journal::{Entry, Journal, Options, Report};

const VARIANT: &str = "ZESIM_TEST_VARIANT";

pub struct Ran {
    pub reports: Vec<Report>,
    pub stderr: String,
}

/// Which variant this process is to run, if it is such a child.
pub fn variant() -> Option<String> {
    env::var(VARIANT).ok()
}

/// Runs the calling test again in a child, which must pass. Also gives what the journal had.
pub fn try_run(variant: &str, variables: &[(&str, &str)]) -> (std::io::Result<Vec<Entry>>, String) {
    let folder = tempfile::tempdir().unwrap();
    let journal = Journal::create(folder.path(), Options::default()).unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
        .envs([(VARIANT, variant), ("ZESIM_TIMEOUT", "20")])
        .env("ZESIM_JOURNAL", folder.path())
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    let ran = String::from_utf8_lossy(&output.stdout).contains("1 passed");
    assert!(output.status.success() && ran, "{variant}: {}\n{stderr}", output.status);
    (journal.entries(), stderr)
}

pub fn run(variant: &str, variables: &[(&str, &str)]) -> Ran {
    let (entries, stderr) = try_run(variant, variables);
    let report = |entry| if let Entry::Report(report) = entry { Some(report) } else { None };
    Ran { reports: entries.unwrap().into_iter().filter_map(report).collect(), stderr }
}

/// `scenario` must pass in silence.
pub fn with(variables: &[(&str, &str)], scenario: impl FnOnce()) {
    match variant() {
        Some(_) => scenario(),
        None => assert_eq!(run("only", variables).stderr, ""),
    }
}

/// A bug and its corrected twin. With `variables` the bug prints `expected`, where `0x…` stands for
/// any address, and the twin prints nothing.
pub fn twins(variables: &[(&str, &str)], expected: &str, scenario: impl FnOnce(bool)) {
    if let Some(variant) = variant() {
        return scenario(variant == "bad");
    }
    assert_eq!(run("good", variables).stderr, "");
    let bad = run("bad", variables);
    assert_eq!(normalised(&bad.stderr), expected.trim());
    assert_eq!(bad.reports.len(), expected.matches("zesim: ").count());
}

/// Without the host's stacks, which in a test hold only the test harness.
pub fn normalised(text: &str) -> String {
    let is_place = |line: &str| {
        ["source:", "called from:", "made at:"].iter().any(|it| line.trim().starts_with(it))
    };
    let text = Vec::from_iter(text.lines().filter(|line| !is_place(line))).join("\n");
    let mut pieces = text.split("0x");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| {
        all + "0x…" + piece.trim_start_matches(|it: char| it.is_ascii_hexdigit())
    })
}
