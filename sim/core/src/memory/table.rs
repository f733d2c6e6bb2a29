//! The live and the recently freed allocations, by address.

use super::allocation::{AllocationInfo, Atomics, Source};
use super::block::Block;
use super::file::Extent;
use super::mappings::Mappings;
use super::os;
use super::protection::Protection;
use crate::hardware::Charge;
use crate::stack::Stack;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

// Freed allocations keep their addresses within these bounds, so that a later use is recognised.
const QUARANTINE_COUNT: usize = 1024;
const QUARANTINE_RESIDENT: usize = 16 << 20;
/// These addresses count towards a limit on the process, most of which is the program's to use.
static QUARANTINE_ADDRESS_SPACE: LazyLock<usize> =
    LazyLock::new(|| (os::address_limit() / 8).min(16 << 30));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Live,
    /// The program has freed it, but work that was submitted earlier may still use it.
    Claimed,
    Freed,
}

/// A block, which regains its rights before anything else can have its addresses.
pub(super) struct Backing {
    pub block: Block,
    pub protection: Arc<Protection>,
}

impl Drop for Backing {
    fn drop(&mut self) {
        self.block.own_pages().inspect(|pages| self.protection.set(pages, None));
    }
}

pub(super) struct Entry {
    pub info: AllocationInfo,
    pub state: State,
    pub backing: Arc<Backing>,
    pub atomics: Option<Atomics>,
    pub charge: Option<Charge>,
    /// Present once other processes can map it.
    pub extent: Option<Box<Extent>>,
    /// These two are kept only under a check that reports them.
    pub made: Option<Stack>,
    pub freed: Option<Stack>,
    /// The table's `frees` just after its own; 0 while it is live.
    pub free_number: u64,
}

#[derive(Default)]
pub(super) struct Table {
    /// No range of valid addresses has ever been longer.
    pub largest: usize,
    pub mappings: Mappings,
    pub frees: u64,
    /// Boxed, since a tree's nodes are half empty.
    entries: BTreeMap<usize, Box<Entry>>,
    /// The context and the address of each live one.
    live: BTreeSet<(u64, usize)>,
    quarantine: VecDeque<usize>,
    quarantined_resident: usize,
    quarantined_address_space: usize,
}

impl Entry {
    /// The memory that it occupies when freed.
    fn resident_size(&self) -> usize {
        if matches!(self.backing.block, Block::Slot(_)) { self.info.size } else { 0 }
    }
}

impl Table {
    pub fn insert(&mut self, entry: Entry) {
        // Kernels pass from one reservation into the next.
        self.largest = match entry.info.source {
            Source::Reserved => self.largest.saturating_add(entry.info.size),
            _ => self.largest.max(entry.info.size),
        };
        self.live.insert((entry.info.context, entry.info.address));
        self.entries.insert(entry.info.address, Box::new(entry));
    }

    pub fn starting_at(&mut self, address: usize) -> Option<&mut Entry> {
        self.entries.get_mut(&address).map(|entry| &mut **entry)
    }

    /// The allocation that has `address` among its bytes or in its gaps.
    pub fn around(&self, address: usize) -> Option<&Entry> {
        let has_it = |entry: &&Entry| entry.backing.block.footprint().contains(&address);
        let below = self.entries.range(..=address).next_back().map(|(_, entry)| &**entry);
        let above = || self.entries.range(address..).next().map(|(_, entry)| &**entry);
        below.filter(has_it).or_else(|| above().filter(has_it))
    }

    /// The part of a range around `address` that no allocation has. None must have `address`.
    pub fn free_around(&self, address: usize, range: Range<usize>) -> Range<usize> {
        let neighbours =
            [self.entries.range(..address).next_back(), self.entries.range(address..).next()];
        let [below, above] =
            neighbours.map(|it| it.map(|(_, entry)| entry.backing.block.footprint()));
        let start = below.map_or(range.start, |below| below.end.max(range.start));
        start..above.map_or(range.end, |above| above.start.min(range.end))
    }

    pub fn any_starts_in(&self, range: Range<usize>) -> bool {
        self.entries.range(range).next().is_some()
    }

    /// What commands can use at or near an address: its allocation, or a run of mapped pages.
    pub fn usable(&self, address: usize) -> Option<(AllocationInfo, &Entry)> {
        let entry = self.around(address)?;
        match entry.info.source {
            Source::Reserved => Some((self.mappings.usable(address, entry.info)?, entry)),
            _ => Some((entry.info, entry)),
        }
    }

    /// Those of one context, or of all.
    pub fn live(&self, context: Option<u64>) -> impl Iterator<Item = &Entry> {
        let (first, last) = context.map_or((0, u64::MAX), |only| (only, only));
        self.live.range((first, 0)..=(last, usize::MAX)).map(|(_, at)| &*self.entries[at])
    }

    pub fn claim(&mut self, address: usize, by: Option<Stack>) {
        let entry = self.entries.get_mut(&address).expect("the caller has found it");
        self.frees += 1;
        (entry.state, entry.freed, entry.free_number) = (State::Claimed, by, self.frees);
        self.live.remove(&(entry.info.context, address));
    }

    /// Marks a claimed allocation as freed, and returns what is forgotten to make room.
    pub fn quarantine(&mut self, address: usize) -> Vec<Arc<Backing>> {
        let entry = self.entries.get_mut(&address).expect("a claimed allocation is in the table");
        // The program chooses these addresses, and may want them again at once.
        if matches!(entry.info.source, Source::Borrowed | Source::Reserved) {
            self.mappings.clear(&entry.info.range());
            return Vec::from_iter(self.entries.remove(&address).map(|entry| entry.backing));
        }
        (entry.state, entry.charge, entry.extent) = (State::Freed, None, None);
        self.quarantined_resident += entry.resident_size();
        self.quarantined_address_space += entry.backing.block.footprint().len();
        self.quarantine.push_back(address);

        let mut evicted = Vec::new();
        while self.quarantine_is_overfull()
            && let Some(oldest) = self.quarantine.pop_front()
            && let Some(entry) = self.entries.remove(&oldest)
        {
            self.quarantined_resident -= entry.resident_size();
            self.quarantined_address_space -= entry.backing.block.footprint().len();
            evicted.push(entry.backing);
        }
        evicted
    }

    fn quarantine_is_overfull(&self) -> bool {
        self.quarantine.len() > QUARANTINE_COUNT
            || self.quarantined_resident > QUARANTINE_RESIDENT
            || self.quarantined_address_space > *QUARANTINE_ADDRESS_SPACE
    }
}
