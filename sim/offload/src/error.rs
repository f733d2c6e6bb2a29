//! The crate's error.

use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, whose text names the file, the place in it and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Cause>);

impl Error {
    /// Whether the inputs are fine, but hold bitcode that this machine has no tool to translate.
    pub fn is_missing_translator(&self) -> bool {
        matches!(*self.0, Cause::MissingTranslator { .. })
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(Box::new(cause))
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("cannot read {file}: {error}")]
    Unreadable { file: String, error: io::Error },
    #[error("{place}: offset {offset:#x}: {problem}")]
    Damaged { place: String, offset: u64, problem: String },
    #[error("{image}: {problem}")]
    Unusable { image: String, problem: String },
    #[error("cannot find -l{name}: {searched}")]
    MissingLibrary { name: String, searched: String },
    #[error("there is device code for several targets; choose one with --target: {}", .0.join(", "))]
    SeveralTargets(Vec<String>),
    #[error("there is no device code for target `{wanted}`; the targets are: {}", .found.join(", "))]
    NoSuchTarget { wanted: String, found: Vec<String> },
    #[error(
        "{image} holds LLVM bitcode, and there is no llvm-spirv on PATH or beside icpx to \
         translate it. Install DPC++ or the SPIR-V translator of the compiler's LLVM version, name \
         it with --llvm-spirv, or compile with -fsycl-device-obj=spirv"
    )]
    MissingTranslator { image: String },
    #[error("{0}")]
    Refused(String),
    #[error("stopped by the caller")]
    Stopped,
}
