//! Keeps the host out of shared and host USM that commands in flight use, to see it try.

use super::footprint::Touch;
use crate::memory::{Forbid, Memory, MemoryKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use zesim_control::finding::AccessKind;

/// One command's use of one allocation.
pub(super) struct Claim {
    allocation: u64,
    writes: bool,
}

struct Watch {
    range: Range<usize>,
    readers: usize,
    writers: usize,
    /// What is in force on all of its pages.
    forbidden: Option<Forbid>,
}

#[derive(Default)]
pub(super) struct Watches {
    by_allocation: FxHashMap<u64, Watch>,
    opened: FxHashSet<u64>,
}

impl Watches {
    pub fn claim(&mut self, touches: &[Touch], memory: &Memory) -> Vec<Claim> {
        let mut claims = Vec::new();
        for touch in touches {
            let found = memory.find(touch.span().start);
            let Some(info) = found.filter(|info| info.kind != MemoryKind::Device) else { continue };
            let range = info.address..info.address + info.size;
            let new = Watch { range, readers: 0, writers: 0, forbidden: None };
            let watch = self.by_allocation.entry(info.id).or_insert(new);
            let writes = touch.kind != AccessKind::Read;
            *if writes { &mut watch.writers } else { &mut watch.readers } += 1;
            watch.apply(memory);
            claims.push(Claim { allocation: info.id, writes });
        }
        claims
    }

    pub fn release(&mut self, claims: Vec<Claim>, memory: &Memory) {
        for Claim { allocation, writes } in claims {
            let Some(watch) = self.by_allocation.get_mut(&allocation) else { continue };
            *if writes { &mut watch.writers } else { &mut watch.readers } -= 1;
            if watch.readers + watch.writers == 0 {
                self.forget(allocation, memory);
            } else if watch.forbidden.is_some() {
                watch.apply(memory);
            }
        }
    }

    /// A page has been opened for the host, and must be closed again for the next command.
    pub fn was_opened(&mut self, allocation: u64) {
        if let Some(watch) = self.by_allocation.get_mut(&allocation) {
            watch.forbidden = None;
            self.opened.insert(allocation);
        }
    }

    pub fn close_opened(&mut self, memory: &Memory) {
        for allocation in self.opened.drain() {
            if let Some(watch) = self.by_allocation.get_mut(&allocation) {
                watch.apply(memory);
            }
        }
    }

    pub fn forget(&mut self, allocation: u64, memory: &Memory) {
        self.opened.remove(&allocation);
        if let Some(watch) = self.by_allocation.remove(&allocation) {
            memory.unwatch(watch.range);
        }
    }
}

impl Watch {
    fn apply(&mut self, memory: &Memory) {
        let wanted = if self.writers > 0 { Forbid::All } else { Forbid::Writes };
        if self.forbidden.replace(wanted) != Some(wanted) {
            memory.watch(self.range.clone(), wanted);
        }
    }
}
