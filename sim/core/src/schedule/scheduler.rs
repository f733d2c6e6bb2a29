//! What the host's threads ask of the scheduler: to submit, to signal, to wait and to free.

use super::job::Job;
use super::signal::{Outcome, Polls, Remote, Signal};
use super::state::{Deferred, Hold, State};
use super::stream::{Status, Stream};
use super::threads::{Guard, REMOTE_POLL, Shared, Threads, hopeless};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{AllocationInfo, Memory, watches_during_commands};
use crate::order::{Clock, Ledger, Touch};
use crate::reporter::Reporter;
use crate::stack::Stack;
use crate::time::Span;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use zesim_control::{Check, Settings};

const TIME_TO_SETTLE: Duration = Duration::from_millis(50);
/// A sleep overshoots by about this much, so a long wait for an idle device polls through its end.
const OVERSLEEP: Duration = Duration::from_micros(250);

#[derive(Clone)]
pub(crate) struct Scheduler(Arc<Shared>);

/// No job starts or ends while this exists.
pub struct Frozen<'a>(Guard<'a>, &'a Shared);

/// How a free treats submitted work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiting {
    No,
    /// For the work that names the memory and can finish by itself.
    ForUsers,
}

enum Poll<T> {
    Ready(T),
    /// Submitted work will end the wait, as all of it ends within the limit.
    Certain,
    /// The wait is hopeless once nothing has run for the limit.
    Doubtful(&'static str),
}

fn not_ready() -> Error {
    Error::new(ErrorKind::NotReady, "")
}

impl Scheduler {
    pub fn new(settings: &Settings, memory: &Arc<Memory>, reporter: &Arc<Reporter>) -> Self {
        let judges = settings.checks.has(Check::Order);
        let ledger = (judges || settings.checks.has(Check::Usage))
            .then(|| Ledger::new(memory.clone(), reporter.clone(), judges));
        // Otherwise the host would go unseen for as long as a command runs that it forgot to wait for.
        let must_hold = judges && !watches_during_commands();
        let hold = (must_hold || settings.shuffle.is_some()).then(|| Hold::new(settings.shuffle));
        Self(Shared::new(State::new(reporter.clone(), ledger, hold), settings.timeout))
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut inner = self.0.lock();
        let result = change(&mut inner.state);
        self.0.changed(&mut inner);
        result
    }

    pub fn open_stream(&self, device: usize) -> u64 {
        let state = &mut self.0.lock().state;
        state.streams_made += 1;
        state.streams.insert(state.streams_made, Stream::new(state.streams_made, device));
        state.streams_made
    }

    /// Work that was submitted still runs.
    pub fn close_stream(&self, number: u64) {
        self.change(|state| {
            state.stream(number).closed = true;
            state.stir(number);
        });
    }

    pub fn submit(&self, stream: u64, jobs: Vec<Job>) {
        self.change(|state| state.submit(stream, jobs));
    }

    pub fn set(&self, signal: &Signal) {
        self.change(|state| state.signal_from_host(signal));
    }

    pub fn reset(&self, signal: &Signal) {
        self.change(|state| state.reset(signal));
    }

    /// Has `mirror` set once the signal is.
    pub fn mirror(&self, signal: &Signal, mirror: Arc<dyn Remote>) {
        let inner = self.0.lock();
        match inner.state.outcome(signal) {
            Some(outcome) => mirror.set(outcome.result.ok()),
            None => signal.state().mirrors.push(mirror),
        }
    }

    /// The times of a signal's command. This is no wait, and orders nothing.
    pub fn span(&self, signal: &Signal) -> Result<Span> {
        let outcome = self.0.lock().state.outcome(signal).ok_or_else(not_ready)?;
        outcome.result.map_err(|failure| failure.error.clone())
    }

    /// The error is `NotReady` after `timeout`, or that of the signal's work.
    pub fn wait_for_signal(
        &self,
        signal: &Signal,
        timeout: Option<Duration>,
        forsaken: &'static str,
    ) -> Result<Span> {
        let poll = |state: &State| match (state.outcome(signal), signal.state().promises) {
            (Some(outcome), _) => Poll::Ready(outcome),
            (None, 0) => Poll::Doubtful(forsaken),
            (None, _) => Poll::Certain,
        };
        let inner = self.0.lock();
        if timeout == Some(Duration::ZERO) && inner.state.hides_ends() {
            let clock = inner.state.outcome(signal).map(|it| it.clock.unwrap_or_default());
            let mut polls = std::mem::take(&mut signal.state().polls);
            let hidden = inner.state.hides(clock.as_deref(), &mut polls);
            signal.state().polls = polls;
            if hidden {
                return Err(not_ready());
            }
        }
        let (mut inner, Outcome { result, clock }) =
            self.wait(inner, timeout, signal.remote.is_some(), poll)?;
        inner.state.ledger.iter_mut().zip(clock).for_each(|(it, clock)| it.host_learns(&clock));
        result.map_err(|failure| failure.show_to_program())
    }

    /// Waits for all that was submitted. The error is `NotReady` after `timeout`, or the work's.
    pub fn wait_for_stream(&self, number: u64, timeout: Option<Duration>) -> Result<()> {
        let mut inner = self.0.lock();
        let serial = inner.state.next_serial;
        let busy =
            |state: &State| state.streams.get(&number).is_some_and(|it| it.has_job_before(serial));
        if timeout == Some(Duration::ZERO) && inner.state.hides_ends() {
            let state = &mut inner.state;
            let clock = (!busy(state)).then(|| state.clock_of_all(number));
            let mut polls = std::mem::take(&mut state.stream(number).polls);
            let hidden = state.hides(clock.as_ref(), &mut polls);
            state.stream(number).polls = polls;
            if hidden {
                return Err(not_ready());
            }
        }
        let poll = |state: &State| if busy(state) { Poll::Certain } else { Poll::Ready(()) };
        let (mut inner, ()) = self.wait(inner, timeout, false, poll)?;
        let state = &mut inner.state;
        let clock = state.clock_of_all(number);
        state.ledger.iter_mut().for_each(|ledger| ledger.host_learns(&clock));
        let failure = state.streams.get(&number).and_then(|stream| stream.failure.clone());
        state.stir(number);
        failure.map_or(Ok(()), |failure| Err(failure.show_to_program()))
    }

    pub fn wait_for_devices(
        &self,
        includes: impl Fn(usize) -> bool,
        timeout: Option<Duration>,
    ) -> Result<()> {
        let own = |(&number, stream): (&u64, &Stream)| includes(stream.device).then_some(number);
        let streams = Vec::from_iter(self.0.lock().state.streams.iter().filter_map(own));
        let outcomes = Vec::from_iter(streams.iter().map(|&it| self.wait_for_stream(it, timeout)));
        outcomes.into_iter().collect()
    }

    fn wait<'a, T>(
        &'a self,
        mut inner: Guard<'a>,
        timeout: Option<Duration>,
        remote: bool,
        poll: impl Fn(&State) -> Poll<T>,
    ) -> Result<(Guard<'a>, T)> {
        let began = Instant::now();
        let deadline = timeout.map(|timeout| began + timeout);
        loop {
            let state = &mut inner.state;
            let give_up = match (poll(state), self.0.limit) {
                (Poll::Ready(value), _) => return Ok((inner, value)),
                (Poll::Doubtful(subject), Some(limit))
                    if state.running == 0 && deadline.is_none() =>
                {
                    let give_up = began.max(state.last_ran) + limit;
                    if give_up <= Instant::now() {
                        state.last_ran = Instant::now();
                        return Err(hopeless(subject, limit));
                    }
                    Some(give_up)
                }
                _ => None,
            };
            if let Some(hold) = &mut state.hold
                && hold.released < state.next_serial
            {
                hold.released = state.next_serial;
                self.0.changed(&mut inner);
            }
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Err(not_ready());
            }
            let next_poll = remote.then(|| Instant::now() + REMOTE_POLL);
            let is_exact = inner.state.running == 0 && timeout > Some(4 * OVERSLEEP);
            let wake = deadline.map(|it| if is_exact { it - OVERSLEEP } else { it });
            if wake.is_some_and(|it| it <= Instant::now()) {
                drop(inner);
                inner = self.0.lock();
                continue;
            }
            let until = [wake, give_up, next_poll].into_iter().flatten().min();
            inner = self.0.wait_as_host(inner, until);
        }
    }

    /// `is_followed` says that the host's next access will be heard of too.
    pub fn host_touches(&self, allocation: u64, touch: Touch, stack: Stack, is_followed: bool) {
        self.change(|state| {
            // The host may be spinning until a command sets a flag.
            let address = touch.span().start;
            if let Some(hold) = state.hold.as_mut().filter(|hold| hold.shuffle.is_none())
                && (std::mem::replace(&mut hold.touched, address) == address || !is_followed)
            {
                hold.released = state.next_serial;
            }
            if let Some(ledger) = &mut state.ledger {
                ledger.host_touches(allocation, touch, stack);
            }
        });
    }

    pub fn watch_again(&self) {
        if let Some(ledger) = &mut self.0.lock().state.ledger {
            ledger.watch_again();
        }
    }

    /// For the `order` check, a free that does not wait is a write.
    pub fn host_frees(&self, allocation: &AllocationInfo, stack: Stack) {
        if let Some(ledger) = &mut self.0.lock().state.ledger {
            ledger.host_frees(allocation, stack);
        }
    }

    /// The name of an unfinished command that has a pointer into the allocation.
    pub fn user_of(&self, allocation: &AllocationInfo) -> Option<Arc<str>> {
        let inner = self.0.lock();
        let entries = inner.state.streams.values().flat_map(|stream| &stream.entries);
        let mut tasks = entries.filter_map(|entry| entry.job.task());
        Some(tasks.find(|task| starts_in(&task.sure_reach(), allocation))?.name())
    }

    /// Drops `release` once all work that has been submitted has ended, since a kernel may reach the
    /// memory through a pointer that we have not seen.
    pub fn release_later(
        &self,
        allocations: Vec<AllocationInfo>,
        release: impl Send + 'static,
        waiting: Waiting,
    ) {
        let mut inner = self.0.lock();
        let mut users = Vec::new();
        for (&number, stream) in inner.state.streams.iter().filter(|_| waiting != Waiting::No) {
            let uses = |job| allocations.iter().any(|allocation| names(job, allocation));
            let last = stream.entries.iter().rfind(|entry| uses(&entry.job));
            users.extend(last.map(|entry| (number, entry.serial + 1)));
        }
        let until_serial = inner.state.next_serial;
        inner.state.defer(Deferred { until_serial, allocations, _release: Box::new(release) });
        let _ = self.wait(inner, None, false, |state| {
            let advances = |(number, serial): &(u64, u64)| {
                state.streams.get(number).is_some_and(|stream| {
                    let is_forsaken = matches!(stream.status, Status::Blocked(_))
                        && state.running + state.ready.len() == 0;
                    let awaits_host =
                        state.obstacle(*number).is_some_and(|it| it.state().promises == 0);
                    stream.has_job_before(*serial) && !is_forsaken && !awaits_host
                })
            };
            if users.iter().any(advances) { Poll::Certain } else { Poll::Ready(()) }
        });
    }

    /// Waits until there is `enough`, or no more freed memory can come back by itself.
    pub fn wait_for_releases(&self, enough: impl Fn() -> bool) {
        let _ = self.wait(self.0.lock(), None, false, |state| {
            let is_coming = !state.deferred.is_empty() && state.running + state.ready.len() > 0;
            if is_coming && !enough() { Poll::Certain } else { Poll::Ready(()) }
        });
    }

    pub fn freeze(&self) -> Frozen<'_> {
        let (inner, began) = (self.0.lock(), Instant::now());
        // A task that takes longer is in a kernel's own code, where it holds no lock.
        while self.0.in_task.load(Relaxed) > 0 && began.elapsed() < TIME_TO_SETTLE {
            std::thread::sleep(REMOTE_POLL);
        }
        Frozen(inner, &self.0)
    }
}

fn starts_in(reach: &[Touch], allocation: &AllocationInfo) -> bool {
    reach.iter().any(|touch| allocation.range().contains(&touch.span().start))
}

fn names(job: &Job, allocation: &AllocationInfo) -> bool {
    job.task().is_some_and(|task| starts_in(&task.reach(), allocation))
}

impl State {
    fn hides_ends(&self) -> bool {
        self.hold.is_some() || self.ledger.as_ref().is_some_and(|ledger| ledger.judges)
    }

    /// Whether a query gets `NotReady` and changes nothing. Otherwise a runtime that polls would
    /// order commands by luck. There is a clock if the work has ended.
    fn hides(&self, clock: Option<&Clock>, polls: &mut Polls) -> bool {
        let matters = match (clock, &self.ledger) {
            (Some(clock), Some(ledger)) => ledger.judges && ledger.is_news(clock),
            (Some(_), None) => false,
            (None, _) => self.hold.is_some(),
        };
        matters && !polls.insists(self.next_serial)
    }
}

impl Frozen<'_> {
    /// The child has none of the threads, so the work that they had is lost to it.
    pub fn continue_in_child(mut self) {
        let message = "the work was submitted before `fork`, and runs only in the parent";
        self.1.in_task.store(0, Relaxed);
        self.0.threads = Threads::default();
        self.0.state.abandon_all(&Error::new(ErrorKind::DeviceLost, message));
    }
}
