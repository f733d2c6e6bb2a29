//! Writes output files whole or not at all.

use anyhow::{Context, Result};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Replaces `path` with `bytes`. A failure leaves the old file as it was.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| file.write_all(bytes.as_ref()))
}

/// Like `write`, for output that is too large to hold in memory.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    replace(path, fill).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // Renaming over `/dev/null`, a pipe or a redirected stream's file would destroy it.
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|it| path.starts_with(it));
    if is_stream || (path.exists() && !path.is_file()) {
        return fill(&mut File::options().append(true).open(path)?);
    }
    // A symbolic link keeps pointing at the file that it names.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut staged = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(&path))?;
    fill(staged.as_file_mut())?;
    staged.persist(&path)?;
    Ok(())
}
