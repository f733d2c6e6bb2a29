//! Standard error, whose reader may have gone.

use std::fmt::Display;
use std::io::{self, Write};
use zesim_conformance::notice::Notice;

/// A line that nobody reads must not change how the command ends.
pub fn write_line(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

pub fn tell(notice: Notice) {
    write_line(notice);
}

pub fn warn(text: impl ToString) {
    tell(Notice::Warning(text.to_string()));
}

pub fn error(text: impl ToString) {
    tell(Notice::Error(text.to_string()));
}
