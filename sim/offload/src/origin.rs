//! Places in files.

use crate::Printable;
use std::fmt::{self, Display};

/// Where something was found. It prints as a linker would: `libabc.a(a1.o)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub file: String,
    /// The archive members around it, outermost first.
    pub members: Vec<Member>,
    /// The innermost section around it.
    pub section: Option<String>,
    /// Whether offsets count in decompressed data.
    pub(crate) inflated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// As stored: it may repeat, and may look like a path.
    pub name: String,
    pub index: usize,
}

impl Origin {
    pub(crate) fn new(file: impl Into<String>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// The innermost archive member's name.
    pub fn member(&self) -> Option<&str> {
        self.members.last().map(|member| member.name.as_str())
    }

    pub(crate) fn in_member(&self, name: &str, index: usize) -> Self {
        let mut origin = self.clone();
        origin.members.push(Member { name: name.to_owned(), index });
        origin
    }

    pub(crate) fn in_section(&self, name: &str) -> Self {
        Self { section: Some(name.to_owned()), ..self.clone() }
    }

    /// All that an error says about the place.
    pub(crate) fn place(&self) -> String {
        let section = self.section.as_ref().map(|name| format!(", section {}", Printable(name)));
        let inflated = if self.inflated { ", once decompressed" } else { "" };
        format!("{self}{}{inflated}", section.unwrap_or_default())
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        self.members.iter().try_for_each(|member| write!(f, "({}", Printable(&member.name)))?;
        f.write_str(&")".repeat(self.members.len()))
    }
}
