//! What happened in a program, written as it happens so that it survives a crash.
//!
//! A journal is a folder. `options.json` says what to keep, every process appends lines to
//! `entries.jsonl`, and `inputs/` holds each distinct module input once, named by its hash.

mod entry;

pub use entry::{Call, CallId, Entry, Format, Input, Outcome, Report};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use zesim_abi::ze_result_t;

const VERSION: u32 = 1;
const OPTIONS: &str = "options.json";
const ENTRIES: &str = "entries.jsonl";
const INPUTS: &str = "inputs";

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
    entries: File,
    calls: AtomicU32,
}

impl Journal {
    /// Starts a journal in an empty folder.
    pub fn create(folder: &Path, options: Options) -> io::Result<Self> {
        fs::create_dir_all(folder.join(INPUTS))?;
        fs::write(folder.join(OPTIONS), serde_json::to_vec(&(VERSION, options))?)?;
        File::create_new(folder.join(ENTRIES))?;
        Self::open(folder)
    }

    /// Joins a journal that `create` started.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let (version, options): (u32, _) =
            serde_json::from_slice(&fs::read(folder.join(OPTIONS))?)?;
        if version != VERSION {
            return Err(io::Error::other("another version of zesim started this journal"));
        }
        let entries = File::options().append(true).open(folder.join(ENTRIES))?;
        Ok(Self { folder: std::path::absolute(folder)?, options, entries, calls: 0.into() })
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub fn report(&self, report: Report) {
        self.append(&Entry::Report(report));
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
            warn_if_failed(self.store(bytes, &path));
        }
        hash
    }

    pub fn input_path(&self, sha256: &str) -> PathBuf {
        self.folder.join(INPUTS).join(sha256)
    }

    /// Every whole entry, in order. A process that was killed may have left part of a line.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for line in BufReader::new(File::open(self.folder.join(ENTRIES))?).split(b'\n') {
            entries.extend(serde_json::from_slice::<Entry>(&line?));
        }
        Ok(entries)
    }

    fn store(&self, bytes: &[u8], path: &Path) -> io::Result<()> {
        let mut staged = tempfile::NamedTempFile::new_in(&self.folder)?;
        staged.write_all(bytes)?;
        staged.persist(path)?;
        Ok(())
    }

    /// One `write` to a file opened for appending does not interleave with another process's. The
    /// line break comes first so that a cut line spoils no other.
    fn append(&self, entry: &Entry) {
        let mut line = vec![b'\n'];
        let encoded = serde_json::to_writer(&mut line, entry).map_err(io::Error::from);
        warn_if_failed(encoded.and_then(|()| (&self.entries).write_all(&line)));
    }
}

/// One write, so that the lines of several threads stay whole.
fn trace(lines: &str) {
    let _ = io::stderr().write_all(lines.as_bytes());
}

/// A full disk must not change what the program's call returns.
fn warn_if_failed(written: io::Result<()>) {
    if let Err(error) = written {
        let _ = writeln!(io::stderr(), "zesim: cannot write the journal: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_line_loses_no_other_entry() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::create(folder.path(), Options::default()).unwrap();
        let other = Journal::open(folder.path()).unwrap();
        let report = |message: &str| Report { kernel: None, message: message.to_owned() };

        journal.report(report("first\nof two lines"));
        (&other.entries).write_all(b"\n{\"Report\":{\"ker").unwrap();
        other.report(report("second"));

        let expected = ["first\nof two lines", "second"].map(|text| Entry::Report(report(text)));
        assert_eq!(journal.entries().unwrap(), expected);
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
