//! Places in a kernel's source.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub file: Arc<str>,
    pub number: u64,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.number)
    }
}

/// A source line and the inlined calls that led there, innermost first. It may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place(Option<Arc<[Line]>>);

impl Place {
    pub fn lines(&self) -> &[Line] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl From<Vec<Line>> for Place {
    fn from(lines: Vec<Line>) -> Self {
        Self((!lines.is_empty()).then(|| lines.into()))
    }
}
