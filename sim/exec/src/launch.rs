//! What a caller says about one launch.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The bytes of a value or a pointer, exactly as many as its [`crate::Parameter`] has.
    Bytes(Vec<u8>),
    /// The size of a work-group's local buffer.
    Local(usize),
}

/// The work-items of a launch. Unused dimensions have one group of size one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub group_count: [u32; 3],
    pub group_size: [u32; 3],
    pub offset: [u64; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub checks: bool,
    /// A launch that runs for longer is stopped.
    pub timeout: Option<Duration>,
    /// A power of two up to 64, for kernels that require no size of their own.
    pub sub_group_size: u32,
    /// The code to run, wherever the kernel allows it. `None` leaves the choice to the engine.
    pub code: Option<Code>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Scalar,
    Simd,
}

impl Default for Options {
    fn default() -> Self {
        Self { checks: true, timeout: None, sub_group_size: 16, code: None }
    }
}

/// Memory that the host has allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub address: u64,
    pub size: u64,
    /// A word for reports, such as `device`, `host` or `shared`.
    pub kind: &'static str,
    pub freed: bool,
    pub read_only: bool,
    /// Whether it is only part of a larger range, so that a pointer into it may lead elsewhere.
    pub part: bool,
}

/// The live and the recently freed allocations.
pub trait Allocations: Sync {
    /// The allocation that holds `address`, or else one that is close to it.
    fn nearest(&self, address: u64) -> Option<Allocation>;

    /// Whether an address in no allocation is the host's heap, stack or static memory.
    fn is_plain_host(&self, _address: u64) -> bool {
        false
    }

    /// Called on each thread that runs part of a launch, before it touches memory.
    fn enter(&self) {}
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub arguments: &'a [Argument],
    pub range: Range,
    pub allocations: &'a dyn Allocations,
    pub options: Options,
}
