//! What a caller says about one launch, and what comes of it.

use std::time::Duration;

use zesim_contract::{Interface, LINEAR_ID_BITS};
use zesim_control::Finding;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The bytes of a value or a pointer, exactly as many as its parameter has.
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

impl Range {
    /// Whether it suits code that was compiled for linear ids.
    pub fn has_linear_ids(&self, sub_group_size: u32) -> bool {
        let [width, height, depth] = self.group_size;
        let is_small = |at: usize| {
            let items = u64::from(self.group_count[at]) * u64::from(self.group_size[at]);
            items.saturating_add(self.offset[at]) < 1 << LINEAR_ID_BITS
        };
        (width.is_multiple_of(sub_group_size) || (height, depth) == (1, 1)) && (0..3).all(is_small)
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

    /// Whether no range of valid addresses has 2 GiB.
    fn are_small(&self) -> bool {
        false
    }

    /// Whether an address in no allocation is the host's heap, stack or static memory.
    fn is_plain_host(&self, _address: u64) -> bool {
        false
    }

    /// Whether the host can read these bytes.
    fn is_readable(&self, _address: u64, _size: u64) -> bool {
        false
    }

    /// The image or sampler that a handle stands for.
    fn resource(&self, _handle: u64) -> Option<zesim_texel::Resource> {
        None
    }

    /// Called on each thread that runs part of a launch, before it touches memory.
    fn enter(&self) {}
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The kernel's demangled name, which is asked for only for a finding.
    pub name: &'a (dyn Fn() -> String + Sync),
    pub interface: &'a Interface,
    pub arguments: &'a [Argument],
    pub range: Range,
    pub allocations: &'a dyn Allocations,
    /// A launch that runs for longer is stopped.
    pub timeout: Option<Duration>,
    /// Faults are reported, and neither stop the launch nor fail it, unless they must.
    pub keep_going: bool,
    /// All groups run at once, and meet at each barrier of device scope.
    pub is_cooperative: bool,
    /// Whether the user wants a finding to be passed over. Each is asked about once.
    pub is_suppressed: &'a (dyn Fn(&Finding) -> bool + Sync),
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// What has failed the launch.
    pub failure: Option<Box<Finding>>,
    pub others: Vec<Finding>,
    /// With `order`, every byte that was touched. With only `usage`, some of each kind.
    pub footprints: Vec<Footprint>,
}

/// The addresses in one allocation that a launch has touched, in order.
#[derive(Debug, Default)]
pub struct Footprint {
    pub allocation: u64,
    pub reads: Vec<std::ops::Range<u64>>,
    pub writes: Vec<std::ops::Range<u64>>,
    pub atomics: Vec<std::ops::Range<u64>>,
    /// Whether an atomic access was one that the host may take part in.
    pub system_atomics: bool,
}

impl From<Finding> for Outcome {
    fn from(failure: Finding) -> Self {
        Self { failure: Some(failure.into()), ..Self::default() }
    }
}
