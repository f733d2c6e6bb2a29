//! Writes a static library of device images.

use object::archive::{MAGIC, TERMINATOR};
use std::fs::File;
use std::io::{self, Seek, Write};

/// A GNU archive without an index, which would only list host symbols. The same members give the
/// same bytes.
///
/// The table of names comes first in the file, so members wait in a temporary file and not in memory.
pub struct ArchiveWriter {
    names: String,
    members: File,
}

impl ArchiveWriter {
    /// `scratch` is an empty file, open for reading and writing.
    pub fn new(scratch: File) -> Self {
        Self { names: String::new(), members: scratch }
    }

    /// `name` is a plain file name.
    pub fn add(&mut self, name: &str, data: &[u8]) -> io::Result<()> {
        write_member(&mut self.members, &format!("/{}", self.names.len()), data)?;
        self.names += &format!("{name}/\n");
        Ok(())
    }

    pub fn finish(mut self, output: &mut File) -> io::Result<()> {
        output.write_all(&MAGIC)?;
        if !self.names.is_empty() {
            write_member(output, "//", self.names.as_bytes())?;
        }
        self.members.rewind()?;
        io::copy(&mut self.members, output).map(drop)
    }
}

fn write_member(output: &mut File, name: &str, data: &[u8]) -> io::Result<()> {
    let header = format!("{name:<16}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}", 0, 644, data.len());
    output.write_all(&[header.as_bytes(), &TERMINATOR].concat())?;
    output.write_all(data)?;
    output.write_all(&b"\n"[..data.len() % 2])
}
