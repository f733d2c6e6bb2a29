//! The part of a journal in which processes count the blocks that their kernels run.
//!
//! For each module with source lines, `HASH.spv` holds it and `HASH.counts` has a 64-bit counter for
//! each id. Each `HASH.binary` links to a program or library, which may hold code that never loads.

use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Tallies(pub(super) PathBuf);

fn unless_there(made: io::Result<()>) -> io::Result<()> {
    made.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}

impl Tallies {
    fn path(&self, of: &[u8]) -> PathBuf {
        self.0.join(hex::encode(Sha256::digest(of)))
    }

    /// The counters that all processes share for this module, whose ids are below `bound`.
    pub fn counters(&self, module: &[u8], bound: u32) -> io::Result<File> {
        let [counts, copy] = ["counts", "spv"].map(|it| self.path(module).with_extension(it));
        // Zeros are written out, since a hole that a full disk cannot fill would kill the program.
        for (path, bytes) in [(&counts, &vec![0; 8 * bound as usize][..]), (&copy, module)] {
            if !path.exists() {
                let mut staged = tempfile::NamedTempFile::new_in(&self.0)?;
                staged.write_all(bytes)?;
                unless_there(staged.persist_noclobber(path).map(drop).map_err(|it| it.error))?;
            }
        }
        File::options().read(true).write(true).open(counts)
    }

    pub fn add_binary(&self, binary: &Path) -> io::Result<()> {
        let link = self.path(binary.as_os_str().as_bytes()).with_extension("binary");
        unless_there(std::os::unix::fs::symlink(binary, link))
    }

    pub fn binaries(&self) -> io::Result<Vec<PathBuf>> {
        self.files("binary")?.into_iter().map(fs::read_link).collect()
    }

    /// Each module with its counters.
    pub fn modules(&self) -> io::Result<impl Iterator<Item = io::Result<(Vec<u8>, Vec<u64>)>>> {
        Ok(self.files("spv")?.into_iter().map(|path| {
            let counts = fs::read(path.with_extension("counts"))?;
            let counts = counts.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes));
            Ok((fs::read(path)?, counts.collect()))
        }))
    }

    fn files(&self, extension: &str) -> io::Result<Vec<PathBuf>> {
        let mut all: Vec<_> =
            fs::read_dir(&self.0)?.map(|it| Ok(it?.path())).collect::<io::Result<_>>()?;
        all.retain(|path| path.extension().is_some_and(|it| it == extension));
        Ok(all)
    }
}
