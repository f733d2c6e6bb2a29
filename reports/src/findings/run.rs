//! One run of a program.

use std::path::{Path, PathBuf};
use zesim_control::finding::Place;
use zesim_control::journal::Report;

pub struct Findings<'a> {
    pub command_line: &'a str,
    /// Why the run failed, if it did for another reason than a finding.
    pub failure: Option<String>,
    pub reports: &'a [Report],
    /// The folder that source files are shown relative to.
    pub root: PathBuf,
}

impl Findings<'_> {
    pub(super) fn errors(&self) -> usize {
        self.reports.iter().filter(|report| report.is_error()).count()
    }

    /// The file's path inside the root, if it is there.
    pub(super) fn inside<'p>(&self, place: &'p Place) -> Option<&'p Path> {
        let path = Path::new(&place.file);
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        relative.is_relative().then(|| relative.strip_prefix(".").unwrap_or(relative))
    }

    /// The place to show for one access: the innermost of the project's own, or else the innermost.
    pub(super) fn leading<'p>(&self, places: &'p [Place]) -> Option<&'p Place> {
        let lines = || places.iter().filter(|place| place.line > 0);
        lines().find(|place| self.inside(place).is_some()).or(lines().next())
    }

    /// The leading place of each access and of the allocation, with what it stands for.
    pub(super) fn places<'r>(&self, report: &'r Report) -> Vec<(&'r str, &'r Place)> {
        let accesses = report.finding.accesses.iter().map(|access| {
            (if access.label.is_empty() { "here" } else { &*access.label }, &access.places)
        });
        let made = report.finding.allocation.iter().map(|it| ("allocated", &it.places));
        accesses.chain(made).filter_map(|(label, all)| Some((label, self.leading(all)?))).collect()
    }
}

/// Such as `test_sum, in python (process 12)`.
pub(super) fn whose(report: &Report) -> String {
    let test = report.caller.test.as_ref().map(|test| format!("{test}, in ")).unwrap_or_default();
    format!("{test}{} (process {})", report.caller.program, report.process)
}
