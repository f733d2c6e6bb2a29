//! A bug that a check found in the program, as a value. Only `text` turns one into words.

mod text;

use crate::Check;
use serde::{Deserialize, Serialize};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::Location;

/// Only errors fail a run.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    #[default]
    Error,
}

/// It displays as the whole report, without the severity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub check: Check,
    pub severity: Severity,
    /// The demangled name.
    pub kernel: Option<String>,
    /// The Level Zero function in which it was found. The driver fills this in.
    pub call: Option<String>,
    /// One line that says what happened.
    pub summary: String,
    pub accesses: Vec<Access>,
    pub allocation: Option<Allocation>,
    pub notes: Vec<Note>,
    /// One line that says what to do.
    pub advice: Option<String>,
    /// How often it happened.
    pub count: u64,
    /// Tells findings apart whose check, kernel, call and places are the same.
    #[serde(skip)]
    pub site: u64,
    /// The files of the host code that made the kernel, for suppressions to match.
    #[serde(skip)]
    pub makers: Vec<String>,
    /// Whether the allocation was freed after the launch was appended, also for suppressions.
    #[serde(skip)]
    pub is_freed_in_flight: bool,
}

/// One party to a finding: an access, or just a work-item or a place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    /// Such as `earlier`. The party that the summary speaks of has none.
    pub label: String,
    /// Who made it if no work-item did, such as `a copy` or `the host`.
    pub by: Option<String>,
    pub work_item: Option<WorkItem>,
    pub bytes: Option<Bytes>,
    /// Innermost first.
    pub places: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bytes {
    pub kind: AccessKind,
    pub address: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkItem {
    pub global: [u64; 3],
    pub local: [u64; 3],
    pub group: [u64; 3],
}

/// A source line. For host code without debug information, `file` is the binary and `line` is 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u64,
    pub function: Option<String>,
}

/// Whether a source file belongs to SYCL's, OpenCL's or C++'s own library.
pub fn is_runtime_header(file: &str) -> bool {
    ["/include/sycl/", "/include/CL/", "/include/c++/"].iter().any(|it| file.contains(it))
}

/// An allocation or a variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Allocation {
    pub address: u64,
    pub size: u64,
    /// `device`, `host` or `shared`; for a variable `global`, `constant`, `local` or `private`.
    pub kind: String,
    pub freed: bool,
    /// A variable's demangled name.
    pub name: Option<String>,
    /// Where it was made, innermost first.
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub label: String,
    pub text: String,
}

impl Finding {
    /// Its site is the line that calls this, until `at_site` gives a better one.
    #[track_caller]
    pub fn error(check: Check, summary: impl Into<String>) -> Self {
        let site = hash(Location::caller());
        Self { check, summary: summary.into(), count: 1, site, ..Self::default() }
    }

    #[track_caller]
    pub fn warning(check: Check, summary: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(check, summary) }
    }

    /// `site` must hold nothing that changes when the bug repeats, such as an address.
    pub fn at_site(self, site: impl Hash) -> Self {
        Self { site: hash((self.site, site)), ..self }
    }

    pub fn in_kernel(self, name: impl Into<String>) -> Self {
        Self { kernel: Some(name.into()), ..self }
    }

    pub fn with_access(mut self, access: Access) -> Self {
        self.accesses.push(access);
        self
    }

    pub fn with_allocation(self, allocation: Allocation) -> Self {
        Self { allocation: Some(allocation), ..self }
    }

    pub fn with_note(mut self, label: impl Into<String>, text: impl Into<String>) -> Self {
        self.notes.push(Note { label: label.into(), text: text.into() });
        self
    }

    pub fn with_advice(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Every source place, the most telling first.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let made = self.allocation.iter().flat_map(|allocation| &allocation.places);
        self.accesses.iter().flat_map(|access| &access.places).chain(made)
    }

    /// The same for every repeat of one bug in one process.
    pub fn identity(&self) -> u64 {
        let Self { check, severity, kernel, call, site, .. } = self;
        hash((check, severity, kernel, call, site, Vec::from_iter(self.places())))
    }
}

impl Place {
    pub fn new(file: impl Into<String>, line: u64) -> Self {
        Self { file: file.into(), line, function: None }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_is_known_by_its_site_and_not_by_its_text() {
        let at = |address: u64, line, site| {
            let access = Access { places: vec![Place::new("a.cpp", line)], ..Access::default() };
            let finding = Finding::error(Check::Bounds, format!("at {address}"));
            finding.with_access(access).at_site(site).identity()
        };
        assert_eq!(at(16, 3, 0), at(32, 3, 0));
        assert_ne!(at(16, 3, 0), at(16, 4, 0));
        assert_ne!(at(16, 3, 0), at(16, 3, 1));
    }
}
