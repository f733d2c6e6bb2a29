//! Events and fences.

use super::activity::Poll;
use super::now;
use crate::error::require;
use crate::{Error, Platform, Result};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// When a command began and ended, by [`now`].
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

impl Span {
    pub(super) fn since(start: u64) -> Self {
        Self { start, end: now().max(start + 1) }
    }
}

/// An error that spreads to whatever depends on the command that had it.
pub(super) struct Failure {
    error: Error,
    seen: AtomicBool,
}

pub(super) type Outcome = Result<Span, Arc<Failure>>;

impl Failure {
    /// Reports the error now, since the program may never wait for this work.
    pub fn new(platform: &Platform, mut error: Error) -> Arc<Self> {
        if let Some(bug) = error.bug.take() {
            platform.report(*bug);
        }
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

/// What a command sets and others wait for.
#[derive(Default)]
pub(super) struct Signal(Mutex<SignalState>);

#[derive(Default)]
struct SignalState {
    outcome: Option<Outcome>,
    /// Submitted commands that have yet to set it.
    promises: usize,
}

impl Signal {
    /// Ends a promise that [`Event::promise`] made.
    pub fn fulfil(&self, outcome: Outcome) {
        let mut state = self.0.lock();
        *state = SignalState { outcome: Some(outcome), promises: state.promises - 1 };
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.0.lock().outcome.clone()
    }

    pub fn reset(&self) {
        self.0.lock().outcome = None;
    }

    /// `promised` and `forsaken` are the answers while it is unset, with and without a promise.
    pub fn poll(&self, promised: Poll<Outcome>, forsaken: &'static str) -> Poll<Outcome> {
        match &*self.0.lock() {
            SignalState { outcome: Some(outcome), .. } => Poll::Ready(outcome.clone()),
            SignalState { promises: 0, .. } => Poll::Doubtful { patience: 1, subject: forsaken },
            SignalState { .. } => promised,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Set by a command or the host, until it is reset.
    Plain,
    /// Stands for the last submitted command that signals it.
    CounterBased,
    /// Stands for its last submission, until it is reset.
    Fence,
}

pub struct Event {
    platform: Arc<Platform>,
    kind: Kind,
    signal: Mutex<Arc<Signal>>,
}

impl Event {
    pub fn plain(platform: Arc<Platform>) -> Self {
        Self::new(platform, Kind::Plain, false)
    }

    pub fn counter_based(platform: Arc<Platform>) -> Self {
        Self::new(platform, Kind::CounterBased, true)
    }

    pub fn fence(platform: Arc<Platform>, signalled: bool) -> Self {
        Self::new(platform, Kind::Fence, signalled)
    }

    fn new(platform: Arc<Platform>, kind: Kind, signalled: bool) -> Self {
        let outcome = signalled.then(|| Ok(Span::since(now())));
        let signal = Signal(Mutex::new(SignalState { outcome, promises: 0 }));
        Self { platform, kind, signal: Mutex::new(Arc::new(signal)) }
    }

    pub fn signal_from_host(&self) -> Result<()> {
        self.manual_signal()?.0.lock().outcome = Some(Ok(Span::since(now())));
        self.platform.activity.notify();
        Ok(())
    }

    pub fn reset_from_host(&self) -> Result<()> {
        match self.kind {
            Kind::Fence => *self.signal.lock() = Arc::default(),
            _ => self.manual_signal()?.reset(),
        }
        self.platform.activity.notify();
        Ok(())
    }

    /// Waits until it is signalled. The error is `NotReady` after `timeout`, or that of its work.
    pub fn wait(&self, timeout: Option<Duration>) -> Result<Span> {
        let forsaken = match self.kind {
            Kind::Fence => "the host waits for a fence that no submission will signal",
            _ => "the host waits for an event that no submitted command will signal",
        };
        let poll = || self.current().poll(Poll::Certain, forsaken);
        self.platform.activity.wait(timeout, poll)?.map_err(|failure| failure.show_to_program())
    }

    pub(super) fn current(&self) -> Arc<Signal> {
        self.signal.lock().clone()
    }

    /// The signal that a command which is being submitted must fulfil.
    pub(super) fn promise(&self) -> Arc<Signal> {
        let mut signal = self.signal.lock();
        if self.kind != Kind::Plain {
            *signal = Arc::default();
        }
        signal.0.lock().promises += 1;
        signal.clone()
    }

    pub(super) fn manual_signal(&self) -> Result<Arc<Signal>> {
        require!(
            self.kind != Kind::CounterBased,
            InvalidSynchronization,
            "a counter-based event cannot be reset, nor signalled by the host"
        );
        Ok(self.current())
    }
}
