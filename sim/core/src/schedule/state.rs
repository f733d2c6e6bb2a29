//! How jobs move from submitted to finished. Nothing here blocks or starts a thread.

use super::job::{Job, Rule, Task, Work};
use super::signal::{Failure, Outcome, Signal};
use super::stream::{Entry, Status, Stream};
use crate::error::{Error, Result};
use crate::memory::AllocationInfo;
use crate::order::{Clock, Ledger, Record, Trace};
use crate::reporter::Reporter;
use crate::time::{Span, now};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Freed memory that submitted work may still use. Dropping `release` takes it from the device.
pub(super) struct Deferred {
    pub until_serial: u64,
    pub allocations: Vec<AllocationInfo>,
    pub _release: Box<dyn Send>,
}

/// Tasks wait until the host does, or until it has long been idle.
pub(super) struct Hold {
    /// With this they then run one at a time, in a random order.
    pub shuffle: Option<fastrand::Rng>,
    /// Jobs before this serial may start.
    pub released: u64,
    /// One more may start beside those that run, since they may be waiting for it.
    pub stalled: bool,
    /// The address of watched memory that the host touched last.
    pub touched: usize,
}

impl Hold {
    pub fn new(seed: Option<u64>) -> Self {
        Self {
            shuffle: seed.map(fastrand::Rng::with_seed),
            released: 0,
            stalled: false,
            touched: 0,
        }
    }

    /// How long the host may be idle.
    pub fn patience(&self) -> Duration {
        Duration::from_millis(if self.shuffle.is_some() { 1000 } else { 250 })
    }
}

pub(super) struct State {
    reporter: Arc<Reporter>,
    pub streams: BTreeMap<u64, Stream>,
    pub streams_made: u64,
    pub next_serial: u64,
    unfinished: BTreeSet<u64>,
    pub ready: VecDeque<u64>,
    pub blocked: usize,
    /// The streams that are blocked on a remote signal.
    pub polled: BTreeSet<u64>,
    /// Streams whose first job may be able to move.
    stirred: Vec<u64>,
    pub running: usize,
    pub last_ran: Instant,
    pub deferred: VecDeque<Deferred>,
    pub ledger: Option<Ledger>,
    pub hold: Option<Hold>,
}

impl State {
    pub fn new(reporter: Arc<Reporter>, ledger: Option<Ledger>, hold: Option<Hold>) -> Self {
        Self {
            reporter,
            streams: BTreeMap::new(),
            streams_made: 0,
            next_serial: 0,
            unfinished: BTreeSet::new(),
            ready: VecDeque::new(),
            blocked: 0,
            polled: BTreeSet::new(),
            stirred: Vec::new(),
            running: 0,
            last_ran: Instant::now(),
            deferred: VecDeque::new(),
            ledger,
            hold,
        }
    }

    pub fn stream(&mut self, number: u64) -> &mut Stream {
        self.streams.get_mut(&number).expect("a stream stays while it has a queue or a job")
    }

    /// Reports the error now, since the program may never wait for this work.
    pub fn failure(&self, mut error: Error) -> Arc<Failure> {
        if let Some(bug) = error.bug.take() {
            self.reporter.report(*bug);
        }
        Failure::new(error)
    }

    pub fn submit(&mut self, number: u64, jobs: Vec<Job>) {
        let stream = self.streams.get_mut(&number).expect("an open queue has its stream");
        let forgiven = stream.failure.clone().filter(|failure| failure.was_seen());
        for mut job in jobs {
            let (serial, earlier) = (self.next_serial, stream.tasks.clone());
            self.next_serial += 1;
            self.unfinished.insert(serial);
            stream.tasks.end += u64::from(job.task().is_some());
            job.signal.iter().for_each(|signal| signal.state().promises += 1);
            job.waits.reverse();
            let record =
                self.ledger.as_mut().map(|ledger| record(ledger, &mut job, serial, earlier.end));
            let tick = self.ledger.as_ref().map_or(0, Ledger::tick);
            let forgiven = forgiven.clone();
            stream.entries.push_back(Entry { job, serial, earlier, tick, record, forgiven });
        }
        self.stir(number);
    }

    /// Moves a stream, and all that this unblocks, as far as can be without running a task. SYCL's
    /// graphs count on a reset that they submit to an idle queue overtaking a wait in another.
    pub fn stir(&mut self, number: u64) {
        self.stirred.push(number);
        self.settle();
    }

    fn settle(&mut self) {
        while let Some(number) = self.stirred.pop() {
            while self.streams.get(&number).is_some_and(|it| it.status == Status::Idle) {
                let stream = self.stream(number);
                if stream.entries.is_empty() {
                    if stream.closed {
                        self.close(number);
                    }
                    break;
                }
                self.step(number);
            }
        }
        let oldest = self.unfinished.first().copied().unwrap_or(u64::MAX);
        while let Some(done) = self.deferred.pop_front_if(|it| it.until_serial <= oldest) {
            if let Some(ledger) = &mut self.ledger {
                done.allocations.iter().for_each(|info| ledger.forget(info));
            }
        }
    }

    /// A wait for the whole device must still find the work that the host has not waited for.
    fn close(&mut self, number: u64) {
        let clock = self.clock_of_all(number);
        if !self.ledger.as_ref().is_some_and(|ledger| ledger.is_news(&clock)) {
            self.streams.remove(&number);
        }
    }

    /// What a wait for the whole stream is ordered after.
    pub fn clock_of_all(&self, number: u64) -> Clock {
        let Some(stream) = self.ledger.as_ref().and(self.streams.get(&number)) else {
            return Clock::default();
        };
        let mut clock = stream.floor.clone();
        clock.add([stream.tasks.clone()]);
        clock
    }

    fn step(&mut self, number: u64) {
        let stream = self.stream(number);
        let Entry { job, forgiven, .. } = &stream.entries[0];
        let forgiven = forgiven.as_ref().map(Arc::as_ptr);
        if let Some(failure) = stream.failure.clone().filter(|it| Some(Arc::as_ptr(it)) != forgiven)
        {
            return self.finish(number, Err(failure), Trace::default());
        }
        if let Some(signal) = job.waits.last().cloned() {
            return self.wait(number, &signal);
        }
        match job.work.clone() {
            Work::Task(_) => {
                stream.status = Status::Ready;
                return self.ready.push_back(number);
            }
            Work::Reset(signal) => self.reset(&signal),
            Work::Nothing => {}
        }
        self.finish(number, Ok(Span::since(now())), Trace::default());
    }

    fn wait(&mut self, number: u64, signal: &Signal) {
        let woken_by = self.stream(number).woken_by.take();
        let Some(Outcome { result, clock }) = woken_by.or_else(|| self.outcome(signal)) else {
            self.stream(number).status = Status::Blocked(Instant::now());
            self.blocked += 1;
            self.polled.extend(signal.remote.as_ref().map(|_| number));
            return signal.state().waiters.push(number);
        };
        let stream = self.stream(number);
        stream.entries[0].job.waits.pop();
        clock.iter().for_each(|clock| stream.floor.join(clock));
        if let Err(failure) = result {
            self.finish(number, Err(failure), Trace::default());
        }
    }

    pub fn outcome(&self, signal: &Signal) -> Option<Outcome> {
        let own = signal.state().outcome.clone();
        let Some(remote) = &signal.remote else { return own };
        if own.as_ref().is_some_and(|outcome| outcome.result.is_err()) {
            return own;
        }
        let result = remote.read().map_err(|error| self.failure(error)).transpose()?;
        let clock = self.ledger.as_ref().map(|ledger| Arc::new(ledger.all_finished()));
        Some(Outcome { result: own.map_or(result, |own| own.result), clock })
    }

    pub fn reset(&mut self, signal: &Signal) {
        signal.state().outcome = None;
        signal.remote.iter().for_each(|remote| remote.reset());
    }

    pub fn signal_from_host(&mut self, signal: &Signal) {
        let clock = self.ledger.as_ref().map(|ledger| Arc::new(Clock::of_host(ledger.tick())));
        self.set(signal, Outcome { result: Ok(Span::since(now())), clock });
        self.settle();
    }

    fn set(&mut self, signal: &Signal, outcome: Outcome) {
        let span = outcome.result.as_ref().ok().copied();
        let mut state = signal.state();
        state.outcome = Some(outcome);
        let mirrors = std::mem::take(&mut state.mirrors);
        drop(state);
        signal.remote.iter().chain(&mirrors).for_each(|remote| remote.set(span));
        self.wake_waiters(signal);
    }

    fn wake_waiters(&mut self, signal: &Signal) {
        let awaited = !signal.state().waiters.is_empty();
        if awaited && let Some(outcome) = self.outcome(signal) {
            let waiters = std::mem::take(&mut signal.state().waiters);
            waiters.into_iter().for_each(|number| self.wake(number, outcome.clone()));
        }
    }

    fn wake(&mut self, number: u64, outcome: Outcome) {
        let stream = self.stream(number);
        (stream.status, stream.woken_by) = (Status::Idle, Some(outcome));
        self.blocked -= 1;
        self.polled.remove(&number);
        self.stirred.push(number);
    }

    /// The signal that a stream is blocked on.
    pub fn obstacle(&self, number: u64) -> Option<Arc<Signal>> {
        let stream = self.streams.get(&number)?;
        let signal = stream.entries.front()?.job.waits.last()?;
        matches!(stream.status, Status::Blocked(_)).then(|| signal.clone())
    }

    pub fn poll_remotes(&mut self) {
        for number in self.polled.clone() {
            self.obstacle(number).iter().for_each(|signal| self.wake_waiters(signal));
        }
        self.settle();
    }

    /// Fails the job that a stream is blocked on.
    pub fn give_up(&mut self, number: u64, error: Error) {
        let Some(signal) = self.obstacle(number) else { return };
        signal.state().waiters.retain(|&waiter| waiter != number);
        self.wake(number, Outcome { result: Err(self.failure(error)), clock: None });
        self.settle();
    }

    /// The places in `ready` of the streams that may start now.
    fn startable(&self) -> impl Iterator<Item = usize> {
        let allowed = |number| match &self.hold {
            None => true,
            Some(Hold { shuffle, released, stalled, .. }) => {
                (shuffle.is_none() || self.running == 0 || *stalled)
                    && self.streams[number].has_job_before(*released)
            }
        };
        self.ready.iter().enumerate().filter(move |(_, it)| allowed(*it)).map(|(place, _)| place)
    }

    pub fn can_start(&self) -> bool {
        self.startable().next().is_some()
    }

    /// A stream, and the task that its thread must now run.
    pub fn start(&mut self) -> Option<(u64, Arc<dyn Task>)> {
        let mut place = self.startable().next()?;
        if self.hold.as_ref().is_some_and(|hold| hold.shuffle.is_some()) {
            let places = Vec::from_iter(self.startable());
            let Hold { shuffle, released, stalled, .. } = self.hold.as_mut()?;
            let random = shuffle.as_mut()?;
            (place, *stalled) = (random.choice(places)?, false);
            self.streams.get_mut(&self.ready[place])?.shuffle(random, *released);
        }
        let number = self.ready.remove(place)?;
        self.running += 1;
        self.last_ran = Instant::now();
        let stream = self.streams.get_mut(&number)?;
        stream.status = Status::Running;
        let task = stream.entries[0].job.task()?.clone();
        if let Some(ledger) = &mut self.ledger {
            if task.is_on_host() {
                let mut clock = stream.floor.clone();
                clock.add([stream.entries[0].earlier.clone()]);
                ledger.host_learns(&clock);
            } else if ledger.judges {
                ledger.begin(&task.reach());
            }
        }
        Some((number, task))
    }

    pub fn end_task(&mut self, number: u64, result: Result<Span>, trace: Trace) {
        // A host function that forks returns here in the child too, where its job is gone.
        if self.streams.get(&number).is_some_and(|stream| stream.status == Status::Running) {
            self.running -= 1;
            self.last_ran = Instant::now();
            let result = result.map_err(|error| self.failure(error));
            self.finish(number, result, trace);
            self.stir(number);
        }
    }

    fn finish(&mut self, number: u64, result: Result<Span, Arc<Failure>>, trace: Trace) {
        let stream = self.streams.get_mut(&number).expect("a stream stays while it has a job");
        let entry = stream.entries.pop_front().expect("only a stream's first job finishes");
        (stream.status, stream.failure) = (Status::Idle, result.clone().err());
        self.unfinished.remove(&entry.serial);
        let result = stream.timed(entry.job.timing, result);
        let clock = self.ledger.as_mut().map(|it| account(it, &mut stream.floor, &entry, trace));
        if let Some(signal) = &entry.job.signal {
            signal.state().promises -= 1;
            self.set(signal, Outcome { result, clock: clock.map(Arc::new) });
        }
    }

    pub fn defer(&mut self, deferred: Deferred) {
        self.deferred.push_back(deferred);
        self.settle();
    }

    /// Fails every job that has not finished, without a word to other processes.
    pub fn abandon_all(&mut self, error: &Error) {
        let failure = Failure::new(error.clone());
        for (&number, stream) in &mut self.streams {
            for entry in stream.entries.drain(..) {
                entry.job.waits.iter().for_each(|signal| signal.state().waiters.clear());
                if let Some(ledger) = &mut self.ledger {
                    account(ledger, &mut stream.floor, &entry, Trace::default());
                }
                if let Some(mut signal) = entry.job.signal.as_ref().map(|signal| signal.state()) {
                    signal.promises -= 1;
                    signal.outcome = Some(Outcome { result: Err(failure.clone()), clock: None });
                }
                stream.failure = Some(failure.clone());
            }
            (stream.status, stream.woken_by) = (Status::Idle, None);
            self.stirred.push(number);
        }
        (self.ready, self.polled, self.unfinished) = Default::default();
        (self.blocked, self.running) = (0, 0);
        if let Some(ledger) = &mut self.ledger {
            ledger.host_learns(&ledger.all_finished());
        }
        self.settle();
    }
}

fn record(ledger: &mut Ledger, job: &mut Job, serial: u64, id: u64) -> Arc<Record> {
    let name = job.task().map_or_else(|| "a barrier, wait or signal".into(), |task| task.name());
    let mut record = Record::new(job.task().map(|_| id), name, job.origin.take());
    record.serial = serial;
    record.unsignalled_in = job.execution.filter(|_| job.signal.is_none());
    let record = Arc::new(record);
    job.objects.drain(..).for_each(|object| object.add_user(&record));
    if let Some(task) = job.task() {
        ledger.submit(id, record.clone(), &task.reach());
    }
    record
}

/// Tells the ledger of a job's end, and gives what a wait for the job is ordered after.
fn account(ledger: &mut Ledger, floor: &mut Clock, entry: &Entry, trace: Trace) -> Clock {
    let Entry { job, earlier, tick, record, .. } = entry;
    let on_host = job.task().is_some_and(|task| task.is_on_host());
    let rule = if on_host { Rule::Barrier } else { job.rule };
    floor.host = floor.host.max(if on_host { ledger.tick() } else { *tick });
    floor.add((rule == Rule::Barrier).then(|| earlier.clone()));
    ledger.trim(floor);
    let own = earlier.end..earlier.end + u64::from(job.task().is_some());
    if own.is_empty() {
        record.iter().for_each(|record| record.retire(*tick));
    } else {
        ledger.finish(own.start, floor, trace);
    }
    let mut clock = floor.clone();
    clock.add([if rule == Rule::Unordered { own } else { earlier.start..own.end }]);
    if rule == Rule::Barrier {
        floor.clone_from(&clock);
    }
    if on_host {
        ledger.host_learns(&clock);
    }
    clock
}
