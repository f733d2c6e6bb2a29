//! What each phase has made of a kernel, and how long it took.

use std::fmt::{Display, Write};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Trace {
    /// Whether `dump` is to be filled.
    pub keeps_code: bool,
    /// Each function as text, after each phase.
    pub dump: String,
    /// In the order in which the phases first ran.
    pub times: Vec<(&'static str, Duration)>,
    /// The operations that go through the lanes one by one, with their counts.
    pub unrolled: Vec<(String, usize)>,
}

impl Trace {
    pub(crate) fn time<T>(&mut self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        match self.times.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, time)) => *time += start.elapsed(),
            None => self.times.push((phase, start.elapsed())),
        }
        result
    }

    pub(crate) fn show(&mut self, phase: &str, label: &str, code: &dyn Display) {
        if self.keeps_code {
            _ = writeln!(self.dump, "; {label}, after {phase}\n{code}");
        }
    }

    pub(crate) fn count_unrolled(&mut self, operation: String) {
        match self.unrolled.iter_mut().find(|(known, _)| *known == operation) {
            Some((_, count)) => *count += 1,
            None => self.unrolled.push((operation, 1)),
        }
    }
}
