//! The ways in which a step's inputs can be unusable.

/// Why a step could not be tried.
#[derive(Debug)]
pub(crate) enum BadInput {
    Wrong(String),
    NoBundle(String),
    /// This machine lacks a tool.
    Unavailable(String),
}
