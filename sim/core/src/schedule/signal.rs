//! What a command sets and others wait for.

use crate::error::{Error, Result};
use crate::order::Clock;
use crate::time::{Span, now};
use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// An error that spreads to whatever depends on the command that had it.
pub(super) struct Failure {
    pub error: Error,
    seen: AtomicBool,
}

impl Failure {
    pub fn new(error: Error) -> Arc<Self> {
        Arc::new(Self { error, seen: AtomicBool::new(false) })
    }

    pub fn show_to_program(&self) -> Error {
        self.seen.store(true, Relaxed);
        self.error.clone()
    }

    pub fn was_seen(&self) -> bool {
        self.seen.load(Relaxed)
    }
}

#[derive(Clone)]
pub(super) struct Outcome {
    pub result: Result<Span, Arc<Failure>>,
    /// What a wait for it is ordered after, if a check needs to know.
    pub clock: Option<Arc<Clock>>,
}

/// A signal's state where others can change or see it: in the program's memory, or in a file.
pub(crate) trait Remote: Send + Sync {
    /// `None` while it is unset.
    fn read(&self) -> Result<Option<Span>>;
    /// Without a span, its command has failed.
    fn set(&self, span: Option<Span>);
    fn reset(&self) {}
}

/// How often the host has asked, without waiting, about work that it has not waited for.
#[derive(Default)]
pub(super) struct Polls {
    submissions: u64,
    in_a_row: u32,
    total: u32,
}

impl Polls {
    /// Counts one. A runtime polls in passing as it submits; a program that polls to wait insists.
    pub fn insists(&mut self, submissions: u64) -> bool {
        let before = if self.submissions == submissions { self.in_a_row } else { 0 };
        *self = Self { submissions, in_a_row: before + 1, total: self.total + 1 };
        let insists = self.in_a_row >= 8 || self.total >= 64;
        if insists {
            *self = Self::default();
        }
        insists
    }
}

/// Its state is touched only under the scheduler's lock.
#[derive(Default)]
pub(crate) struct Signal {
    state: Mutex<State>,
    pub remote: Option<Arc<dyn Remote>>,
}

#[derive(Default)]
pub(super) struct State {
    pub outcome: Option<Outcome>,
    /// Submitted commands that have yet to set it.
    pub promises: usize,
    /// The streams that are blocked on it.
    pub waiters: Vec<u64>,
    /// Set when it is next set.
    pub mirrors: Vec<Arc<dyn Remote>>,
    pub polls: Polls,
}

impl Signal {
    pub fn already_set() -> Self {
        let outcome = Some(Outcome { result: Ok(Span::since(now())), clock: None });
        Self { state: Mutex::new(State { outcome, ..State::default() }), remote: None }
    }

    pub fn remote(remote: Arc<dyn Remote>) -> Self {
        Self { state: Mutex::default(), remote: Some(remote) }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}
