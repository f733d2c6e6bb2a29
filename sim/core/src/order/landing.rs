//! Copies into plain host memory, which cannot be watched. They land only when the host has waited,
//! so that a missing wait gives wrong values every time.

use crate::memory::{Access, Memory};
use std::collections::BTreeMap;
use std::ops::Range;

/// By address, with the id of the copy. None overlap.
#[derive(Default)]
pub(super) struct Landings(BTreeMap<usize, (u64, Vec<u8>)>);

impl Landings {
    pub fn hold(&mut self, id: u64, address: usize, bytes: Vec<u8>, memory: &Memory) {
        self.land_within(address..address + bytes.len(), memory);
        self.0.insert(address, (id, bytes));
    }

    /// For a command that is about to use those bytes.
    pub fn land_within(&mut self, span: Range<usize>, memory: &Memory) {
        while let Some((&address, &(id, ref bytes))) = self.0.range(..span.end).next_back()
            && address + bytes.len() > span.start
        {
            self.land(id, address, memory);
        }
    }

    pub fn land(&mut self, id: u64, address: usize, memory: &Memory) {
        if self.0.get(&address).is_some_and(|(holder, _)| *holder == id)
            && let Some((_, bytes)) = self.0.remove(&address)
            && memory.check("a copy", Access::Write, address, bytes.len()).is_ok()
        {
            // SAFETY: the program must keep a copy's target until it has waited for the copy.
            unsafe { (address as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
        }
    }
}
