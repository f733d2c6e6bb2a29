//! The bytes of global memory that a launch has touched.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::launch::{Allocations, Footprint};

const BLOCK: u64 = 4096;
const WORD: u64 = u64::BITS as u64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Touch {
    Read,
    Write,
    Atomic,
    SystemAtomic,
}

/// A bit for each byte, by the number of its block.
#[derive(Default)]
pub(crate) struct Touched(FxHashMap<(Touch, u64), Box<[u64; (BLOCK / WORD) as usize]>>);

impl Touched {
    fn block(&mut self, key: (Touch, u64)) -> &mut [u64] {
        &mut **self.0.entry(key).or_insert_with(|| Box::new([0; _]))
    }

    pub(crate) fn add(&mut self, touch: Touch, mut address: u64, size: u64) {
        let end = address.saturating_add(size);
        while address < end {
            let count = (end - address).min(WORD - address % WORD);
            let bits = u64::MAX >> (WORD - count) << (address % WORD);
            self.block((touch, address / BLOCK))[(address % BLOCK / WORD) as usize] |= bits;
            address += count;
        }
    }

    pub(crate) fn merge(&mut self, mut other: Self) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        for (key, words) in other.0 {
            self.block(key).iter_mut().zip(*words).for_each(|(own, word)| *own |= word);
        }
    }

    fn ranges(self) -> Vec<(Touch, Range<u64>)> {
        let mut blocks = Vec::from_iter(self.0);
        blocks.sort_unstable_by_key(|block| block.0);
        let mut ranges = Vec::<(Touch, Range<u64>)>::new();
        for ((touch, block), words) in blocks {
            for (first, mut word) in (block * BLOCK..).step_by(WORD as usize).zip(*words) {
                while word != 0 {
                    let skipped = word.trailing_zeros();
                    let end = skipped + (word >> skipped).trailing_ones();
                    word &= u64::MAX.unbounded_shl(end);
                    let run = first + u64::from(skipped)..first + u64::from(end);
                    match ranges.last_mut() {
                        Some((kind, last)) if (*kind, last.end) == (touch, run.start) => {
                            last.end = run.end
                        }
                        _ => ranges.push((touch, run)),
                    }
                }
            }
        }
        ranges
    }

    /// What lies in no allocation, such as a program's variables, is left out.
    pub(crate) fn footprints(self, allocations: &dyn Allocations) -> Vec<Footprint> {
        let (mut footprints, mut holder) = (BTreeMap::<u64, Footprint>::new(), 0..0);
        for (touch, mut rest) in self.ranges() {
            while !rest.is_empty() {
                if !holder.contains(&rest.start) {
                    let nearest =
                        allocations.nearest(rest.start).map(|it| it.address..it.address + it.size);
                    let Some(found) = nearest.filter(|it| it.contains(&rest.start)) else { break };
                    holder = found;
                }
                let range = rest.start..rest.end.min(holder.end);
                rest.start = range.end;
                let footprint = footprints.entry(holder.start).or_default();
                match touch {
                    Touch::Read => footprint.reads.push(range),
                    Touch::Write => footprint.writes.push(range),
                    Touch::Atomic => footprint.atomics.push(range),
                    Touch::SystemAtomic => footprint.system_atomics = true,
                }
            }
        }
        footprints.into_iter().map(|(allocation, it)| Footprint { allocation, ..it }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_merge_across_words_and_blocks_and_gaps_stay() {
        let (mut touched, mut other) = (Touched::default(), Touched::default());
        touched.add(Touch::Read, 4090, 70);
        other.add(Touch::Read, 4160, 64);
        other.add(Touch::Read, 4225, 1);
        other.add(Touch::Write, 4226, 2);
        touched.merge(other);
        let ranges = Vec::from_iter(touched.ranges().into_iter().map(|it| it.1));
        assert_eq!(ranges, [4090..4224, 4225..4226, 4226..4228]);
    }
}
