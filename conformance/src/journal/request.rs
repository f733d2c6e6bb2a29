//! What the user wants to learn from a run.

use super::summary::Summary;
use crate::notice::counted;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::PathBuf;
use zesim_control::journal::Options;
use zesim_control::relay::Launches;

#[derive(Clone, Default)]
pub struct Request {
    pub summary: Option<PathBuf>,
    /// The folder for a recording.
    pub record: Option<PathBuf>,
    pub launches: Option<Launches>,
    /// The folder for the findings.
    pub report: Option<PathBuf>,
    pub coverage: Option<PathBuf>,
    pub write_suppressions: Option<PathBuf>,
    pub trace: bool,
    pub expect_modules: Option<usize>,
    pub expect_inputs: Option<Vec<usize>>,
}

/// Puts `libze_relay.so` between the loader and the driver, to keep the journal of the calls.
pub struct Relay {
    pub library: PathBuf,
    /// Our own driver, if the program runs on another.
    pub simulator: Option<PathBuf>,
}

impl Request {
    pub(super) fn options(&self) -> Options {
        let counts = self.expect_modules.is_some() || self.expect_inputs.is_some();
        Options {
            module_calls: self.summary.is_some() || self.record.is_some() || self.trace || counts,
            inputs: self.record.is_some(),
            trace: self.trace,
        }
    }

    /// A wrong path should show before a long run, not after it.
    pub(super) fn check_destinations(&self) -> Result<()> {
        for (verb, folder) in [("record", &self.record), ("write", &self.report)] {
            let Some(folder) = folder else { continue };
            fs::create_dir_all(folder)
                .and_then(|()| tempfile::tempfile_in(folder))
                .with_context(|| format!("cannot {verb} to {}", folder.display()))?;
        }
        for file in self.summary.iter().chain(&self.coverage).chain(&self.write_suppressions) {
            let cannot = || format!("cannot write {}", file.display());
            ensure!(!file.is_dir(), "{}: it is a folder", cannot());
            if !file.exists() {
                let file = std::path::absolute(file).with_context(cannot)?;
                tempfile::tempfile_in(file.parent().unwrap_or(&file)).with_context(cannot)?;
            }
        }
        Ok(())
    }

    /// How the modules miss the expected counts, if they do.
    pub(super) fn miscount(&self, summary: &Summary) -> Option<String> {
        let found: Vec<_> = summary.modules.iter().map(|module| module.inputs).collect();
        let sorted = |counts: &[usize]| {
            let mut counts = counts.to_vec();
            counts.sort_unstable();
            counts
        };
        let expected = match (self.expect_modules, &self.expect_inputs) {
            (Some(count), _) if count != found.len() => format!("--expect-modules is {count}"),
            (_, Some(counts)) if sorted(counts) != sorted(&found) => {
                format!("--expect-inputs is {counts:?}")
            }
            _ => return None,
        };
        let modules = counted(found.len(), "module");
        Some(format!("{expected}, but the program created {modules}, with inputs {found:?}"))
    }
}
