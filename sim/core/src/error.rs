//! Why a call failed.

use zesim_control::journal::Report;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The classes of failure that the API tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub bug: Option<Report>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), bug: None }
    }

    pub(crate) fn bug(kind: ErrorKind, message: String) -> Self {
        let bug = Some(Report { kernel: None, message: message.clone() });
        Self { kind, message, bug }
    }

    pub(crate) fn kernel_bug(kind: ErrorKind, kernel: String, message: String) -> Self {
        let bug = Some(Report { kernel: Some(kernel), message: message.clone() });
        Self { kind, message, bug }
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
