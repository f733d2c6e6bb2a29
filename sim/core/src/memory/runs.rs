//! A value for each address, stored as runs.

use std::collections::BTreeMap;
use std::ops::Range;

/// Neighbours with equal values are one run.
pub(super) struct Runs<T>(BTreeMap<usize, (usize, T)>);

impl<T> Default for Runs<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Clone + PartialEq> Runs<T> {
    pub fn at(&self, address: usize) -> Option<(Range<usize>, &T)> {
        let (&start, (end, value)) = self.0.range(..=address).next_back()?;
        (address < *end).then_some((start..*end, value))
    }

    /// The parts of runs that lie in a range, in order.
    pub fn within(&self, range: &Range<usize>) -> impl Iterator<Item = (Range<usize>, &T)> {
        let Range { start, end } = *range;
        let first = self.at(start).map_or(start, |(run, _)| run.start);
        let runs = self.0.range(first..end.max(first));
        runs.map(move |(&from, (to, value))| (from.max(start)..end.min(*to), value))
    }

    pub fn set(&mut self, range: &Range<usize>, value: Option<T>) {
        let Range { mut start, mut end } = *range;
        if start >= end {
            return;
        }
        self.split(start);
        self.split(end);
        while let Some((&inside, _)) = self.0.range(start..end).next() {
            self.0.remove(&inside);
        }
        let Some(value) = value else { return };
        let equal = |runs: &Self, at| runs.at(at).filter(|run| *run.1 == value).map(|run| run.0);
        if let Some(before) = equal(self, start.wrapping_sub(1)) {
            start = before.start;
        }
        if let Some(after) = equal(self, end) {
            self.0.remove(&after.start);
            end = after.end;
        }
        self.0.insert(start, (end, value));
    }

    fn split(&mut self, address: usize) {
        if let Some((_, (end, value))) = self.0.range_mut(..address).next_back()
            && *end > address
        {
            let tail = (std::mem::replace(end, address), value.clone());
            self.0.insert(address, tail);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_agree_with_an_array() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut runs, mut array) = (Runs::default(), [None; 40]);
        for _ in 0..2000 {
            let start = random.usize(..40);
            let (range, value) = (start..random.usize(start..=40), random.u8(..3).checked_sub(1));
            runs.set(&range, value);
            array[range].fill(value);

            let (mut expected, mut at) = (Vec::new(), 0);
            for run in array.chunk_by(PartialEq::eq) {
                expected.extend(run[0].as_ref().map(|value| (at..at + run.len(), value)));
                at += run.len();
            }
            assert_eq!(Vec::from_iter(runs.within(&(0..40))), expected);
        }
    }
}
