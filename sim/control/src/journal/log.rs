//! A file that processes append to, inside programs that may close or reuse any descriptor.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

#[derive(Debug)]
pub(super) struct Log {
    path: PathBuf,
    /// Still works when the program has no descriptor to spare, or has given up its rights.
    kept: File,
    identity: (u64, u64),
}

impl Log {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let kept = File::options().append(true).open(&path)?;
        Ok(Self { path, identity: identity(&kept)?, kept })
    }

    /// One `write` to a file opened for appending does not interleave with another process's.
    pub fn append(&self, bytes: &[u8]) -> io::Result<()> {
        if identity(&self.kept).is_ok_and(|identity| identity == self.identity) {
            return (&self.kept).write_all(bytes);
        }
        File::options().append(true).open(&self.path)?.write_all(bytes)
    }
}

fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}
