//! The set of commands, and of the host's doings, that something is ordered after.

use super::footprint::merge;
use std::ops::Range;

/// A command's id is its stream's number followed by this many bits of its own.
const NUMBER_BITS: u32 = 36;
/// For one stream. Beyond it the oldest gaps close, which can hide a bug but not invent one.
const MAX_RUNS: usize = 64;

pub(crate) fn first_id(stream: u64) -> u64 {
    stream << NUMBER_BITS
}

pub(super) fn same_stream(one: u64, other: u64) -> bool {
    one >> NUMBER_BITS == other >> NUMBER_BITS
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    /// It is after all that the host had done or waited for by this tick.
    pub host: u64,
    /// Sorted runs of ids that do not touch each other.
    runs: Vec<Range<u64>>,
}

impl Clock {
    pub fn of_host(host: u64) -> Self {
        Self { host, runs: Vec::new() }
    }

    pub fn contains(&self, id: u64) -> bool {
        let after = self.runs.partition_point(|run| run.end <= id);
        self.runs.get(after).is_some_and(|run| run.start <= id)
    }

    pub fn runs(&self) -> impl Iterator<Item = Range<u64>> {
        self.runs.iter().cloned()
    }

    pub fn retain(&mut self, keep: impl FnMut(&Range<u64>) -> bool) {
        self.runs.retain(keep);
    }

    pub fn add(&mut self, ids: impl IntoIterator<Item = Range<u64>>) {
        self.runs.extend(ids);
        merge(&mut self.runs);
        if self.runs.len() > MAX_RUNS {
            self.close_oldest_gaps();
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.host = self.host.max(other.host);
        self.add(other.runs());
    }

    fn close_oldest_gaps(&mut self) {
        let mut kept = Vec::with_capacity(self.runs.len());
        for stream in self.runs.chunk_by(|one, next| same_stream(one.start, next.start)) {
            let last_merged = stream.len().saturating_sub(MAX_RUNS);
            kept.push(stream[0].start..stream[last_merged].end);
            kept.extend_from_slice(&stream[last_merged + 1..]);
        }
        self.runs = kept;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_is_the_set_of_what_was_added() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut clock, mut set) = (Clock::default(), [false; 120]);
            for _ in 0..random.usize(..30) {
                let start = random.u64(..110);
                let run = start..start + random.u64(..6);
                run.clone().for_each(|id| set[id as usize] = true);
                clock.add([run]);
            }
            assert_eq!(std::array::from_fn(|id| clock.contains(id as u64)), set);
        }
    }

    #[test]
    fn a_full_clock_forgets_no_command_and_keeps_its_newest_gaps() {
        let mut clock = Clock::default();
        (0..1000).for_each(|half| clock.add(Some(2 * half..2 * half + 1)));
        assert_eq!(clock.runs().count(), MAX_RUNS);
        assert!((0..1000).all(|half| clock.contains(2 * half)));
        assert!(!clock.contains(1997));
    }
}
