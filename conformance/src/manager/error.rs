//! Why a program could not be made, in a SYCL runtime's terms.

use super::Call;
use super::CallError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The runtime refuses the request before it makes any module.
    #[error("{0}")]
    Invalid(String),
    #[error("the driver has no device {0}")]
    NoDevice(usize),
    #[error("no image exports `{0}`")]
    MissingExport(String),
    #[error("`{image}` needs {feature}, which the device lacks")]
    Unsupported { image: String, feature: &'static str },
    #[error("{call:?} cannot take `{program}`, which is {state}")]
    WrongState { call: Call, program: String, state: &'static str },
    #[error("Level Zero has no linker options, but the link was given `{0}`")]
    LinkOptions(String),
    #[error("the driver lacks ZE_experimental_module_program, so it cannot link statically")]
    NoStaticLinking,
    #[error(transparent)]
    Driver(#[from] CallError),
    /// The same request succeeds when the link is not forced.
    #[error("{kind}: {cause}")]
    False { kind: FalseError, cause: Box<Error> },
}

/// The `sycl::errc` of the exception that a program would catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Errc {
    Invalid,
    Build,
    Runtime,
    KernelNotSupported,
}

/// A failure that forced link causes whatever the driver does.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
pub enum FalseError {
    #[error("known false error of forced link (an AOT image cannot be linked)")]
    AotImage,
    #[error("known false error of forced link (a cached binary cannot be compiled)")]
    CachedBinary,
    #[error("known false error of forced link (only a build takes linker options)")]
    LinkerOptions,
    #[error("known false error of forced link (a build call is expected)")]
    BuildCallExpected,
}

impl Error {
    pub fn errc(&self) -> Errc {
        match self {
            Self::Invalid(_) | Self::NoDevice(_) => Errc::Invalid,
            Self::MissingExport(_) | Self::LinkOptions(_) | Self::Driver(_) => Errc::Build,
            Self::Unsupported { .. } => Errc::KernelNotSupported,
            Self::WrongState { .. } | Self::NoStaticLinking => Errc::Runtime,
            Self::False { cause, .. } => cause.errc(),
        }
    }
}
