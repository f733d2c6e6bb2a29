//! Our own driver as a second opinion.

use super::{Ending, Run, Target};
use crate::{Case, Library, Mode, Outcome, Verdict};
use anyhow::Result;
use std::path::Path;
use std::time::Duration;
use zesim_control::Settings;
use zesim_control::journal::{Entry, Journal, Options, Report};

/// The checks that tell whether a kernel's results are defined.
const EVERY_CHECK: &str = "all,-leak";

impl Target {
    /// The simulator without quirks or injected faults.
    pub fn plain_simulator(library: &Path, timeout: Duration) -> Self {
        let cleared = [Settings::QUIRKS, Settings::FAIL].map(|name| (name.to_owned(), "".into()));
        Self {
            label: "sim".to_owned(),
            library: Library::Driver(library.to_owned()),
            variables: cleared.into(),
            timeout,
            options: Vec::new(),
        }
    }

    /// Runs a case on the simulator under every check, and gives the errors that they found.
    pub fn run_checked(&self, case: &Case, mode: Mode) -> Result<(Run, Vec<Report>)> {
        let folder = tempfile::tempdir()?;
        let journal = Journal::create(folder.path(), Options::default())?;
        let mut checked = self.clone();
        checked.set(Settings::CHECKS, EVERY_CHECK);
        checked.set(Settings::JOURNAL, folder.path());
        let run = checked.run(case, mode)?;
        let errors = journal.entries()?.into_iter().filter_map(|entry| match entry {
            Entry::Report(report) if report.is_error() => Some(report),
            _ => None,
        });
        Ok((run, errors.collect()))
    }
}

impl Run {
    pub fn passed(&self) -> bool {
        matches!(self.ending, Ending::Finished(Outcome { verdict: Verdict::Pass, .. }))
    }
}
