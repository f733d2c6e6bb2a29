//! Programs and their kernels.

use crate::error::{BuildError, Fault, Result, bail};
use crate::launch::Launch;

/// One statically linked, specialised module with its variables. Clones share them.
#[derive(Clone)]
pub struct Program(());

/// A kernel, which keeps its program alive and is compiled when first launched.
#[derive(Clone)]
pub struct Kernel(Program);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A scalar, vector or structure of this many bytes.
    Value(usize),
    /// A pointer to global or constant memory: 8 bytes.
    Pointer,
    /// A pointer to local memory, whose size is the argument.
    Local,
}

/// The storage of a program-scope variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub address: u64,
    pub size: u64,
}

/// The variable of any live program that holds `address`.
pub fn variable_at(_address: u64) -> Option<Variable> {
    None
}

impl Program {
    /// Checks that every instruction is supported, and allocates and initialises the variables.
    pub fn new(_words: &[u32]) -> Result<Self, BuildError> {
        bail!("the compiler is not built yet")
    }

    /// Binds the import `name` to the export of that name in `exporter`. The link is weak: launches
    /// that need it fail once every clone of `exporter` is dropped.
    pub fn bind(&self, _name: &str, _exporter: &Self) -> Result<(), BuildError> {
        Ok(())
    }

    pub fn kernel(&self, _name: &str) -> Option<Kernel> {
        None
    }

    /// A variable by its host-access name or else its linkage name. An import is found once bound.
    pub fn variable(&self, _name: &str) -> Option<Variable> {
        None
    }

    /// The pointer by which kernels call the exported function or kernel `name`.
    pub fn function_address(&self, _name: &str) -> Option<u64> {
        None
    }
}

impl Kernel {
    pub fn name(&self) -> &str {
        ""
    }

    pub fn parameters(&self) -> &[Parameter] {
        &[]
    }

    pub fn required_group_size(&self) -> Option<[u32; 3]> {
        None
    }

    pub fn required_sub_group_size(&self) -> Option<u32> {
        None
    }

    /// The bytes of local memory that its own variables take, without its arguments.
    pub fn local_memory_size(&self) -> u64 {
        0
    }

    /// Compiles the kernel now instead of at its first launch.
    pub fn compile(&self, _checks: bool) -> Result<(), BuildError> {
        Ok(())
    }

    /// Runs every work-item, on this thread and the other cores, and waits for them.
    ///
    /// # Safety
    ///
    /// With checks, the live allocations must be valid memory until this returns. Without, the
    /// kernel may touch any address, and the caller answers for that.
    pub unsafe fn launch(&self, _launch: &Launch<'_>) -> Result<(), Box<Fault>> {
        unimplemented!()
    }
}
