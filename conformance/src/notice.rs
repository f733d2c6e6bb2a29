//! What the library has to tell the user beside its results.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// How far a long job has come.
    Progress(String),
    /// What zesim did, among the output of the user's program.
    Status(String),
    Note(String),
    Warning(String),
    /// A reason why the run fails.
    Error(String),
}

/// Receives each notice as it arises.
pub type Listener<'a> = &'a dyn Fn(Notice);

impl Notice {
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Error(_))
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Progress(text) => f.write_str(text),
            Self::Status(text) => write!(f, "zesim: {text}"),
            Self::Note(text) => write!(f, "note: {text}"),
            Self::Warning(text) => write!(f, "warning: {text}"),
            Self::Error(text) => write!(f, "error: {text}"),
        }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
