//! Results as plain text.

use crate::text::visible;
use crate::{CaseResult, Results, Status};
use std::collections::BTreeMap;
use std::fmt::Write;

/// Longer texts are cut on the terminal; the report files hold them whole.
const MOST_LINES: usize = 30;

impl CaseResult {
    /// One line on what happened.
    pub(crate) fn headline(&self) -> String {
        let said = match (&self.failure, self.status) {
            (_, Status::Xpass) => "passes, but the baseline lists it as a failure".to_owned(),
            (Some(failure), _) => match (&failure.expected, &failure.actual) {
                (Some(expected), Some(actual)) => {
                    format!("{}: expected {expected}, got {actual}", failure.message)
                }
                _ => failure.message.clone(),
            },
            (None, _) => self.reason.clone().unwrap_or_default(),
        };
        visible(said.lines().next().unwrap_or_default())
    }

    /// A line for a result that needs no action, and the whole story for one that does.
    pub fn to_text(&self, verbose: bool) -> String {
        let in_full = self.fails_the_run() || (verbose && self.failure.is_some());
        if in_full { self.details() } else { self.line() }
    }

    /// Says whether the result is worth showing without `--verbose`.
    pub fn is_notable(&self) -> bool {
        self.fails_the_run() || self.is_only_advice() || self.status == Status::Skip
    }

    fn line(&self) -> String {
        let label = if self.is_only_advice() { "advice".into() } else { self.status.to_string() };
        let line = format!("{label:<7} {}: {}", visible(&self.name()), self.headline());
        format!("{}\n", line.trim_end_matches([':', ' ']))
    }

    /// The place, the expected and actual values, the driver's log and a command to rerun it.
    pub(crate) fn details(&self) -> String {
        let status = self.status.to_string().to_uppercase();
        let mut text = format!("{status:<7} {}: {}\n", self.name(), self.title);
        if let Some(failure) = &self.failure {
            let said = format!("{}: {}", failure.place(), failure.message);
            let _ = writeln!(text, "  {}", said.trim_start_matches(": "));
            let last_call = failure.steps.last().and_then(|step| step.calls.last());
            let last_call = last_call.filter(|_| self.status != Status::Fail);
            field(&mut text, "expected", failure.expected.as_deref().unwrap_or_default());
            field(&mut text, "actual", failure.actual.as_deref().unwrap_or_default());
            field(&mut text, "last call", last_call.map_or("", String::as_str));
            field(&mut text, "driver log", &failure.log);
            field(&mut text, "output", &failure.output);
            field(&mut text, "rerun", &failure.rerun);
        } else {
            let _ = writeln!(text, "  {}", self.headline());
        }
        visible(&text) + "\n"
    }
}

fn field(text: &mut String, name: &str, value: &str) {
    let lines: Vec<_> = value.trim_end().lines().collect();
    let mut label = format!("{name}:");
    for line in lines.iter().take(MOST_LINES) {
        let _ = writeln!(text, "    {:<11} {line}", std::mem::take(&mut label));
    }
    if lines.len() > MOST_LINES {
        let _ = writeln!(text, "    {:<11} ({} more lines)", "", lines.len() - MOST_LINES);
    }
}

impl Results {
    /// A line of counts per driver.
    pub fn summary(&self) -> String {
        let lines = self.by_driver().map(|(driver, run)| format!("{driver}: {}\n", counts(run)));
        visible(&lines.collect::<String>())
    }
}

pub(crate) fn counts(run: &[CaseResult]) -> String {
    let mut counts = BTreeMap::from([((false, Status::Pass), 0), ((false, Status::Fail), 0)]);
    for result in run {
        let advice = result.is_only_advice();
        *counts.entry((advice, if advice { Status::Fail } else { result.status })).or_default() +=
            1;
    }
    let phrases = counts.into_iter().map(|((advice, status), count)| {
        let what = match status {
            _ if advice => "missed advice",
            Status::Pass => "passed",
            Status::Fail => "failed",
            Status::Crash => "crashed",
            Status::Timeout => "timed out",
            Status::Skip => "skipped",
            Status::Xfail => "failed as in the baseline",
            Status::Xpass => "passed against the baseline",
        };
        format!("{count} {what}")
    });
    phrases.collect::<Vec<_>>().join(", ")
}
