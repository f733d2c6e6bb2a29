//! Watches a program through the driver's journal: summaries, recordings and count assertions.

mod history;
mod recording;
pub mod summary;

use anyhow::{Context, Result, ensure};
use history::History;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use summary::Summary;
use tempfile::TempDir;
use zesim_control::journal::{Journal, Options};
use zesim_control::{Fault, Settings};

#[derive(Clone, clap::Args)]
#[group(id = "journal")]
pub struct Args {
    /// Write every module that the program created, and every check report, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Save the program's module calls as a case for `zesim test`, beside any earlier recordings
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Print every Level Zero call and its result on standard error
    #[arg(long)]
    trace: bool,
    /// Fail unless the program calls zeModuleCreate this many times
    #[arg(long, value_name = "N")]
    expect_modules: Option<usize>,
    /// Fail unless the modules have these numbers of inputs, one number a module, in any order
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    expect_inputs: Option<Vec<usize>>,
}

/// The journal of one run.
pub struct Session {
    args: Args,
    run: Run,
    journal: Journal,
    _folder: TempDir,
}

/// How the program was run.
struct Run {
    command_line: String,
    device: Option<OsString>,
    faults: Vec<Fault>,
}

impl Args {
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
        Ok(Session { args: self.clone(), run: Run::of(command), journal, _folder: folder })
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

impl Run {
    fn of(command: &Command) -> Self {
        let variable = |name: &str| match command.get_envs().find(|(key, _)| *key == name) {
            Some((_, value)) => value.map(OsString::from),
            None => std::env::var_os(name),
        };
        let program = Path::new(command.get_program()).file_name().unwrap_or_default();
        let words: Vec<_> =
            [program].into_iter().chain(command.get_args()).map(|w| w.to_string_lossy()).collect();
        let faults = variable(Settings::FAIL).unwrap_or_default();
        Self {
            command_line: words.join(" "),
            device: variable(Settings::DEVICE).filter(|name| !name.is_empty()),
            faults: faults.to_string_lossy().split(',').filter_map(|f| f.parse().ok()).collect(),
        }
    }
}

impl Session {
    /// Writes what was asked for. False if a check found a bug or a count is wrong.
    pub fn finish(self) -> Result<bool> {
        let history = History::new(self.journal.entries().context("cannot read the journal")?);
        let summary = Summary::new(&history);
        let summarised = self.args.summary.as_ref().map(|file| summary.write(file));
        let recorded = self.args.record.as_ref().map(|folder| self.record(&history, folder));
        summarised.into_iter().chain(recorded).collect::<Result<()>>()?;

        for fault in &self.run.faults {
            let struck = history.injected.iter().filter(|injected| injected.call == fault.call());
            match struck.count() {
                0 => eprintln!(
                    "warning: the program made too few calls for --fail {fault} to strike"
                ),
                count => eprintln!(
                    "zesim: --fail made {} of {} fail",
                    counted(count, "call"),
                    fault.call()
                ),
            }
        }
        let miscount = self.args.miscount(&summary);
        if let Some(miscount) = &miscount {
            eprintln!("error: {miscount}");
        }
        let errors = Vec::from_iter(history.reports.iter().filter(|report| report.is_error()));
        if let Some(first) = errors.first() {
            let problems = counted(errors.len(), "problem");
            let headline = first.message.lines().next().unwrap_or_default();
            eprintln!("error: the checks found {problems}, beginning with: {headline}");
        }
        Ok(miscount.is_none() && errors.is_empty())
    }

    fn record(&self, history: &History, folder: &Path) -> Result<()> {
        let written = recording::write(history, &self.journal, &self.run, folder)
            .with_context(|| format!("cannot record to {}", folder.display()))?;
        match written {
            Some(case) => eprintln!("zesim: recorded {}", case.display()),
            None => eprintln!("warning: nothing was recorded: the program created no module"),
        }
        Ok(())
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Records the module calls of the process that `run` starts with the given journal folder.
pub fn record_in(folder: &Path, run: impl FnOnce(&Path) -> Result<()>) -> Result<Option<PathBuf>> {
    let scratch = tempfile::tempdir()?;
    let options = Options { module_calls: true, inputs: true, trace: false };
    let journal = Journal::create(scratch.path(), options)?;
    run(scratch.path())?;
    let run = Run { command_line: "a case".to_owned(), device: None, faults: Vec::new() };
    recording::write(&History::new(journal.entries()?), &journal, &run, folder)
}
