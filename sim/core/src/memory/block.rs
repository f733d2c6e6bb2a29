//! The host memory behind one allocation.

use memmap2::{MmapOptions, MmapRaw, UncheckedAdvice};
use std::alloc::{self, Layout};
use std::ops::Range;

/// Real drivers align generously, and programs come to rely on it.
const MIN_ALIGNMENT: usize = 256;
const GAPS: Range<usize> = 1 << 10..16 << 20;
const SMALLEST_MAPPING: usize = 64 << 10;

/// Zeroed bytes with an unused gap on each side, so that an overrun lands in no other allocation.
pub(super) struct Block {
    pub address: usize,
    /// The bytes and both gaps.
    pub footprint: Range<usize>,
    backing: Backing,
}

enum Backing {
    Heap(Layout),
    Mapping(MmapRaw),
}

impl Block {
    pub fn new(size: usize, alignment: usize) -> Option<Self> {
        let alignment = alignment.max(MIN_ALIGNMENT);
        let gap = size.clamp(GAPS.start, GAPS.end);
        let length = size.checked_add(alignment)?.checked_add(2 * gap)?;
        let (start, backing) = if size.max(alignment) < SMALLEST_MAPPING {
            let layout = Layout::array::<u8>(length).ok()?;
            // SAFETY: the length is not zero.
            let start = std::ptr::NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
            (start.as_ptr() as usize, Backing::Heap(layout))
        } else {
            let mapping = MmapOptions::new().len(length).no_reserve_swap().map_anon().ok()?;
            let mapping = MmapRaw::from(mapping);
            (mapping.as_mut_ptr() as usize, Backing::Mapping(mapping))
        };
        let address = (start + gap).next_multiple_of(alignment);
        Some(Self { address, footprint: start..start + length, backing })
    }

    /// Gives the pages back where that is possible. The addresses stay valid and stay ours.
    pub fn discard_contents(&self) {
        if let Backing::Mapping(mapping) = &self.backing {
            // SAFETY: no reference points into the mapping, so its bytes may turn to zero.
            let _ = unsafe { mapping.unchecked_advise(UncheckedAdvice::DontNeed) };
        }
    }

    /// The memory that it occupies even after `discard_contents`.
    pub fn resident_size(&self) -> usize {
        match self.backing {
            Backing::Heap(layout) => layout.size(),
            Backing::Mapping(_) => 0,
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Backing::Heap(layout) = self.backing {
            // SAFETY: `new` allocated this address with this layout.
            unsafe { alloc::dealloc(self.footprint.start as *mut u8, layout) };
        }
    }
}
