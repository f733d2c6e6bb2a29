//! The table of allocations, which every check on an address consults.

mod access;
mod block;
mod context;

pub(crate) use access::Access;
pub use context::{Context, FreePolicy, Request};

use crate::error::require;
use crate::{Device, Error, ErrorKind, Result};
use block::Block;
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::{Arc, Weak};

// Freed allocations keep their addresses within these bounds, so that a later use is recognised.
const QUARANTINE_COUNT: usize = 1024;
const QUARANTINE_RESIDENT: usize = 16 << 20;
const QUARANTINE_ADDRESS_SPACE: usize = 16 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Host,
    Device,
    Shared,
}

impl MemoryKind {
    fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Device => "device",
            Self::Shared => "shared",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AllocationInfo {
    pub address: usize,
    pub size: usize,
    pub kind: MemoryKind,
    /// The index of its device.
    pub device: Option<usize>,
    pub id: u64,
}

impl AllocationInfo {
    fn holds(&self, address: usize, size: usize) -> bool {
        let offset = address.checked_sub(self.address);
        offset.and_then(|offset| offset.checked_add(size)).is_some_and(|end| end <= self.size)
    }
}

impl fmt::Display for AllocationInfo {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { address, size, kind, .. } = self;
        write!(out, "a {} allocation of {size} bytes at {address:#x}", kind.name())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Live,
    /// The program has freed it, but work that was submitted earlier may still use it.
    Claimed,
    Freed,
}

struct Entry {
    info: AllocationInfo,
    context: u64,
    state: State,
    block: Arc<Block>,
}

#[derive(Default)]
struct Table {
    entries: BTreeMap<usize, Entry>,
    allocations: u64,
    used_by_device: FxHashMap<usize, u64>,
    quarantine: VecDeque<usize>,
    quarantined_resident: usize,
    quarantined_address_space: usize,
}

/// While one exists, no memory that was allocated when it was made returns to the host.
type Pin = Mutex<Vec<Arc<Block>>>;

pub(crate) struct Memory {
    table: RwLock<Table>,
    pins: Mutex<Vec<Weak<Pin>>>,
    checks: bool,
}

impl Memory {
    pub fn new(checks: bool) -> Self {
        Self { table: RwLock::default(), pins: Mutex::default(), checks }
    }

    pub fn used(&self, device: usize) -> u64 {
        self.table.read().used_by_device.get(&device).copied().unwrap_or(0)
    }

    /// Makes it harmless to the process if the program frees memory that running work uses.
    pub fn pin(&self) -> Arc<impl Sized + use<>> {
        let pin = Arc::new(Pin::default());
        let mut pins = self.pins.lock();
        pins.retain(|pin| pin.strong_count() > 0);
        pins.push(Arc::downgrade(&pin));
        pin
    }

    fn find(&self, address: usize) -> Option<AllocationInfo> {
        let table = self.table.read();
        let entry = table.around(address)?;
        (entry.state == State::Live && entry.info.holds(address, 1)).then_some(entry.info)
    }

    fn insert(
        &self,
        block: Block,
        size: usize,
        kind: MemoryKind,
        device: Option<&Device>,
        context: u64,
    ) -> Result<usize> {
        let mut table = self.table.write();
        if let Some(device) = device {
            let total = device.profile.memory;
            let used = table.used_by_device.entry(device.index).or_default();
            require!(
                size as u64 <= total - *used,
                OutOfDeviceMemory,
                "{size} bytes do not fit: {used} of the device's `memory` of {total} are in use"
            );
            *used += size as u64;
        }
        table.allocations += 1;
        let (address, id) = (block.address, table.allocations);
        let info = AllocationInfo { address, size, kind, device: device.map(|one| one.index), id };
        let entry = Entry { info, context, state: State::Live, block: Arc::new(block) };
        table.entries.insert(address, entry);
        Ok(address)
    }

    fn claim_for_freeing(&self, address: usize) -> Result<()> {
        require!(address != 0, NullPointer, "the pointer to free is null");
        let mut table = self.table.write();
        let message = match table.entries.get_mut(&address) {
            Some(Entry { state: state @ State::Live, .. }) => {
                *state = State::Claimed;
                return Ok(());
            }
            Some(Entry { info, .. }) => format!("double free of {info}"),
            None => match table.around(address) {
                Some(Entry { info, .. }) => {
                    format!("invalid free: {address:#x} is not the start of {info}")
                }
                None => format!("invalid free: {address:#x} is not an allocation"),
            },
        };
        Err(Error::bug(ErrorKind::InvalidArgument, message).if_checked(self.checks))
    }

    fn claim_all_of(&self, context: u64) -> Vec<usize> {
        let mut table = self.table.write();
        let entries = table.entries.values_mut();
        let owned = entries.filter(|entry| entry.context == context && entry.state == State::Live);
        let claim = |entry: &mut Entry| {
            entry.state = State::Claimed;
            entry.info.address
        };
        owned.map(claim).collect()
    }

    fn quarantine(&self, address: usize) {
        let evicted = self.table.write().quarantine(address);
        for pin in self.pins.lock().iter().filter_map(Weak::upgrade) {
            pin.lock().extend(evicted.iter().cloned());
        }
    }
}

impl Table {
    fn neighbours(&self, address: usize) -> impl Iterator<Item = &Entry> {
        let below = self.entries.range(..=address).next_back();
        below.into_iter().chain(self.entries.range(address..).next()).map(|(_, entry)| entry)
    }

    /// The allocation that has `address` among its bytes or in its gaps.
    fn around(&self, address: usize) -> Option<&Entry> {
        self.neighbours(address).find(|entry| entry.block.footprint.contains(&address))
    }

    /// Returns the blocks that had to make room.
    fn quarantine(&mut self, address: usize) -> Vec<Arc<Block>> {
        let entry = self.entries.get_mut(&address).expect("a claimed allocation is in the table");
        entry.state = State::Freed;
        entry.block.discard_contents();
        if let Some(device) = entry.info.device {
            *self.used_by_device.entry(device).or_default() -= entry.info.size as u64;
        }
        self.quarantined_resident += entry.block.resident_size();
        self.quarantined_address_space += entry.block.footprint.len();
        self.quarantine.push_back(address);

        let mut evicted = Vec::new();
        while self.quarantine_is_overfull()
            && let Some(oldest) = self.quarantine.pop_front()
            && let Some(Entry { block, .. }) = self.entries.remove(&oldest)
        {
            self.quarantined_resident -= block.resident_size();
            self.quarantined_address_space -= block.footprint.len();
            evicted.push(block);
        }
        evicted
    }

    fn quarantine_is_overfull(&self) -> bool {
        self.quarantine.len() > QUARANTINE_COUNT
            || self.quarantined_resident > QUARANTINE_RESIDENT
            || self.quarantined_address_space > QUARANTINE_ADDRESS_SPACE
    }
}

impl zesim_exec::Allocations for Memory {
    fn nearest(&self, address: u64) -> Option<zesim_exec::Allocation> {
        let (table, address) = (self.table.read(), address as usize);
        let distance = |Entry { info, .. }: &&Entry| {
            address.abs_diff(address.clamp(info.address, info.address + info.size - 1))
        };
        let Entry { info, state, .. } = table.neighbours(address).min_by_key(distance)?;
        Some(zesim_exec::Allocation {
            address: info.address as u64,
            size: info.size as u64,
            kind: info.kind.name(),
            freed: *state == State::Freed,
        })
    }
}
