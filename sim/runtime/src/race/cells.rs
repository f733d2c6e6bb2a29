//! The accesses that each part of memory remembers.

use rustc_hash::FxHashMap;

use super::record::Record;

pub(super) const PAGE: u64 = 1024;
const LARGEST_CELL: u64 = 16;

/// A cell is as large as the accesses to its page allow. It holds its last exclusive access, and
/// since then an early and the latest of the others. Each row is empty until it is needed.
pub(super) struct Page {
    pub(super) shift: u32,
    /// Whether any of the others has written, as only an atomic one can.
    pub(super) has_updates: bool,
    pub(super) exclusive: Vec<Record>,
    pub(super) early: Vec<Record>,
    pub(super) latest: Vec<Record>,
}

impl Page {
    /// Makes the cells small enough for accesses that start and end at multiples of `step`.
    #[inline]
    pub(super) fn fit(&mut self, step: u64) {
        if step.trailing_zeros() < self.shift {
            self.split(step.trailing_zeros());
        }
    }

    #[cold]
    fn split(&mut self, shift: u32) {
        let copies = 1 << (self.shift - shift);
        for row in [&mut self.exclusive, &mut self.early, &mut self.latest] {
            *row = row.iter().flat_map(|&it| std::iter::repeat_n(it, copies)).collect();
        }
        self.shift = shift;
    }
}

/// A row that is about to be written.
#[inline]
pub(super) fn filled(row: &mut Vec<Record>, shift: u32) -> &mut [Record] {
    if row.is_empty() {
        *row = vec![Record::default(); (PAGE >> shift) as usize];
    }
    row
}

#[derive(Default)]
pub(super) struct Cells {
    pages: Vec<Page>,
    indexes: FxHashMap<u64, u32>,
}

impl Cells {
    /// `last` is the caller's memory of the page that it asked for before.
    #[inline]
    pub(super) fn page(&mut self, address: u64, last: &mut (u64, u32)) -> &mut Page {
        // Counted from 1, so that a fresh memory matches no page.
        let number = address / PAGE + 1;
        if last.0 != number {
            let index = self.indexes.entry(number).or_insert_with(|| {
                let (exclusive, early, latest) = Default::default();
                self.pages.push(Page {
                    shift: LARGEST_CELL.ilog2(),
                    has_updates: false,
                    exclusive,
                    early,
                    latest,
                });
                self.pages.len() as u32 - 1
            });
            *last = (number, *index);
        }
        &mut self.pages[last.1 as usize]
    }
}
