//! Contexts, which own allocations.

use crate::error::require;
use crate::hardware::Hardware;
use crate::lifetime::Lifetime;
use crate::memory::{AllocationInfo, Contents, Memory, PhysicalMemory, Request, Source, User};
use crate::schedule::Waiting;
use crate::stack::{Caller, Stack};
use crate::{Platform, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use zesim_control::Check;

/// Its allocations are freed with it. As on Intel's driver, other contexts can use them.
pub struct Context {
    pub lifetime: Arc<Lifetime>,
    id: u64,
    platform: Arc<Platform>,
    /// The indices of the devices that it was made for. Empty stands for all.
    devices: Vec<usize>,
}

/// What freeing does about work that is submitted and not finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FreePolicy {
    /// Nothing: such work must not use the memory.
    Immediate,
    Deferred,
    /// Waits for the work that has a pointer to it and can finish by itself, and defers for the rest.
    Blocking,
}

impl Context {
    pub fn new(platform: Arc<Platform>) -> Self {
        Self::for_devices(platform, Vec::new())
    }

    pub fn for_devices(platform: Arc<Platform>, devices: Vec<usize>) -> Self {
        static CONTEXTS: AtomicU64 = AtomicU64::new(0);
        Self {
            id: CONTEXTS.fetch_add(1, Relaxed),
            lifetime: Lifetime::new("context", None),
            platform,
            devices,
        }
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn platform(&self) -> &Arc<Platform> {
        &self.platform
    }

    pub fn memory(&self) -> &Memory {
        &self.platform.memory
    }

    pub fn has_device(&self, device: &Hardware) -> bool {
        let is_it = |&index: &usize| index == device.index || index == device.root;
        self.devices.is_empty() || self.devices.iter().any(is_it)
    }

    pub fn user<'a>(&self, device: &'a Hardware) -> User<'a> {
        User { device, context: self.id }
    }

    pub fn allocate(&self, request: Request) -> Result<usize> {
        let first = &self.platform.settings.profile.devices[0];
        let limit = request.device.map_or(first, |device| &device.profile).max_allocation;
        let (size, is_opened) = (request.size, matches!(request.contents, Contents::Opened(_)));
        require!(
            request.relaxed || is_opened || size as u64 <= limit,
            UnsupportedSize,
            "{size} bytes are more than the device's `max_allocation` of {limit}"
        );
        if let Some(device) = request.device.filter(|it| it.free_memory() < size as u64) {
            self.platform.scheduler.wait_for_releases(|| device.free_memory() >= size as u64);
        }
        self.memory().allocate(request, self.id)
    }

    /// Returns what was freed.
    pub fn free(&self, address: usize, policy: FreePolicy) -> Result<AllocationInfo> {
        let info = self.memory().claim(address, Source::Allocated)?;
        self.release_freed(info, policy);
        Ok(info)
    }

    /// Ends an allocation that came from an IPC handle, or is an image's.
    pub fn end(&self, address: usize, source: Source) -> Result<AllocationInfo> {
        let info = self.memory().claim(address, source)?;
        self.release_freed(info, FreePolicy::Immediate);
        Ok(info)
    }

    /// Reserves addresses: from `wish`, if that is not 0 and they are free.
    pub fn reserve(&self, wish: usize, size: usize) -> Result<usize> {
        self.memory().reserve(wish, size, self.id)
    }

    pub fn free_reservation(&self, address: usize, size: usize) -> Result<()> {
        self.memory().free_reservation(address, size)
    }

    pub fn create_physical(&self, request: Request) -> Result<PhysicalMemory> {
        self.memory().create_physical(request, self.id)
    }

    /// The live allocation that holds `address`.
    pub fn find(&self, address: usize) -> Option<AllocationInfo> {
        self.memory().find(address)
    }

    pub fn set_residency(&self, address: usize, resident: bool) {
        if let Some(info) = self.find(address).filter(|_| self.platform.checks(Check::Usage)) {
            let mut all = self.platform.resident.lock();
            _ = if resident { all.insert(info.id) } else { all.remove(&info.id) };
        }
    }

    fn release_freed(&self, info: AllocationInfo, policy: FreePolicy) {
        let platform = &self.platform;
        platform.resident.lock().remove(&info.id);
        if platform.checks(Check::Order) {
            // `sycl::free` promises no wait, whichever policy its adapter happens to pass on.
            let stack = Stack::capture();
            let by_sycl = |name: &str| name.starts_with("_ZN4sycl") && name.contains("free");
            if policy == FreePolicy::Immediate
                || matches!(stack.caller(), Caller::Runtime(name) if by_sycl(name))
            {
                platform.scheduler.host_frees(&info, stack);
            }
        } else if policy == FreePolicy::Immediate {
            let user = platform.checks(Check::Usage).then(|| platform.scheduler.user_of(&info));
            if let Some(user) = user.flatten() {
                platform.demand(false, || {
                    format!("memory is freed before {user} has ended, which has a pointer to it")
                });
            }
            // A command that is under way, or whose fault is suppressed, must not read zeros.
            if let Some(remains) = platform.memory.release(info.address) {
                platform.scheduler.release_later(Vec::new(), remains, Waiting::No);
            }
            return;
        }
        let release = self.release(vec![info.address]);
        let waiting = if policy == FreePolicy::Blocking { Waiting::ForUsers } else { Waiting::No };
        platform.scheduler.release_later(vec![info], release, waiting);
    }

    fn release(&self, addresses: Vec<usize>) -> Release {
        Release { memory: self.platform.memory.clone(), addresses }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.memory().report_leaks(Some(self.id));
        let release = self.release(self.memory().claim_all_of(self.id));
        self.platform.scheduler.release_later(Vec::new(), release, Waiting::No);
    }
}

/// Takes allocations away from the device when dropped.
struct Release {
    memory: Arc<Memory>,
    addresses: Vec<usize>,
}

impl Drop for Release {
    fn drop(&mut self) {
        self.addresses.iter().for_each(|&address| drop(self.memory.release(address)));
    }
}
