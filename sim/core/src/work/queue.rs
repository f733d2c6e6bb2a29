//! Queues. Each runs its commands in order, on a thread that exists while it has work.

use super::activity::Poll;
use super::event::{Failure, Outcome, Signal};
use super::{Command, Operation, Span, now};
use crate::{Device, Error, ErrorKind, Platform, Result};
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::Duration;
use zesim_control::{Check, Finding};

const IDLE_THREAD_LIFE: Duration = Duration::from_secs(2);
const THREAD_STACK: usize = 16 << 20;

/// Work that was submitted still runs after the queue is dropped.
pub struct Queue {
    stream: Arc<Stream>,
    synchronous: bool,
}

pub(super) struct Stream {
    device: Arc<Device>,
    state: Mutex<State>,
    arrived: Condvar,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    submitted: u64,
    finished: u64,
    has_thread: bool,
    awaits_event: bool,
    closed: bool,
    /// Fails every job that was submitted before the program saw it.
    failure: Option<Arc<Failure>>,
}

/// A command whose events are resolved to what they stood for when it was submitted.
struct Job {
    waits: Vec<Arc<Signal>>,
    operation: Operation,
    signal: Option<Arc<Signal>>,
    forgiven: Option<Arc<Failure>>,
}

impl State {
    fn finish(&mut self, signal: Option<Arc<Signal>>, outcome: Outcome) {
        self.failure = outcome.clone().err();
        self.finished += 1;
        if let Some(signal) = signal {
            signal.fulfil(outcome);
        }
    }

    /// Finishes the leading jobs that only set or reset events and need not wait. SYCL's graphs
    /// count on a reset that they submit to an idle queue overtaking a wait in another.
    fn finish_instant_jobs(&mut self) -> bool {
        let before = self.finished;
        let none_running = self.finished + self.jobs.len() as u64 == self.submitted;
        let ready = |job: &mut Job| {
            job.waits.iter().all(|signal| matches!(signal.outcome(), Some(Ok(_))))
                && job.operation.run_if_instant()
        };
        while none_running
            && self.failure.is_none()
            && let Some(job) = self.jobs.pop_front_if(ready)
        {
            self.finish(job.signal, Ok(Span::since(now())));
        }
        self.finished > before
    }
}

impl Queue {
    /// A `synchronous` queue finishes its commands within `submit`.
    pub fn new(device: Arc<Device>, synchronous: bool) -> Self {
        let stream = Arc::new(Stream { device, state: Mutex::default(), arrived: Condvar::new() });
        stream.platform().activity.register(&stream);
        Self { stream, synchronous }
    }

    pub fn submit(&self, commands: impl IntoIterator<Item = Command>) -> Result<()> {
        self.stream.submit(commands)?;
        if self.synchronous { self.synchronize(None) } else { Ok(()) }
    }

    /// Waits for all that was submitted. The error is `NotReady` after `timeout`, or the work's.
    pub fn synchronize(&self, timeout: Option<Duration>) -> Result<()> {
        self.stream.synchronize(timeout)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.stream.state.lock().closed = true;
        self.stream.arrived.notify_one();
    }
}

impl Device {
    /// Waits for all that was submitted to any of its queues.
    pub fn synchronize(&self) -> Result<()> {
        let streams = self.platform.activity.streams();
        let own = streams.iter().filter(|stream| stream.device.index == self.index);
        let outcomes: Vec<_> = own.map(|stream| stream.synchronize(None)).collect();
        outcomes.into_iter().collect()
    }
}

impl Stream {
    fn platform(&self) -> &Platform {
        &self.device.platform
    }

    pub fn is_busy(&self) -> bool {
        let state = self.state.lock();
        state.finished < state.submitted
    }

    /// Puts `operation` behind the unfinished work, if there is any, and returns its place.
    pub fn push_if_busy(&self, operation: Operation) -> u64 {
        let mut state = self.state.lock();
        if state.finished < state.submitted {
            state.jobs.push_back(Job { waits: vec![], operation, signal: None, forgiven: None });
            state.submitted += 1;
        }
        state.submitted
    }

    pub fn cannot_advance_to(&self, place: u64) -> bool {
        let state = self.state.lock();
        state.finished >= place || state.awaits_event
    }

    fn submit(self: &Arc<Self>, commands: impl IntoIterator<Item = Command>) -> Result<()> {
        let mut state = self.state.lock();
        if !state.has_thread {
            let stream = self.clone();
            let thread = thread::Builder::new().name("zesim-queue".into()).stack_size(THREAD_STACK);
            thread.spawn(move || stream.serve()).map_err(|error| {
                Error::new(ErrorKind::OutOfHostMemory, format!("cannot start a thread: {error}"))
            })?;
            state.has_thread = true;
        }
        let forgiven = state.failure.clone().filter(|failure| failure.was_seen());
        for Command { waits, operation, signal } in commands {
            state.jobs.push_back(Job {
                waits: waits.iter().map(|event| event.current()).collect(),
                operation,
                signal: signal.map(|event| event.promise()),
                forgiven: forgiven.clone(),
            });
            state.submitted += 1;
        }
        let advanced = state.finish_instant_jobs();
        if !state.jobs.is_empty() {
            self.arrived.notify_one();
        }
        drop(state);
        if advanced {
            self.platform().activity.notify();
        }
        Ok(())
    }

    fn synchronize(&self, timeout: Option<Duration>) -> Result<()> {
        let place = self.state.lock().submitted;
        let failure = self.platform().activity.wait(timeout, || {
            let state = self.state.lock();
            if state.finished >= place { Poll::Ready(state.failure.clone()) } else { Poll::Certain }
        })?;
        failure.map_or(Ok(()), |failure| Err(failure.show_to_program()))
    }

    fn serve(&self) {
        while let Some((job, inherited)) = self.next_job() {
            let Job { waits, operation, signal, .. } = job;
            let outcome = inherited.map_or_else(|| self.run(&waits, &operation), Err);
            drop(operation);

            let mut state = self.state.lock();
            state.finish(signal, outcome);
            state.finish_instant_jobs();
            drop(state);
            self.platform().activity.notify();
        }
    }

    /// The next job, with the failure that stops it from running.
    fn next_job(&self) -> Option<(Job, Option<Arc<Failure>>)> {
        let mut state = self.state.lock();
        let idle = |state: &mut State| state.jobs.is_empty() && !state.closed;
        self.arrived.wait_while_for(&mut state, idle, IDLE_THREAD_LIFE);
        let job = state.jobs.pop_front();
        state.has_thread = job.is_some();
        let job = job?;
        let forgiven = job.forgiven.as_ref().map(Arc::as_ptr);
        let inherited = state.failure.clone().filter(|one| Some(Arc::as_ptr(one)) != forgiven);
        Some((job, inherited))
    }

    fn run(&self, waits: &[Arc<Signal>], operation: &Operation) -> Outcome {
        for signal in waits {
            signal.outcome().unwrap_or_else(|| self.wait_for(signal))?;
        }
        let platform = self.platform();
        let start = now();
        let attempt =
            || catch_unwind(AssertUnwindSafe(|| operation.run(&platform.memory, &self.device)));
        let done = platform.activity.run(attempt).unwrap_or_else(|_| {
            let message = "zesim failed while running a command; this is a bug in zesim";
            Err(Error::found(ErrorKind::DeviceLost, Finding::error(Check::Internal, message)))
        });
        done.map(|()| Span::since(start)).map_err(|error| Failure::new(platform, error))
    }

    fn wait_for(&self, signal: &Signal) -> Outcome {
        let platform = self.platform();
        self.state.lock().awaits_event = true;
        platform.activity.notify();
        // The greater patience lets the head of a chain of waits be the one that is reported.
        let cycle = "a command waits for an event whose own command cannot start";
        let forsaken = "a command waits for an event that the host has not signalled \
                        and no submitted command will";
        let poll = || signal.poll(Poll::Doubtful { patience: 2, subject: cycle }, forsaken);
        let outcome = platform.activity.wait(None, poll);
        self.state.lock().awaits_event = false;
        outcome.unwrap_or_else(|error| Err(Failure::new(platform, error)))
    }
}
