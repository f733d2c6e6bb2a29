//! Where every thread waits. Knowing whether anything runs lets a hopeless wait end.

use super::Operation;
use super::queue::Stream;
use crate::error::TIMEOUT_ADVICE;
use crate::{Error, ErrorKind, Result};
use parking_lot::{Condvar, Mutex};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use zesim_control::{Check, Finding};

pub(crate) struct Activity {
    state: Mutex<State>,
    changed: Condvar,
    limit: Option<Duration>,
    streams: Mutex<Vec<Weak<Stream>>>,
}

struct State {
    running: usize,
    last_ran: Instant,
}

pub(super) enum Poll<T> {
    Ready(T),
    /// Submitted work will end the wait, as all of it ends within the limit.
    Certain,
    /// The wait is hopeless once nothing has run for `patience` times the limit.
    Doubtful {
        patience: u32,
        subject: &'static str,
    },
}

impl Activity {
    pub(crate) fn new(limit: Option<Duration>) -> Self {
        let state = Mutex::new(State { running: 0, last_ran: Instant::now() });
        Self { state, changed: Condvar::new(), limit, streams: Mutex::default() }
    }

    /// Makes waiting threads poll again. The caller must hold no lock that a poll takes.
    pub(super) fn notify(&self) {
        drop(self.state.lock());
        self.changed.notify_all();
    }

    /// Runs `work`, during which no wait is hopeless. The caller notifies afterwards.
    pub(super) fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        self.state.lock().running += 1;
        let outcome = work();
        let mut state = self.state.lock();
        *state = State { running: state.running - 1, last_ran: Instant::now() };
        outcome
    }

    pub(super) fn wait<T>(
        &self,
        timeout: Option<Duration>,
        poll: impl Fn() -> Poll<T>,
    ) -> Result<T> {
        let began = Instant::now();
        let deadline = timeout.map(|timeout| began + timeout);
        let mut state = self.state.lock();
        loop {
            let give_up = match (poll(), self.limit) {
                (Poll::Ready(value), _) => return Ok(value),
                (Poll::Doubtful { patience, subject }, Some(limit))
                    if state.running == 0 && deadline.is_none() =>
                {
                    let give_up = began.max(state.last_ran) + limit * patience;
                    if give_up <= Instant::now() {
                        state.last_ran = Instant::now();
                        return Err(hopeless(subject, limit * patience));
                    }
                    Some(give_up)
                }
                _ => None,
            };
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Err(Error::new(ErrorKind::NotReady, ""));
            }
            match deadline.or(give_up) {
                Some(until) => _ = self.changed.wait_until(&mut state, until),
                None => self.changed.wait(&mut state),
            }
        }
    }

    pub(super) fn register(&self, stream: &Arc<Stream>) {
        let mut streams = self.streams.lock();
        streams.retain(|stream| stream.strong_count() > 0);
        streams.push(Arc::downgrade(stream));
    }

    pub(super) fn streams(&self) -> Vec<Arc<Stream>> {
        self.streams.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// With `wait`, returns only when that work has ended or is held up by an event.
    pub(crate) fn keep_until_submitted_work_ends(&self, value: Arc<dyn Send + Sync>, wait: bool) {
        let holder = Operation::call(move || drop(value.clone()));
        let busy = self.streams().into_iter().filter(|stream| stream.is_busy());
        let marks: Vec<_> = busy.map(|one| (one.push_if_busy(holder.clone()), one)).collect();
        drop(holder);
        if wait && !marks.is_empty() {
            let settled = |(mark, stream): &(u64, Arc<Stream>)| stream.cannot_advance_to(*mark);
            let _ = self.wait(None, || match marks.iter().all(settled) {
                true => Poll::Ready(()),
                false => Poll::Certain,
            });
        }
    }
}

fn hopeless(subject: &str, waited: Duration) -> Error {
    let message = format!(
        "a wait that nothing can satisfy: {subject}, and nothing has run for {} s",
        waited.as_secs_f64()
    );
    let finding = Finding::error(Check::Timeout, message).at_site(subject);
    Error::found(ErrorKind::DeviceLost, finding.with_advice(TIMEOUT_ADVICE))
}
