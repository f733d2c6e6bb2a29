//! What can go wrong when a module is decoded or a kernel is compiled.

use std::fmt;

/// A module or kernel that cannot be compiled. The text names the instruction and its function.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BuildError(pub(crate) String);

pub(crate) type Result<T, E = BuildError> = std::result::Result<T, E>;

impl BuildError {
    /// Says where the error happened.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

macro_rules! error {
    ($($text:tt)*) => { $crate::error::BuildError(format!($($text)*)) };
}

macro_rules! bail {
    ($($text:tt)*) => { return Err($crate::error::error!($($text)*)) };
}

macro_rules! ensure {
    ($condition:expr, $($text:tt)*) => {
        if !$condition {
            $crate::error::bail!($($text)*);
        }
    };
}

pub(crate) use {bail, ensure, error};
