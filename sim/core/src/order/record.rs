//! What is remembered of one submitted command, or of one deed of the host.

use super::clock::Clock;
use crate::stack::Stack;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

pub(crate) struct Record {
    /// The host has none, nor has a command that only waits and signals.
    pub id: Option<u64>,
    /// Counts the submissions of all streams. The host comes after them all.
    pub serial: u64,
    /// Such as `a copy`.
    pub name: Arc<str>,
    pub origin: Option<Stack>,
    /// Which execution of a regular list it belongs to, if it has no event for others to wait for.
    pub unsignalled_in: Option<u64>,
    /// It made atomic accesses that may have ordered it with the host.
    pub(super) talks_to_host: AtomicBool,
    /// The host's tick at which it knew of the end.
    retired: AtomicU64,
}

impl Record {
    pub fn new(id: Option<u64>, name: Arc<str>, origin: Option<Stack>) -> Self {
        let (talks_to_host, retired) = (false.into(), u64::MAX.into());
        Self { id, serial: u64::MAX, name, origin, unsignalled_in: None, talks_to_host, retired }
    }

    pub fn retire(&self, tick: u64) {
        self.retired.store(tick, Relaxed);
    }

    pub fn is_retired_by(&self, tick: u64) -> bool {
        self.retired.load(Relaxed) <= tick
    }

    pub fn is_in_flight(&self) -> bool {
        !self.is_retired_by(u64::MAX - 1)
    }

    pub(super) fn precedes(&self, clock: &Clock) -> bool {
        self.is_retired_by(clock.host) || self.id.is_some_and(|id| clock.contains(id))
    }
}
