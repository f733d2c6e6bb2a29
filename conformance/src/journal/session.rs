//! The journal of one run, from its creation to what is written and said about it.

use super::history::History;
use super::invocation::Invocation;
use super::recording;
use super::summary::Summary;
use crate::notice::{Notice, counted};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use zesim_control::journal::{Journal, Options};
use zesim_control::{Fault, Settings, attachment};

/// What the user wants to learn from a run.
#[derive(Clone, Default)]
pub struct Request {
    pub summary: Option<PathBuf>,
    /// The folder for a recording.
    pub record: Option<PathBuf>,
    pub trace: bool,
    pub expect_modules: Option<usize>,
    pub expect_inputs: Option<Vec<usize>>,
}

pub struct Session {
    request: Request,
    invocation: Invocation,
    journal: Journal,
    folder: TempDir,
}

impl Request {
    /// Points `command`, which is otherwise ready, at a new journal.
    pub fn start(&self, command: &mut Command) -> Result<Session> {
        self.check_destinations()?;
        let counts = self.expect_modules.is_some() || self.expect_inputs.is_some();
        let options = Options {
            module_calls: self.summary.is_some() || self.record.is_some() || self.trace || counts,
            inputs: self.record.is_some(),
            trace: self.trace,
        };
        let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
        let journal = Journal::create(folder.path(), options)
            .with_context(|| format!("cannot write to {}", folder.path().display()))?;
        command.env(Settings::JOURNAL, folder.path());
        Ok(Session { request: self.clone(), invocation: Invocation::of(command), journal, folder })
    }

    /// A wrong path should show before a long run, not after it.
    fn check_destinations(&self) -> Result<()> {
        if let Some(folder) = &self.record {
            fs::create_dir_all(folder)
                .and_then(|()| tempfile::tempfile_in(folder))
                .with_context(|| format!("cannot record to {}", folder.display()))?;
        }
        if let Some(file) = &self.summary {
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
    fn miscount(&self, summary: &Summary) -> Option<String> {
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

impl Session {
    /// Writes what was asked for. The run fails if any notice is an error.
    pub fn finish(self) -> Result<Vec<Notice>> {
        let history = History::new(self.journal.entries().context("cannot read the journal")?);
        let summary = Summary::new(&history);
        let summarised = self.request.summary.as_ref().map(|file| summary.write(file));
        let recorded = self.request.record.as_ref().map(|folder| self.record(&history, folder));
        summarised.transpose()?;

        let mut notices = Vec::from_iter(recorded.transpose()?);
        notices.extend(self.invocation.faults.iter().map(|fault| strikes(fault, &history)));
        notices.extend(self.request.miscount(&summary).map(Notice::Error));
        let errors = Vec::from_iter(history.reports.iter().filter(|report| report.is_error()));
        if let Some(first) = errors.first() {
            let problems = counted(errors.len(), "problem");
            let headline = first.message.lines().next().unwrap_or_default();
            let found = format!("the checks found {problems}, beginning with: {headline}");
            notices.push(Notice::Error(found));
        }
        Ok(notices)
    }

    /// Whether any process of the program has loaded the driver.
    pub fn is_attached(&self) -> bool {
        attachment::is_marked(self.folder.path())
    }

    fn record(&self, history: &History, folder: &Path) -> Result<Notice> {
        let written = recording::write(history, &self.journal, &self.invocation, folder)
            .with_context(|| format!("cannot record to {}", folder.display()))?;
        Ok(match written {
            Some(case) => Notice::Status(format!("recorded {}", case.display())),
            None => Notice::Warning("nothing was recorded: the program created no module".into()),
        })
    }
}

fn strikes(fault: &Fault, history: &History) -> Notice {
    let call = fault.call();
    match history.injected.iter().filter(|injected| injected.call == call).count() {
        0 => {
            Notice::Warning(format!("the program made too few calls for --fail {fault} to strike"))
        }
        count => Notice::Status(format!("--fail made {} of {call} fail", counted(count, "call"))),
    }
}

/// Records the module calls of the process that `run` starts with the given journal folder.
pub fn record_in(folder: &Path, run: impl FnOnce(&Path) -> Result<()>) -> Result<Option<PathBuf>> {
    let scratch = tempfile::tempdir()?;
    let options = Options { module_calls: true, inputs: true, trace: false };
    let journal = Journal::create(scratch.path(), options)?;
    run(scratch.path())?;
    let invocation =
        Invocation { command_line: "a case".to_owned(), device: None, faults: Vec::new() };
    recording::write(&History::new(journal.entries()?), &journal, &invocation, folder)
}
