//! Why a call failed.

use zesim_control::{Check, Finding};

pub(crate) const TIMEOUT_ADVICE: &str =
    "`zesim exec --timeout SECONDS` or ZESIM_TIMEOUT changes the limit, and 0 lifts it";

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The classes of failure that the API tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    NotReady,
    DeviceLost,
    OutOfHostMemory,
    OutOfDeviceMemory,
    Unsupported,
    UnsupportedSize,
    UnsupportedAlignment,
    NullPointer,
    InvalidArgument,
    InvalidSize,
    InvalidEnumeration,
    InvalidSynchronization,
    InvalidListType,
    InvalidGroupSize,
    InvalidGlobalSize,
    InvalidArgumentIndex,
    InvalidArgumentSize,
    BuildFailure,
    LinkFailure,
    Unlinked,
    InvalidNativeBinary,
    InvalidKernel,
    InvalidKernelName,
    InvalidFunctionName,
    InvalidGlobalName,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// Present when a check found a bug in the program, which must be reported even if the program
    /// ignores the error.
    pub bug: Option<Box<Finding>>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), bug: None }
    }

    pub fn found(kind: ErrorKind, finding: Finding) -> Self {
        Self { kind, message: finding.to_string(), bug: Some(Box::new(finding)) }
    }

    /// A finding of the `call` check.
    #[track_caller]
    pub(crate) fn bug(kind: ErrorKind, message: String) -> Self {
        Self::found(kind, Finding::error(Check::Call, message).at_site(kind))
    }

    /// With checks off, a call that cannot be carried out still fails, but is not reported.
    pub(crate) fn if_checked(self, checks: bool) -> Self {
        Self { bug: self.bug.filter(|_| checks), ..self }
    }
}

/// Returns an error of a kind, with a formatted message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($message)*)));
        }
    };
}

pub(crate) use require;
