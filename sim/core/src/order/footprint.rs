//! The bytes that a command may touch, and those that it did.

use std::ops::Range;
use zesim_control::finding::AccessKind;

#[derive(Clone, Debug)]
pub struct Touch {
    pub kind: AccessKind,
    /// Sorted, apart from each other, and within one allocation or outside all.
    pub ranges: Vec<Range<usize>>,
}

impl Touch {
    pub fn new(kind: AccessKind, address: usize, size: usize) -> Self {
        let range = address..address.saturating_add(size);
        Self { kind, ranges: Vec::from_iter((size > 0).then_some(range)) }
    }

    /// The ranges may come in any order, and overlap.
    pub fn of(kind: AccessKind, ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        merge(&mut ranges);
        Self { kind, ranges }
    }

    /// From the first byte to the last.
    pub fn span(&self) -> Range<usize> {
        let ends = self.ranges.first().zip(self.ranges.last());
        ends.map_or(0..0, |(first, last)| first.start..last.end)
    }
}

/// Sorts ranges, and joins those that touch.
pub(super) fn merge<T: Ord + Copy>(ranges: &mut Vec<Range<T>>) {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}

/// What one run of a command leaves for the `order` check.
#[derive(Default)]
pub(crate) struct Trace {
    pub touches: Vec<Touch>,
    /// It made an atomic access whose scope includes the host.
    pub system_atomics: bool,
    /// Bytes for plain host memory, by address, which land once the host has waited.
    pub held_back: Vec<(usize, Vec<u8>)>,
}
