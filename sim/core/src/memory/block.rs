//! The addresses behind one allocation.

use super::heap::{Heap, LARGEST_SLOT, Slot};
use super::os::{self, Mapping, READ_WRITE};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

const GAPS: RangeInclusive<usize> = 64 << 10..=16 << 20;
/// Fewer page faults pay for these. A larger allocation is often touched only here and there.
const HUGE_PAGE_SIZES: RangeInclusive<usize> = 4 << 20..=1 << 30;

pub(super) enum Block {
    Slot(Slot),
    /// With an unused gap on each side, so that an overrun lands in no other allocation.
    Mapping {
        mapping: Mapping,
        gap: usize,
    },
    /// The program's own memory.
    Borrowed(Range<usize>),
}

impl Block {
    /// Zeroed bytes.
    pub fn new(heap: &Arc<Heap>, size: usize, alignment: usize, is_device: bool) -> Option<Self> {
        if size <= LARGEST_SLOT / 2 && alignment <= LARGEST_SLOT {
            return heap.take(size, alignment, is_device).map(Self::Slot);
        }
        let block = Self::mapped(size, alignment)?;
        if HUGE_PAGE_SIZES.contains(&size) {
            os::advise(libc::MADV_HUGEPAGE, block.address(), size);
        }
        Some(block)
    }

    /// Zeroed bytes, in pages of their own.
    pub fn mapped(size: usize, alignment: usize) -> Option<Self> {
        // Aligned blocks then abut, and count as one of the few mappings that a process may have.
        let size = size.checked_next_multiple_of(*GAPS.start())?;
        let gap = size.clamp(*GAPS.start(), *GAPS.end());
        let alignment = alignment.max(*GAPS.start());
        let mapping = Mapping::new(size.checked_add(2 * gap)?, READ_WRITE, alignment, gap)?;
        Some(Self::Mapping { mapping, gap })
    }

    pub fn address(&self) -> usize {
        match self {
            Self::Slot(slot) => slot.address,
            Self::Mapping { mapping, gap } => mapping.range().start + gap,
            Self::Borrowed(range) => range.start,
        }
    }

    /// The bytes and the gaps that count as this block's. No two overlap.
    pub fn footprint(&self) -> Range<usize> {
        match self {
            Self::Slot(slot) => {
                let (range, before) = (slot.range(), slot.range().len() / 4);
                range.start - before..range.end - before
            }
            Self::Mapping { mapping, .. } => mapping.range(),
            Self::Borrowed(range) => range.clone(),
        }
    }

    /// The pages that hold nothing else, and that we may protect or replace.
    pub fn own_pages(&self) -> Option<Range<usize>> {
        match self {
            Self::Slot(slot) => (!slot.is_packed()).then(|| slot.range()),
            Self::Mapping { mapping, .. } => Some(mapping.range()),
            Self::Borrowed(_) => None,
        }
    }

    /// Gives its pages back. The addresses stay valid and stay ours.
    pub fn discard_contents(&self) {
        if let Some(pages) = self.own_pages() {
            // SAFETY: the pages are this block's, and no reference points into them.
            unsafe { os::wipe(&pages) };
        }
    }
}
