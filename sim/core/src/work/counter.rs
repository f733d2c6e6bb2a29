//! Counter-based events whose counter the program can see.

use super::event::{Event, EventTraits, Kind};
use crate::error::{Error, ErrorKind, Result, require};
use crate::memory::{Access, Memory, MemoryKind, Request, Source};
use crate::platform::Platform;
use crate::schedule::Remote;
use crate::time::{Span, now};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// The event is complete once the `u64` at an address has reached a value.
pub struct Counter {
    pub address: usize,
    pub completion: u64,
    /// What each command that signals the event adds.
    increment: u64,
    memory: Arc<Memory>,
    /// We allocated it.
    is_ours: bool,
}

impl Counter {
    fn with<T>(&self, use_it: impl FnOnce(&AtomicU64) -> T) -> Result<T> {
        let (_pin, _open) = (self.memory.pin(), self.memory.open());
        let access = if self.increment == 0 { Access::Read } else { Access::Write };
        self.memory.check("an event's counter", access, self.address, 8)?;
        // SAFETY: it is aligned and pinned, and valid as far as can be checked.
        Ok(use_it(unsafe { AtomicU64::from_ptr(self.address as *mut u64) }))
    }
}

impl Remote for Arc<Counter> {
    fn read(&self) -> Result<Option<Span>> {
        let value = self.with(|counter| counter.load(SeqCst));
        let value = value.map_err(|error| Error { kind: ErrorKind::DeviceLost, ..error })?;
        Ok((value >= self.completion).then(|| Span::since(now())))
    }

    fn set(&self, span: Option<Span>) {
        // If the counter is gone, the next wait reports that.
        let _ = span.map(|_| self.with(|counter| counter.fetch_add(self.increment, SeqCst)));
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        if self.is_ours && self.memory.claim(self.address, Source::Allocated).is_ok() {
            self.memory.release(self.address);
        }
    }
}

impl Event {
    /// With an `increment`, commands that signal it add that. Without, they take it off the counter.
    ///
    /// # Safety
    /// The address must hold a `u64` for as long as the event is used.
    pub unsafe fn on_counter(
        platform: Arc<Platform>,
        traits: EventTraits,
        address: usize,
        completion: u64,
        increment: Option<u64>,
    ) -> Result<Self> {
        require!(address != 0, InvalidArgument, "the counter's address is null");
        require!(address.is_multiple_of(8), InvalidArgument, "the counter is misaligned");
        require!(increment != Some(0), InvalidArgument, "the counter's increment is 0");
        let kind = if increment.is_some() { Kind::Aggregate } else { Kind::CounterBased };
        let (memory, increment) = (platform.memory.clone(), increment.unwrap_or(0));
        let counter = Counter { address, completion, increment, memory, is_ours: false };
        counter.with(|_| ())?;
        Ok(Self::remote(platform, kind, traits, Arc::new(counter)))
    }

    /// A counter in host USM, for the command that the event stands for now.
    pub fn new_counter(&self) -> Result<Arc<Counter>> {
        require!(self.is_counter_based(), InvalidArgument, "the event is not counter-based");
        let memory = self.platform.memory.clone();
        let address = memory
            .allocate(Request::new(MemoryKind::Host, None, 8), self.traits.context.unwrap_or(0))?;
        let counter =
            Arc::new(Counter { address, completion: 1, increment: 1, memory, is_ours: true });
        counter.with(|counter| counter.store(0, SeqCst))?;
        self.platform.scheduler.mirror(&self.slot().signal(), Arc::new(counter.clone()));
        Ok(counter)
    }
}
