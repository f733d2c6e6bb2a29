//! One test for the run, and one for each finding. Only errors are red.

use super::run::{Findings, whose};
use crate::text::visible;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use zesim_control::journal::Report;

impl Findings<'_> {
    pub fn to_junit(&self) -> String {
        let mut status = TestCaseStatus::success();
        if let Some(failure) = &self.failure {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_message(visible(failure));
        }
        let mut run = TestCase::new(visible(self.command_line), status);
        run.set_classname("zesim exec");
        let mut suite = TestSuite::new("zesim");
        suite.add_test_case(run).add_test_cases((1..).zip(self.reports).map(test_case));
        let mut report = quick_junit::Report::new("zesim");
        report.add_test_suite(suite);
        report.to_string().expect("writing to memory cannot fail")
    }
}

fn test_case((number, report): (usize, &Report)) -> TestCase {
    let mut status = match report.is_error() {
        true => TestCaseStatus::non_success(NonSuccessKind::Failure),
        false => TestCaseStatus::skipped(),
    };
    let headline = visible(&report.headline());
    status.set_message(format!("{}: {headline}", report.severity)).set_type(report.check.name());
    status.set_description(visible(&format!("{}\n  found in: {}", report.message, whose(report))));
    // Viewers merge tests of one name.
    let mut case = TestCase::new(format!("{number}. {}: {headline}", report.check), status);
    case.set_classname(visible(report.caller.test.as_ref().unwrap_or(&report.caller.program)));
    case
}
