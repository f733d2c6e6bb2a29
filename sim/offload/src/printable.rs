//! Shows text that came from a file.

use std::fmt::{self, Display};

/// Text from a file, with its control characters escaped so that it cannot drive a terminal.
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c.is_control() {
            true => c.escape_default().fmt(f),
            false => fmt::Write::write_char(f, c),
        })
    }
}
