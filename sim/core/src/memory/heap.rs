//! Slots for small allocations, in slabs that hold nothing else. No plain host pointer is ever
//! close to one, and its pages can be protected or shared.

use super::file::SharedFile;
use super::os::{self, Mapping, PAGE, READ_WRITE};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

const SLAB: usize = 4 << 20;
pub(super) const LARGEST_SLOT: usize = 128 << 10;
/// Real drivers align generously, and programs come to rely on it.
const SMALLEST_SLOT: usize = 256;
/// A page for the bytes and one for the gap.
const ROOMY_SLOT: usize = 2 * PAGE;
/// Once so many are in use, small allocations are packed: they cost less, and their gaps are short.
const MOST_ROOMY_SLOTS: usize = 2048;
/// Beyond this many free bytes in a pool, slots give their pages back.
const KEPT_BYTES: usize = 2 << 20;

pub(super) struct Heap {
    never_pack: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By their address, in slabs.
    slabs: FxHashMap<usize, Mapping>,
    pools: FxHashMap<Class, Pool>,
    /// The pages of packed slots that other processes can map.
    shared_pages: FxHashMap<usize, Arc<SharedFile>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Class {
    size: u32,
    /// Apart from the rest, its protected pages merge, and a process has only so many mappings.
    is_device: bool,
}

#[derive(Default)]
struct Pool {
    fresh: Range<usize>,
    free: Vec<usize>,
    in_use: usize,
}

/// An allocation takes at most the first half. Its address is a multiple of its size.
pub(super) struct Slot {
    pub address: usize,
    class: Class,
    heap: Arc<Heap>,
}

impl Heap {
    pub fn new(never_pack: bool) -> Arc<Self> {
        Arc::new(Self { never_pack, state: Mutex::default() })
    }

    /// A slot that begins with `size` zeros. Twice that, and the alignment, must fit the largest.
    pub fn take(self: &Arc<Self>, size: usize, alignment: usize, is_device: bool) -> Option<Slot> {
        let State { slabs, pools, .. } = &mut *self.state.lock();
        let roomy = Class { size: ROOMY_SLOT as u32, is_device };
        let pack = !self.never_pack && pools.entry(roomy).or_default().in_use >= MOST_ROOMY_SLOTS;
        let smallest = if pack { SMALLEST_SLOT } else { ROOMY_SLOT };
        let slot = (2 * size).next_power_of_two().max(alignment).max(smallest);
        let class = Class { size: slot as u32, is_device };
        let pool = pools.entry(class).or_default();
        let reused = pool.free.pop().inspect(|&address| {
            // SAFETY: the slot is in a slab, and nothing else has it.
            unsafe { (address as *mut u8).write_bytes(0, size) };
        });
        if reused.is_none() && pool.fresh.is_empty() {
            let slab = Mapping::new(SLAB, READ_WRITE, SLAB, 0)?;
            // The ends stay empty, as gaps for the first and the last slot.
            let Range { start, end } = slab.range();
            pool.fresh = start + LARGEST_SLOT..end - LARGEST_SLOT;
            slabs.insert(start / SLAB, slab);
        }
        let address = reused.unwrap_or_else(|| {
            pool.fresh.start += slot;
            pool.fresh.start - slot
        });
        pool.in_use += 1;
        Some(Slot { address, class, heap: self.clone() })
    }

    pub fn contains(&self, address: usize) -> bool {
        self.state.lock().slabs.contains_key(&(address / SLAB))
    }
}

impl Slot {
    pub fn range(&self) -> Range<usize> {
        self.address..self.address + self.class.size as usize
    }

    /// Whether other slots lie on its page.
    pub fn is_packed(&self) -> bool {
        (self.class.size as usize) < PAGE
    }

    /// The file behind a packed slot's page, which `share` makes if there is none yet.
    pub fn shared_page<E>(
        &self,
        share: impl FnOnce() -> Result<Arc<SharedFile>, E>,
    ) -> Result<Arc<SharedFile>, E> {
        let mut state = self.heap.state.lock();
        let file =
            state.shared_pages.get(&(self.address / PAGE)).cloned().map_or_else(share, Ok)?;
        state.shared_pages.insert(self.address / PAGE, file.clone());
        Ok(file)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let State { pools, shared_pages, .. } = &mut *self.heap.state.lock();
        let pool = pools.entry(self.class).or_default();
        pool.in_use -= 1;
        // Another process may still be using it.
        if shared_pages.contains_key(&(self.address / PAGE)) {
            return;
        }
        if !self.is_packed() && pool.free.len() * self.range().len() > KEPT_BYTES {
            // SAFETY: the pages are this slot's alone.
            unsafe { os::wipe(&self.range()) };
        }
        pool.free.push(self.address);
    }
}
