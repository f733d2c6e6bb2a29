//! Finds the names of ctest's tests in its log.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use zesim_control::journal::{Report, ctest_mark};

/// Names the test of each report whose process left its mark in a log. ctest ran in the current
/// folder, or in one that `arguments` name, as `--test-dir` does.
pub fn name_tests(reports: &mut [Report], arguments: &[OsString]) {
    if reports.iter().all(|report| report.caller.test.is_some()) {
        return;
    }
    let words = arguments.iter().map(|it| it.to_string_lossy());
    let words = Vec::from_iter(
        words.flat_map(|it| Vec::from_iter(it.split([' ', '=']).map(PathBuf::from))),
    );
    let folders = words.iter().map(PathBuf::as_path).chain([".", "build"].map(Path::new));
    for log in folders.filter_map(|it| fs::read(it.join("Testing/Temporary/LastTest.log")).ok()) {
        let log = String::from_utf8_lossy(&log);
        for report in reports.iter_mut().filter(|report| report.caller.test.is_none()) {
            report.caller.test = test_of(&log, report.process).map(str::to_owned);
        }
    }
}

/// A test's part of the log starts with a line such as `3/12 Test: NAME`.
fn test_of(log: &str, process: u32) -> Option<&str> {
    let (before, _) = log.split_once(&format!("{}\n", ctest_mark(process)))?;
    before.lines().rev().find_map(|line| {
        let (position, name) = line.split_once(" Test: ")?;
        position.split('/').all(|number| number.parse::<u32>().is_ok()).then_some(name)
    })
}
