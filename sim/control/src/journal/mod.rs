//! What happened in a program, written as it happens so that it survives a crash.
//!
//! A journal is a folder. `options.json` says what to keep, every process appends lines to
//! `entries.jsonl`, and `inputs/` holds each distinct module input once, named by its hash. A process
//! that cannot write removes `whole`, which takes neither space nor a descriptor.

mod call_id;
mod caller;
mod coverage;
mod entry;
mod launch;
mod log;

pub use crate::ModuleFormat as Format;
pub use call_id::CallId;
pub use caller::{Caller, ctest_mark};
pub use coverage::Tallies;
pub use entry::{Call, Entry, Input, Outcome, Report};
pub use launch::{Argument, Buffer, Launch, LaunchEntry, Memory};

use crate::Finding;
use crate::suppression::Origin;
use log::Log;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use zesim_abi::ze_result_t;

const VERSION: u32 = 1;
const OPTIONS: &str = "options.json";
const ENTRIES: &str = "entries.jsonl";
const WHOLE: &str = "whole";
const INPUTS: &str = "inputs";
const COVERAGE: &str = "coverage";

/// What to keep besides check reports and injected faults.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub module_calls: bool,
    pub inputs: bool,
    /// Print every API call on the program's standard error.
    pub trace: bool,
}

#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    options: Options,
    entries: Log,
    calls: AtomicU32,
    tallies: Option<Tallies>,
}

impl Journal {
    /// Starts a journal in an empty folder.
    pub fn create(folder: &Path, options: Options) -> io::Result<Self> {
        fs::create_dir_all(folder.join(INPUTS))?;
        fs::write(folder.join(OPTIONS), serde_json::to_vec(&(VERSION, options))?)?;
        File::create_new(folder.join(ENTRIES))?;
        File::create_new(folder.join(WHOLE))?;
        Self::open(folder)
    }

    /// Joins a journal that `create` started.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let (version, options): (u32, _) =
            serde_json::from_slice(&fs::read(folder.join(OPTIONS))?)?;
        if version != VERSION {
            return Err(io::Error::other("another version of zesim started this journal"));
        }
        let folder = std::path::absolute(folder)?;
        let entries = Log::open(folder.join(ENTRIES))?;
        let tallies = Some(folder.join(COVERAGE)).filter(|it| it.is_dir()).map(Tallies);
        Ok(Self { entries, folder, options, calls: 0.into(), tallies })
    }

    /// Has the processes that join from now on count the blocks that their kernels run.
    pub fn start_coverage(&self) -> io::Result<Tallies> {
        fs::create_dir(self.folder.join(COVERAGE)).map(|()| Tallies(self.folder.join(COVERAGE)))
    }

    pub fn has_coverage(&self) -> bool {
        self.tallies.is_some()
    }

    /// Does nothing without coverage.
    pub fn tally(&self, work: impl FnOnce(&Tallies) -> io::Result<()>) {
        self.spoil_if_failed(self.tallies.as_ref().map_or(Ok(()), work));
    }

    /// Says that something is missing from the journal in `folder`, so that the run cannot pass.
    pub fn spoil(folder: &Path) {
        let _ = fs::remove_file(folder.join(WHOLE));
    }

    pub fn options(&self) -> Options {
        self.options
    }

    /// A repeat of an earlier finding only replaces its count.
    pub fn report(&self, finding: Finding) {
        self.append(&Entry::Report(finding.into()));
    }

    pub fn suppressed(&self, origin: &Origin, count: u64) {
        self.append(&Entry::Suppressed(origin.clone(), count));
    }

    pub fn launched(&self, launch: Launch) {
        self.append(&Entry::Launch(LaunchEntry::Launch(launch)));
    }

    pub fn refused(&self, number: u64) {
        self.append(&Entry::Launch(LaunchEntry::Refused { process: process::id(), number }));
    }

    pub fn left_out(&self, reason: &str) {
        self.append(&Entry::Launch(LaunchEntry::LeftOut(reason.to_owned())));
    }

    pub fn injected(&self, call: &str, result: ze_result_t) {
        self.append(&Entry::Injected { call: call.to_owned(), result: result.to_string() });
    }

    pub fn begin(&self, call: Call) -> CallId {
        let id = CallId { process: process::id(), number: self.calls.fetch_add(1, Relaxed) };
        if self.options.trace {
            trace(&format!("zesim: {} {call}\n", call.function()));
        }
        self.append(&Entry::Began(id, call));
        id
    }

    pub fn end(&self, id: CallId, outcome: Outcome) {
        if self.options.trace {
            trace(&outcome.details(id));
        }
        self.append(&Entry::Ended(id, outcome));
    }

    /// The hash that names an input, which is stored if the options ask for it.
    pub fn keep(&self, bytes: &[u8]) -> String {
        let hash = hex::encode(Sha256::digest(bytes));
        let path = self.input_path(&hash);
        if self.options.inputs && !path.exists() {
            self.spoil_if_failed(self.store(bytes, &path));
        }
        hash
    }

    pub fn input_path(&self, sha256: &str) -> PathBuf {
        self.folder.join(INPUTS).join(sha256)
    }

    /// Every whole entry, in order. A process that was killed may have left part of a line.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        if !self.folder.join(WHOLE).exists() {
            return Err(io::Error::other("the program could not write all of it"));
        }
        let (mut entries, mut firsts) = (Vec::new(), HashMap::new());
        for line in BufReader::new(File::open(self.folder.join(ENTRIES))?).split(b'\n') {
            let Ok(entry) = serde_json::from_slice::<Entry>(&line?) else { continue };
            if let Entry::Report(report) = &entry {
                let key = (report.process, report.identity.clone());
                let first = *firsts.entry(key).or_insert(entries.len());
                if let Some(Entry::Report(first)) = entries.get_mut(first) {
                    first.finding.count = report.count;
                    continue;
                }
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    fn store(&self, bytes: &[u8], path: &Path) -> io::Result<()> {
        let mut staged = tempfile::NamedTempFile::new_in(&self.folder)?;
        staged.write_all(bytes)?;
        staged.persist(path)?;
        Ok(())
    }

    /// The line break comes first so that a cut line spoils no other.
    fn append(&self, entry: &Entry) {
        let mut line = vec![b'\n'];
        let encoded = serde_json::to_writer(&mut line, entry).map_err(io::Error::from);
        self.spoil_if_failed(encoded.and_then(|()| self.entries.append(&line)));
    }

    /// A full disk must not change what the program's call returns.
    fn spoil_if_failed(&self, written: io::Result<()>) {
        if let Err(error) = written {
            Self::spoil(&self.folder);
            let _ = writeln!(io::stderr(), "zesim: cannot write the journal: {error}");
        }
    }
}

/// One write, so that the lines of several threads stay whole.
fn trace(lines: &str) {
    let _ = io::stderr().write_all(lines.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Check;

    #[test]
    fn a_cut_line_loses_no_other_entry() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::create(folder.path(), Options::default()).unwrap();
        let other = Journal::open(folder.path()).unwrap();
        let report = |message: &str| Finding::error(Check::Call, message).at_site(message);

        journal.report(report("first\nof two lines"));
        other.entries.append(b"\n{\"Report\":{\"ker").unwrap();
        other.report(report("second"));

        assert_eq!(reports(&journal), [("first\nof two lines".into(), 1), ("second".into(), 1)]);
    }

    fn reports(journal: &Journal) -> Vec<(String, u64)> {
        let report = |entry| match entry {
            Entry::Report(Report { message, finding, .. }) => (message, finding.count),
            other => panic!("{other:?} is no report"),
        };
        journal.entries().unwrap().into_iter().map(report).collect()
    }

    #[test]
    fn a_repeat_keeps_the_first_text_and_the_last_count() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::create(folder.path(), Options::default()).unwrap();
        for count in 1..=3 {
            journal.report(Finding { count, ..Finding::error(Check::Call, format!("at {count}")) });
        }
        assert_eq!(reports(&journal), [("at 1".into(), 3)]);
    }

    #[test]
    fn a_report_of_the_first_release_is_an_error() {
        let report: Report = serde_json::from_str(r#"{"kernel":"k","message":"m"}"#).unwrap();
        assert!(report.is_error() && report.check == Check::Unnamed);
        assert_eq!(report.kernel.as_deref(), Some("k"));
    }

    #[test]
    fn inputs_are_stored_only_on_request() {
        for inputs in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let journal = Journal::create(folder.path(), Options { inputs, ..Options::default() });
            let journal = journal.unwrap();
            let hash = journal.keep(b"abc");
            assert!(hash.starts_with("ba7816bf"), "FIPS 180-2 gives this hash of `abc`");
            assert_eq!(fs::read(journal.input_path(&hash)).ok(), inputs.then(|| b"abc".to_vec()));
        }
    }
}
