//! The file in which perf looks for the names of a process's generated code.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

use crate::subject::Subject;

/// Appends, since other compilers in the process may keep their names there too.
pub fn announce(subject: &Subject<'_>) -> io::Result<()> {
    let mut lines = Vec::new();
    for part in &subject.map.parts {
        let (start, name) = (subject.address(part.offsets.start), &part.name);
        writeln!(lines, "{start:x} {:x} {}", part.offsets.len(), name.replace('\n', " "))?;
    }
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // Anyone can put a link in that folder.
    let mut options = File::options();
    options.append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options.open(path)?.write_all(&lines)
}
