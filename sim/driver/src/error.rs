//! Errors as the API gives them.

use zesim_abi::ze_result_t;
use zesim_control::{Check, Finding};
use zesim_core::ErrorKind;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub code: ze_result_t,
    pub message: String,
    /// What to report, if a check found a bug in the program.
    pub bug: Option<Box<Finding>>,
    /// The user asked for this failure, or has been told of it.
    pub expected: bool,
}

impl Error {
    pub fn new(code: ze_result_t, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), bug: None, expected: false }
    }

    pub fn expected(self) -> Self {
        Self { expected: true, ..self }
    }

    #[track_caller]
    pub fn reported(self, check: Check) -> Self {
        Self { bug: Some(Box::new(Finding::error(check, &self.message))), ..self }
    }
}

impl From<zesim_core::Error> for Error {
    fn from(zesim_core::Error { kind, message, bug }: zesim_core::Error) -> Self {
        Self { code: code_of(kind), message, bug, expected: false }
    }
}

pub(crate) fn code_of(kind: ErrorKind) -> ze_result_t {
    match kind {
        ErrorKind::NotReady => ze_result_t::NOT_READY,
        ErrorKind::DeviceLost => ze_result_t::DEVICE_LOST,
        ErrorKind::OutOfHostMemory => ze_result_t::OUT_OF_HOST_MEMORY,
        ErrorKind::OutOfDeviceMemory => ze_result_t::OUT_OF_DEVICE_MEMORY,
        ErrorKind::Unsupported => ze_result_t::UNSUPPORTED_FEATURE,
        ErrorKind::UnsupportedSize => ze_result_t::UNSUPPORTED_SIZE,
        ErrorKind::UnsupportedAlignment => ze_result_t::UNSUPPORTED_ALIGNMENT,
        ErrorKind::NullPointer => ze_result_t::INVALID_NULL_POINTER,
        ErrorKind::InvalidArgument => ze_result_t::INVALID_ARGUMENT,
        ErrorKind::InvalidSize => ze_result_t::INVALID_SIZE,
        ErrorKind::InvalidEnumeration => ze_result_t::INVALID_ENUMERATION,
        ErrorKind::InvalidSynchronization => ze_result_t::INVALID_SYNCHRONIZATION_OBJECT,
        ErrorKind::InvalidListType => ze_result_t::INVALID_COMMAND_LIST_TYPE,
        ErrorKind::InvalidGroupSize => ze_result_t::INVALID_GROUP_SIZE_DIMENSION,
        ErrorKind::InvalidGlobalSize => ze_result_t::INVALID_GLOBAL_WIDTH_DIMENSION,
        ErrorKind::InvalidArgumentIndex => ze_result_t::INVALID_KERNEL_ARGUMENT_INDEX,
        ErrorKind::InvalidArgumentSize => ze_result_t::INVALID_KERNEL_ARGUMENT_SIZE,
        ErrorKind::BuildFailure => ze_result_t::MODULE_BUILD_FAILURE,
        ErrorKind::LinkFailure => ze_result_t::MODULE_LINK_FAILURE,
        ErrorKind::Unlinked => ze_result_t::INVALID_MODULE_UNLINKED,
        ErrorKind::InvalidNativeBinary => ze_result_t::INVALID_NATIVE_BINARY,
        ErrorKind::InvalidKernel => ze_result_t::INVALID_KERNEL_HANDLE,
        ErrorKind::InvalidKernelName => ze_result_t::INVALID_KERNEL_NAME,
        ErrorKind::InvalidFunctionName => ze_result_t::INVALID_FUNCTION_NAME,
        ErrorKind::InvalidGlobalName => ze_result_t::INVALID_GLOBAL_NAME,
    }
}

/// Returns an error with a code and a formatted message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $code:ident, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new(zesim_abi::ze_result_t::$code, format!($($message)*)));
        }
    };
}

pub(crate) use require;
