//! Commands, and the lists, queues and events that order them.

mod activity;
mod event;
mod list;
mod operation;
mod queue;

pub(crate) use activity::Activity;
pub use event::{Event, Span};
pub use list::List;
pub use operation::{Grid, MAX_FILL_PATTERN, Operation};
pub use queue::Queue;

use std::sync::Arc;

/// An operation that starts once all of `waits` are signalled, and then sets `signal`.
#[derive(Clone, Default)]
pub struct Command {
    pub waits: Vec<Arc<Event>>,
    pub operation: Operation,
    pub signal: Option<Arc<Event>>,
}

/// The time on the host and on every device, in nanoseconds.
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is valid. The clock is the one that Intel's driver reports for the host.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_RAW, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
