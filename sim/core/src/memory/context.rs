//! Contexts, which own allocations.

use super::block::Block;
use super::{AllocationInfo, MemoryKind};
use crate::error::require;
use crate::{Device, Error, ErrorKind, Platform, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const MAX_ALIGNMENT: usize = 1 << 30;

/// Its allocations are freed with it. As on Intel's driver, other contexts can use them.
pub struct Context {
    id: u64,
    platform: Arc<Platform>,
}

pub struct Request<'a> {
    pub kind: MemoryKind,
    /// The device whose memory it takes, if any.
    pub device: Option<&'a Device>,
    pub size: usize,
    /// A power of two, or zero for no preference.
    pub alignment: usize,
    /// Whether it may be larger than the profile's `max_allocation`.
    pub relaxed: bool,
}

/// What freeing does about work that is submitted and not finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FreePolicy {
    /// Nothing: such work must not use the memory.
    Immediate,
    Deferred,
    /// Waits for the work that can finish by itself, and defers for work that awaits an event.
    Blocking,
}

impl Context {
    pub fn new(platform: Arc<Platform>) -> Self {
        static CONTEXTS: AtomicU64 = AtomicU64::new(0);
        Self { id: CONTEXTS.fetch_add(1, Relaxed), platform }
    }

    pub fn allocate(&self, request: Request) -> Result<usize> {
        let Request { kind, device, size, alignment, relaxed } = request;
        let profile = device.map_or(&self.platform.settings.profile.devices[0], |one| &one.profile);
        let limit = profile.max_allocation;
        require!(size > 0, UnsupportedSize, "the size is 0");
        require!(
            relaxed || size as u64 <= limit,
            UnsupportedSize,
            "{size} bytes are more than the device's `max_allocation` of {limit}"
        );
        require!(
            alignment == 0 || alignment.is_power_of_two() && alignment <= MAX_ALIGNMENT,
            UnsupportedAlignment,
            "the alignment {alignment} is not a power of two up to {MAX_ALIGNMENT}"
        );
        let block = Block::new(size, alignment).ok_or_else(|| {
            let full = device.map_or(ErrorKind::OutOfHostMemory, |_| ErrorKind::OutOfDeviceMemory);
            Error::new(full, format!("the host cannot supply {size} bytes"))
        })?;
        self.platform.memory.insert(block, size, kind, device, self.id)
    }

    pub fn free(&self, address: usize, policy: FreePolicy) -> Result<()> {
        self.platform.memory.claim_for_freeing(address)?;
        self.release(vec![address], policy);
        Ok(())
    }

    /// The live allocation that holds `address`.
    pub fn find(&self, address: usize) -> Option<AllocationInfo> {
        self.platform.memory.find(address)
    }

    fn release(&self, addresses: Vec<usize>, policy: FreePolicy) {
        let release = Release { platform: self.platform.clone(), addresses };
        if policy != FreePolicy::Immediate {
            let wait = policy == FreePolicy::Blocking;
            self.platform.activity.keep_until_submitted_work_ends(Arc::new(release), wait);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.release(self.platform.memory.claim_all_of(self.id), FreePolicy::Deferred);
    }
}

/// Takes allocations away from the device when dropped.
struct Release {
    platform: Arc<Platform>,
    addresses: Vec<usize>,
}

impl Drop for Release {
    fn drop(&mut self) {
        self.addresses.iter().for_each(|&address| self.platform.memory.quarantine(address));
    }
}
