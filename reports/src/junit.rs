//! Results as JUnit XML. A test is red there exactly when it fails the run.

use crate::text::visible;
use crate::{CaseResult, Results, Status};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;

impl Results {
    pub fn to_junit(&self) -> String {
        let mut report = Report::new("zesim");
        for (driver, run) in self.by_driver() {
            let mut suite = TestSuite::new(visible(driver));
            suite.add_test_cases(run.iter().map(test_case));
            report.add_test_suite(suite);
        }
        report.to_string().expect("writing to memory cannot fail")
    }
}

fn test_case(result: &CaseResult) -> TestCase {
    let mut status = match result.status {
        Status::Pass => TestCaseStatus::success(),
        _ if !result.fails_the_run() => TestCaseStatus::skipped(),
        Status::Crash | Status::Timeout => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let context = match result.status {
        Status::Xfail => "known failure: ",
        _ if result.is_only_advice() => "advisory: ",
        _ => "",
    };
    status.set_message(format!("{context}{}", result.headline()));
    if result.failure.is_some() {
        status.set_type(result.status.to_string()).set_description(result.details());
    }

    let mut case = TestCase::new(visible(&result.name()), status);
    case.set_classname(visible(&result.driver));
    case.set_time(Duration::try_from_secs_f64(result.seconds).unwrap_or_default());
    if let Some(failure) = result.failure.as_ref().filter(|failure| !failure.log.is_empty()) {
        case.set_system_out(visible(&failure.log));
    }
    case
}
