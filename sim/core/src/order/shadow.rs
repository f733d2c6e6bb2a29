//! Who last touched each byte, as a map of address ranges.

use super::clock::Clock;
use super::footprint::Touch;
use super::record::Record;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use zesim_control::finding::AccessKind;

/// A touch in more pieces is kept whole, so that a strided kernel does not shatter the map.
const MAX_PIECES: usize = 32;
/// For one segment. The oldest is forgotten first.
const MAX_USES: usize = 16;

#[derive(Clone)]
pub(super) struct Use {
    pub record: Arc<Record>,
    pub kind: AccessKind,
    /// The exact bytes, if they are not all of the segment's.
    pieces: Option<Arc<[Range<usize>]>>,
}

#[derive(Clone)]
struct Segment {
    end: usize,
    uses: Vec<Use>,
}

#[derive(Default)]
pub(super) struct Shadow(BTreeMap<usize, Segment>);

impl Shadow {
    /// Adds a touch, and calls `meet` for bytes that it shares with a use which is not before it,
    /// or with a free.
    pub fn add(
        &mut self,
        record: &Arc<Record>,
        clock: &Clock,
        touch: &Touch,
        meet: &mut impl FnMut(&Use, Range<usize>),
    ) {
        let mut new = Use { record: record.clone(), kind: touch.kind, pieces: None };
        if touch.ranges.len() > MAX_PIECES {
            new.pieces = Some(touch.ranges.as_slice().into());
            return self.add_span(touch.span(), &new, clock, meet);
        }
        touch.ranges.iter().for_each(|range| self.add_span(range.clone(), &new, clock, meet));
    }

    fn add_span(
        &mut self,
        span: Range<usize>,
        new: &Use,
        clock: &Clock,
        meet: &mut impl FnMut(&Use, Range<usize>),
    ) {
        self.split(span.start);
        self.split(span.end);
        let (mut gaps, mut reached) = (Vec::new(), span.start);
        for (&start, Segment { end, uses }) in self.0.range_mut(span.clone()) {
            gaps.extend((reached < start).then_some(reached..start));
            reached = *end;
            let others = uses.iter().filter(|old| !Arc::ptr_eq(&old.record, &new.record));
            for old in others.filter(|old| old.kind != AccessKind::Read || new.kind != old.kind) {
                if (old.kind == AccessKind::Free || !old.record.precedes(clock))
                    && let Some(bytes) = first_shared(start..*end, old, new)
                {
                    meet(old, bytes);
                }
            }
            let repeated = |old: &Use| old.kind == new.kind && old.record.precedes(clock);
            uses.retain(|old| new.pieces.is_some() || !repeated(old));
            if uses.len() == MAX_USES {
                uses.remove(uses.iter().position(repeated).unwrap_or(0));
            }
            uses.push(new.clone());
        }
        gaps.extend((reached < span.end).then_some(reached..span.end));
        // The host's touch replaces nothing, since it does not show how far the host went on.
        let by_command = new.kind == AccessKind::Write && new.record.id.is_some();
        if new.pieces.is_none() && (by_command || new.kind == AccessKind::Free) {
            self.erase(span.clone());
            gaps = vec![span];
        }
        for gap in gaps {
            self.0.insert(gap.start, Segment { end: gap.end, uses: vec![new.clone()] });
        }
    }

    fn split(&mut self, address: usize) {
        if let Some((_, segment)) = self.0.range_mut(..address).next_back()
            && segment.end > address
        {
            let upper = segment.clone();
            segment.end = address;
            self.0.insert(address, upper);
        }
    }

    pub fn erase(&mut self, span: Range<usize>) {
        self.split(span.start);
        self.split(span.end);
        self.0.extract_if(span, |_, _| true).for_each(drop);
    }

    /// Forgets the uses that every command, present or future, is after.
    pub fn sweep(&mut self, tick: u64) {
        self.0.retain(|_, Segment { uses, .. }| {
            uses.retain(|old| old.kind == AccessKind::Free || !old.record.is_retired_by(tick));
            !uses.is_empty()
        });
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

fn first_shared(segment: Range<usize>, one: &Use, other: &Use) -> Option<Range<usize>> {
    let whole = [segment.clone()];
    let [mut one, mut other] = [one, other].map(|it| it.pieces.as_deref().unwrap_or(&whole));
    let mut from = segment.start;
    loop {
        for pieces in [&mut one, &mut other] {
            if pieces.first()?.end <= from {
                *pieces = &pieces[pieces.partition_point(|piece| piece.end <= from)..];
            }
        }
        let (a, b) = (one.first()?, other.first()?);
        from = from.max(a.start).max(b.start);
        if from >= segment.end {
            return None;
        }
        let end = a.end.min(b.end).min(segment.end);
        if from < end {
            return Some(from..end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranges(bytes: &[bool]) -> Vec<Range<usize>> {
        let mut start = 0;
        let runs = bytes.chunk_by(|a, b| a == b).filter_map(|run| {
            start += run.len();
            run[0].then_some(start - run.len()..start)
        });
        runs.collect()
    }

    #[test]
    fn two_writes_meet_exactly_where_their_bytes_do() {
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..500 {
            let first: Vec<_> = (0..random.usize(1..300)).map(|_| random.bool()).collect();
            let mut second: Vec<_> = first.iter().map(|byte| !byte).collect();
            let flipped = random.usize(..first.len());
            second[flipped] ^= round % 2 == 0;
            let (mut shadow, mut met) = (Shadow::default(), Vec::new());
            for (id, bytes) in [(0, &first), (1, &second)] {
                let record = Arc::new(Record::new(Some(id), "".into(), None));
                let touch = Touch { kind: AccessKind::Write, ranges: ranges(bytes) };
                shadow.add(&record, &Clock::default(), &touch, &mut |_, bytes| met.extend(bytes));
            }
            let shared = first[flipped] && second[flipped];
            assert_eq!(met, Vec::from_iter(shared.then_some(flipped)));
        }
    }
}
