//! The allocations as the engine sees them.

use super::allocation::Source;
use super::os;
use super::state::Memory;
use super::table::State;
use crate::hardware::Hardware;
use zesim_runtime::{Allocation, Allocations};

/// What one device's kernels can reach.
pub(crate) struct Reach<'a> {
    memory: &'a Memory,
    has_system_memory: bool,
}

impl Memory {
    pub(crate) fn reach(&self, device: &Hardware) -> Reach<'_> {
        Reach { memory: self, has_system_memory: device.profile.memory_access.system.has_access() }
    }

    pub(crate) fn is_ours(&self, address: usize) -> bool {
        self.is_near_allocation(address)
            || self.heap.contains(address)
            || self.variable_at(address).is_some()
    }
}

impl Reach<'_> {
    fn system_memory(&self, address: usize) -> Option<Allocation> {
        (self.has_system_memory && !self.memory.is_ours(address)).then_some(())?;
        let (range, writable) = os::mapped_around(address)?;
        // The system merges our mappings with their neighbours.
        let range = self.memory.table.read().free_around(address, range);
        let (address, size) = (range.start as u64, range.len() as u64);
        let (read_only, part) = (!writable, true);
        Some(Allocation { address, size, kind: "system", freed: false, read_only, part })
    }
}

impl Allocations for Reach<'_> {
    fn nearest(&self, address: u64) -> Option<Allocation> {
        let address = address as usize;
        let found = self.memory.table.read().usable(address).map(|(info, it)| (info, it.state));
        let Some((info, state)) = found else { return self.system_memory(address) };
        Some(Allocation {
            address: info.address as u64,
            size: info.size as u64,
            kind: info.kind.name(),
            freed: state == State::Freed,
            // For an allocation of ours, the flag is only a promise of the program's.
            read_only: info.read_only && info.source != Source::Allocated,
            part: info.source == Source::Reserved,
        })
    }

    fn are_small(&self) -> bool {
        !self.has_system_memory && self.memory.table.read().largest < 1 << 31
    }

    fn is_plain_host(&self, address: u64) -> bool {
        !self.memory.is_ours(address as usize) && os::is_readable(address as usize, 1)
    }

    fn is_readable(&self, address: u64, size: u64) -> bool {
        os::is_readable(address as usize, size as usize)
    }

    fn resource(&self, handle: u64) -> Option<zesim_texel::Resource> {
        self.memory.resource(handle as usize)
    }

    fn enter(&self) {
        self.memory.protection.open_for_good();
    }
}
