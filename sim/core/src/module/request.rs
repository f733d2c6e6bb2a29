//! What a build is asked for, and how it can fail.

use crate::error::ErrorKind;
use std::collections::BTreeMap;
pub use zesim_control::ModuleFormat as Format;
use zesim_spirv::Module as Spirv;

#[derive(Default)]
pub struct Request<'a> {
    pub format: Format,
    pub inputs: Vec<Input<'a>>,
    /// The inputs came in a program descriptor.
    pub descriptor: bool,
    pub ignored: Ignored,
}

#[derive(Clone, Default)]
pub struct Input<'a> {
    pub bytes: &'a [u8],
    pub flags: Option<String>,
    /// Specialization constants: each id with the bytes of its value.
    pub constants: Vec<(u32, Vec<u8>)>,
}

/// The size of each specialization constant, which the API leaves for the SPIR-V to tell.
pub fn constant_sizes(spirv: &[u8]) -> BTreeMap<u32, usize> {
    Spirv::parse(spirv).map(|module| module.spec_constant_sizes()).unwrap_or_default()
}

/// Why a build failed, as finely as the quirks need to know.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    MalformedSpirv,
    DuplicateDefinition,
    InvalidNativeBinary,
    Unsupported,
    Other,
}

impl Cause {
    pub fn kind(self) -> ErrorKind {
        match self {
            Self::InvalidNativeBinary => ErrorKind::InvalidNativeBinary,
            Self::Unsupported => ErrorKind::Unsupported,
            _ => ErrorKind::BuildFailure,
        }
    }
}

/// The parts of a `zeModuleCreate` call that a driver must ignore.
#[derive(Default)]
pub struct Ignored {
    /// Beside a program descriptor, the outer input is null or has size 0.
    pub outer_input_missing: bool,
    /// Read only if a quirk wants it, since the pointer may be anything.
    pub outer_flags: Option<String>,
    pub unknown_structure: bool,
}
