//! The threads that run tasks, and the one that watches jobs which cannot run.
//!
//! The locks are the standard library's, whose whole state is in the lock. `parking_lot` keeps a
//! table of parked threads, which would name dead ones in a forked child.

use super::job::Task;
use super::state::State;
use super::stream::Status;
use crate::error::{Error, ErrorKind, Result, TIMEOUT_ADVICE};
use crate::order::Trace;
use crate::time::{Span, now};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};
use zesim_control::{Check, Finding};

const IDLE_THREAD_LIFE: Duration = Duration::from_secs(2);
const THREAD_STACK: usize = 16 << 20;
pub(super) const REMOTE_POLL: Duration = Duration::from_micros(500);

pub(super) struct Shared {
    inner: Mutex<Inner>,
    pub limit: Option<Duration>,
    /// The threads that are inside a task, and so may hold other locks.
    pub in_task: AtomicUsize,
    for_hosts: Condvar,
    for_workers: Condvar,
    for_watcher: Condvar,
}

pub(super) struct Inner {
    pub state: State,
    pub threads: Threads,
}

#[derive(Default)]
pub(super) struct Threads {
    workers: usize,
    waiting_hosts: usize,
    /// When the watcher will look again, if there is one.
    alarm: Option<Instant>,
}

pub(super) type Guard<'a> = MutexGuard<'a, Inner>;

impl Shared {
    pub fn new(state: State, limit: Option<Duration>) -> Arc<Self> {
        let inner = Mutex::new(Inner { state, threads: Threads::default() });
        let [for_hosts, for_workers, for_watcher] = Default::default();
        Arc::new(Self { inner, limit, in_task: 0.into(), for_hosts, for_workers, for_watcher })
    }

    pub fn lock(&self) -> Guard<'_> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Wakes or starts whichever threads the state now calls for.
    pub fn changed(self: &Arc<Self>, inner: &mut Inner) {
        self.staff(inner);
        let Inner { state, threads } = inner;
        if let Some(due) = self.watch_interval(state).map(|interval| Instant::now() + interval) {
            match threads.alarm {
                Some(alarm) if alarm <= due => {}
                Some(_) => self.for_watcher.notify_one(),
                // Without the thread all still runs, only with no limit on a wait.
                None => threads.alarm = self.spawn("zesim-watcher", Self::watch).ok().map(|()| due),
            }
        }
        if threads.waiting_hosts > 0 {
            self.for_hosts.notify_all();
        }
    }

    pub fn wait_as_host<'a>(&self, mut inner: Guard<'a>, until: Option<Instant>) -> Guard<'a> {
        inner.threads.waiting_hosts += 1;
        inner = sleep(&self.for_hosts, inner, until);
        inner.threads.waiting_hosts -= 1;
        inner
    }

    /// Finds a thread for one task. That thread does the same for the next.
    fn staff(self: &Arc<Self>, Inner { state, threads }: &mut Inner) {
        while state.can_start() {
            if threads.workers > state.running {
                return self.for_workers.notify_one();
            }
            let Err(error) = self.spawn("zesim-queue", Self::serve) else {
                return threads.workers += 1;
            };
            if threads.workers > 0 {
                return;
            }
            let error =
                Error::new(ErrorKind::OutOfHostMemory, format!("cannot start a thread: {error}"));
            if let Some((number, _)) = state.start() {
                state.end_task(number, Err(error), Trace::default());
            }
        }
    }

    fn spawn(self: &Arc<Self>, name: &str, body: fn(&Arc<Self>)) -> std::io::Result<()> {
        let shared = self.clone();
        let thread = thread::Builder::new().name(name.into()).stack_size(THREAD_STACK);
        thread.spawn(move || shared.survive(body)).map(drop)
    }

    /// After a panic in the scheduler itself, nothing may be left waiting for this thread.
    fn survive(self: &Arc<Self>, body: fn(&Arc<Self>)) {
        while catch_unwind(AssertUnwindSafe(|| body(self))).is_err() {
            let mut inner = self.lock();
            let error = inner.state.failure(internal_error()).show_to_program();
            inner.state.abandon_all(&error);
            self.for_hosts.notify_all();
        }
    }

    fn serve(self: &Arc<Self>) {
        let mut inner = self.lock();
        let mut idle_since = Instant::now();
        while idle_since.elapsed() < IDLE_THREAD_LIFE || inner.state.can_start() {
            let started = inner.state.start();
            self.changed(&mut inner);
            let Some((number, task)) = started else {
                inner = sleep(&self.for_workers, inner, Some(idle_since + IDLE_THREAD_LIFE));
                continue;
            };
            let traced = inner.state.ledger.as_ref().is_some_and(|ledger| ledger.judges);
            self.in_task.fetch_add(1, Relaxed);
            drop(inner);
            let mut trace = Trace::default();
            let result = run(task, traced.then_some(&mut trace));
            let _ = self.in_task.try_update(Relaxed, Relaxed, |count| count.checked_sub(1));
            inner = self.lock();
            inner.state.end_task(number, result, trace);
            idle_since = Instant::now();
        }
        inner.threads.workers = inner.threads.workers.saturating_sub(1);
    }

    /// How soon the watcher must look, if it must at all.
    fn watch_interval(&self, state: &State) -> Option<Duration> {
        let remote = (!state.polled.is_empty()).then_some(REMOTE_POLL);
        let held = state.hold.as_ref().filter(|_| !state.ready.is_empty()).map(|it| it.patience());
        [remote, held, self.limit.filter(|_| state.blocked > 0)].into_iter().flatten().min()
    }

    fn watch(self: &Arc<Self>) {
        let mut inner = self.lock();
        let mut next_review = Instant::now();
        let mut progress = (Instant::now(), inner.state.next_serial);
        while let Some(interval) = self.watch_interval(&inner.state) {
            let mut alarm = Instant::now() + interval;
            if let Some(limit) = self.limit {
                if next_review <= Instant::now() {
                    next_review = end_hopeless_wait(&mut inner.state, limit);
                    self.changed(&mut inner);
                }
                alarm = alarm.min(next_review);
            }
            inner.threads.alarm = Some(alarm);
            inner = sleep(&self.for_watcher, inner, Some(alarm));
            let state = &mut inner.state;
            state.poll_remotes();
            if progress.1 != state.next_serial {
                progress = (Instant::now(), state.next_serial);
            }
            if let Some(hold) = &mut state.hold
                && progress.0.max(state.last_ran).elapsed() >= hold.patience()
            {
                (hold.released, hold.stalled) = (state.next_serial, true);
            }
            self.changed(&mut inner);
        }
        inner.threads.alarm = None;
    }
}

fn sleep<'a>(condition: &Condvar, inner: Guard<'a>, until: Option<Instant>) -> Guard<'a> {
    match until.map(|until| until.saturating_duration_since(Instant::now())) {
        Some(time) => condition.wait_timeout(inner, time).unwrap_or_else(PoisonError::into_inner).0,
        None => condition.wait(inner).unwrap_or_else(PoisonError::into_inner),
    }
}

fn run(task: Arc<dyn Task>, trace: Option<&mut Trace>) -> Result<Span> {
    let start = now();
    let done = catch_unwind(AssertUnwindSafe(|| task.run(trace)));
    done.unwrap_or_else(|_| Err(internal_error())).map(|()| Span::since(start))
}

fn internal_error() -> Error {
    let message = "zesim failed while running a command; this is a bug in zesim";
    Error::found(ErrorKind::DeviceLost, Finding::error(Check::Internal, message))
}

/// Fails the blocked job that has waited too long, if one has. Gives the time to look again.
fn end_hopeless_wait(state: &mut State, limit: Duration) -> Instant {
    let now = Instant::now();
    if state.running > 0 || !state.ready.is_empty() {
        return now + limit;
    }
    let waits = state.streams.iter().filter_map(|(&number, stream)| {
        let Status::Blocked(since) = stream.status else { return None };
        // The greater patience lets the head of a chain of waits be the one that is reported.
        let (patience, subject) = match state.obstacle(number)?.state().promises {
            0 => (
                limit,
                "a command waits for an event that the host has not signalled \
                 and no submitted command will",
            ),
            _ => (limit * 2, "a command waits for an event whose own command cannot start"),
        };
        Some((since.max(state.last_ran) + patience, number, patience, subject))
    });
    match waits.min() {
        Some((due, number, patience, subject)) if due <= now => {
            state.last_ran = now;
            state.give_up(number, hopeless(subject, patience));
            now + limit
        }
        first => first.map_or(now + limit, |(due, ..)| due.min(now + limit)),
    }
}

pub(super) fn hopeless(subject: &str, waited: Duration) -> Error {
    let message = format!(
        "a wait that nothing can satisfy: {subject}, and nothing has run for {} s",
        waited.as_secs_f64()
    );
    let finding = Finding::error(Check::Timeout, message).at_site(subject);
    Error::found(ErrorKind::DeviceLost, finding.with_advice(TIMEOUT_ADVICE))
}
