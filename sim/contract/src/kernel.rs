//! What a kernel takes, and the options that it is compiled for.

use zesim_control::Checks;

use crate::debug::Exposure;
use crate::float::FloatMode;

/// Ids of this many bits leave room for a bundle's inactive lanes in a signed 32-bit number.
pub const LINEAR_ID_BITS: u8 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A scalar, vector or structure of this many bytes.
    Value(usize),
    /// A pointer to global or constant memory: 8 bytes.
    Pointer,
    /// A pointer to local memory, whose size is the argument.
    Local,
}

impl Parameter {
    pub fn size(self) -> usize {
        if let Self::Value(size) = self { size } else { 8 }
    }
}

/// How a kernel's arguments lie in the block that holds them all.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub parameters: Vec<Parameter>,
    pub offsets: Vec<u64>,
    /// The indexes of the parameters that are samplers.
    pub samplers: Vec<usize>,
    pub bytes: u64,
}

/// The instructions that code may use. Both compute the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Any x86-64 processor: each operation goes through the lanes one by one.
    Scalar,
    /// With AVX2 and FMA.
    Simd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub checks: Checks,
    pub sub_group_size: u32,
    pub float_mode: FloatMode,
    pub target: Target,
    /// No bundle spans two rows of its group, and every global id has [`LINEAR_ID_BITS`] at most.
    pub has_linear_ids: bool,
    /// No allocation has 2 GiB, so that a 32-bit index cannot wrap around inside one.
    pub has_small_allocations: bool,
    /// Whether the blocks of modules with source lines are counted.
    pub is_covered: bool,
    pub exposure: Exposure,
}

impl Variant {
    /// The lanes of a bundle. A small sub-group leaves some empty.
    pub fn lanes(&self) -> u32 {
        self.sub_group_size.max(8)
    }
}
