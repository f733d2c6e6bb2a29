//! What can go wrong when a kernel is built or run.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The kernel could not be compiled.
    Build,
    /// The arguments or the range do not suit the kernel.
    InvalidLaunch,
    OutOfBounds,
    NullPointer,
    WildPointer,
    UseAfterFree,
    ConstantWrite,
    BarrierDivergence,
    Assertion,
    Unreachable,
    /// Calls nest too deeply, or private memory is used up.
    StackOverflow,
    Timeout,
}

/// Why a launch stopped. It displays as the whole report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The kernel's demangled name.
    pub kernel: String,
    /// One line that says what happened.
    pub summary: String,
    /// Labelled lines: the work-item, the allocation, the source line.
    pub details: Vec<(&'static str, String)>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in kernel `{}`", self.summary, self.kernel)?;
        self.details.iter().try_for_each(|(label, text)| write!(f, "\n  {label}: {text}"))
    }
}

impl std::error::Error for Fault {}

impl Fault {
    pub(crate) fn new(kind: FaultKind, summary: String) -> Box<Self> {
        Box::new(Self { kind, kernel: String::new(), summary, details: Vec::new() })
    }

    pub(crate) fn of_build(error: BuildError) -> Box<Self> {
        Self::new(FaultKind::Build, "build failure".into()).with("cause", error.0)
    }

    pub(crate) fn with(mut self: Box<Self>, label: &'static str, text: String) -> Box<Self> {
        self.details.push((label, text));
        self
    }
}
