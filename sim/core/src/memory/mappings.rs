//! What lies behind the pages of virtual memory, and what may be done with them.

use super::allocation::{AllocationInfo, MemoryKind};
use super::physical::PhysicalMemory;
use super::runs::Runs;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rights {
    ReadWrite,
    ReadOnly,
}

#[derive(Clone)]
pub(super) struct Mapped {
    pub physical: Arc<PhysicalMemory>,
    /// The address that it was mapped at, and the offset in `physical` that is found there.
    pub start: usize,
    pub offset: u64,
}

impl PartialEq for Mapped {
    fn eq(&self, other: &Self) -> bool {
        (self.physical.id, self.start, self.offset)
            == (other.physical.id, other.start, other.offset)
    }
}

#[derive(Default)]
pub(super) struct Mappings {
    mapped: Runs<Mapped>,
    rights: Runs<Rights>,
    /// Where both of those are. Kernels and copies pass freely from one mapping to the next.
    usable: Runs<(Rights, MemoryKind)>,
}

impl Mappings {
    pub fn mapped(&self) -> &Runs<Mapped> {
        &self.mapped
    }

    pub fn map(&mut self, range: &Range<usize>, mapped: Mapped, rights: Option<Rights>) {
        self.mapped.set(range, Some(mapped));
        self.set_rights(range, rights);
    }

    pub fn clear(&mut self, range: &Range<usize>) {
        self.mapped.set(range, None);
        self.set_rights(range, None);
    }

    pub fn set_rights(&mut self, range: &Range<usize>, rights: Option<Rights>) {
        self.rights.set(range, rights);
        self.usable.set(range, None);
        for (run, mapped) in self.mapped.within(range) {
            self.usable.set(&run, rights.map(|rights| (rights, mapped.physical.kind)));
        }
    }

    /// The rights at the start of a range, and how many of its bytes have the same.
    pub fn rights(&self, range: &Range<usize>) -> (Option<Rights>, usize) {
        match self.rights.within(range).next() {
            Some((run, &rights)) if run.start == range.start => (Some(rights), run.len()),
            Some((run, _)) => (None, run.start - range.start),
            None => (None, range.len()),
        }
    }

    /// The one mapping that holds an address of a reservation.
    pub fn mapping(&self, address: usize, reservation: AllocationInfo) -> Option<AllocationInfo> {
        let (run, Mapped { physical, .. }) = self.mapped.at(address)?;
        let PhysicalMemory { kind, device, id, .. } = **physical;
        let read_only = matches!(self.rights.at(address), Some((_, Rights::ReadOnly)));
        let (address, size) = (run.start, run.len());
        Some(AllocationInfo { address, size, kind, device, id, read_only, ..reservation })
    }

    /// The same, extended over neighbours with equal rights. `None` if it has no rights.
    pub fn usable(&self, address: usize, reservation: AllocationInfo) -> Option<AllocationInfo> {
        let (run, _) = self.usable.at(address)?;
        let mapping = self.mapping(address, reservation)?;
        Some(AllocationInfo { address: run.start, size: run.len(), ..mapping })
    }
}
