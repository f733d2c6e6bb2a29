//! One bit per word of a module, set where the word is an id.

use std::ops::Range;

#[derive(Clone, Default)]
pub(crate) struct IdWords(Vec<u64>);

impl IdWords {
    pub fn new(words: usize) -> Self {
        Self(vec![0; words / 64 + 1])
    }

    #[inline]
    pub fn insert(&mut self, offset: usize) {
        self.0[offset / 64] |= 1 << (offset % 64);
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.0.get(offset / 64).is_some_and(|chunk| chunk >> (offset % 64) & 1 == 1)
    }

    /// The offsets of the ids in `span`, in order.
    #[inline]
    pub fn within(&self, span: Range<usize>) -> impl Iterator<Item = usize> + use<'_> {
        let mut index = span.start / 64;
        let mut chunk = self.0[index] & (u64::MAX << (span.start % 64));
        std::iter::from_fn(move || {
            while chunk == 0 {
                index += 1;
                if index * 64 >= span.end {
                    return None;
                }
                chunk = self.0[index];
            }
            let offset = index * 64 + chunk.trailing_zeros() as usize;
            chunk &= chunk - 1;
            (offset < span.end).then_some(offset)
        })
    }
}
