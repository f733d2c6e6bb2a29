//! The commands that the host has not waited for, and what they touched.

use super::clock::Clock;
use super::conflict::{Conflict, Party};
use super::footprint::{Touch, Trace};
use super::landing::Landings;
use super::record::Record;
use super::shadow::{Shadow, Use};
use super::watch::{Claim, Watches};
use crate::memory::{AllocationInfo, Memory};
use crate::reporter::Reporter;
use crate::stack::Stack;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use zesim_control::finding::{Access, AccessKind, Bytes};
use zesim_control::{Check, Finding};

const FIRST_SWEEP: usize = 1024;

pub(crate) struct Ledger {
    memory: Arc<Memory>,
    reporter: Arc<Reporter>,
    /// If not, it only knows what is in flight, for `usage`.
    pub judges: bool,
    /// Advances with each thing that the host does or learns.
    tick: u64,
    last_retirement: u64,
    in_flight: BTreeMap<u64, Flight>,
    shadow: Shadow,
    next_sweep: usize,
    watches: Watches,
    landings: Landings,
}

struct Flight {
    record: Arc<Record>,
    /// The tick of its submission, until it has finished.
    unfinished_since: Option<u64>,
    claims: Vec<Claim>,
    landings: Vec<usize>,
}

impl Ledger {
    pub fn new(memory: Arc<Memory>, reporter: Arc<Reporter>, judges: bool) -> Self {
        Self {
            memory,
            reporter,
            judges,
            tick: 0,
            last_retirement: 0,
            in_flight: BTreeMap::new(),
            shadow: Shadow::default(),
            next_sweep: FIRST_SWEEP,
            watches: Watches::default(),
            landings: Landings::default(),
        }
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// `reach` is what it may touch, as far as can be told before it runs.
    pub fn submit(&mut self, id: u64, record: Arc<Record>, reach: &[Touch]) {
        let claims = self.watches.claim(if self.judges { reach } else { &[] }, &self.memory);
        let unfinished_since = Some(self.tick);
        self.in_flight.insert(id, Flight { record, unfinished_since, claims, landings: vec![] });
    }

    pub fn begin(&mut self, reach: &[Touch]) {
        reach.iter().for_each(|touch| self.landings.land_within(touch.span(), &self.memory));
    }

    /// `clock` is what the command began after.
    pub fn finish(&mut self, id: u64, clock: &Clock, trace: Trace) {
        let Some(flight) = self.in_flight.get_mut(&id) else { return };
        flight.unfinished_since = None;
        if !self.judges {
            return;
        }
        let Trace { touches, system_atomics, held_back } = trace;
        let actual = self.watches.claim(&touches, &self.memory);
        self.watches.release(std::mem::replace(&mut flight.claims, actual), &self.memory);
        for (address, bytes) in held_back {
            self.landings.hold(id, address, bytes, &self.memory);
            flight.landings.push(address);
        }
        let record = flight.record.clone();
        record.talks_to_host.store(system_atomics, Relaxed);
        self.judge(&record, clock, touches);
    }

    /// Whether `clock` would tell the host of a command that it has not waited for.
    pub fn is_news(&self, clock: &Clock) -> bool {
        clock.runs().any(|run| self.in_flight.range(run).next().is_some())
    }

    pub fn host_learns(&mut self, clock: &Clock) {
        self.tick += 1;
        for run in clock.runs() {
            let finished = |_: &u64, flight: &mut Flight| flight.unfinished_since.is_none();
            for (id, flight) in self.in_flight.extract_if(run, finished) {
                flight.record.retire(self.tick);
                self.last_retirement = self.tick;
                self.watches.release(flight.claims, &self.memory);
                flight.landings.iter().for_each(|&at| self.landings.land(id, at, &self.memory));
            }
        }
    }

    /// What a signal from outside is taken to be after, since its causes cannot be seen.
    pub fn all_finished(&self) -> Clock {
        let mut clock = Clock::of_host(self.tick);
        let finished = self.in_flight.iter().filter(|(_, it)| it.unfinished_since.is_none());
        clock.add(finished.map(|(&id, _)| id..id + 1));
        clock
    }

    /// Drops the runs that the clock's tick of the host already stands for.
    pub fn trim(&self, clock: &mut Clock) {
        if self.last_retirement <= clock.host {
            clock.retain(|run| self.in_flight.range(run.clone()).next().is_some());
        }
    }

    pub fn host_touches(&mut self, allocation: u64, touch: Touch, stack: Stack) {
        self.watches.was_opened(allocation);
        self.judge_host(touch, stack);
    }

    pub fn watch_again(&mut self) {
        self.watches.close_opened(&self.memory);
    }

    pub fn host_frees(&mut self, info: &AllocationInfo, stack: Stack) {
        self.watches.forget(info.id, &self.memory);
        self.judge_host(Touch::new(AccessKind::Free, info.address, info.size), stack);
    }

    /// The addresses may now be given out again.
    pub fn forget(&mut self, info: &AllocationInfo) {
        self.watches.forget(info.id, &self.memory);
        self.shadow.erase(info.address..info.address + info.size);
    }

    fn judge_host(&mut self, touch: Touch, stack: Stack) {
        self.tick += 1;
        let record = Arc::new(Record::new(None, "the host".into(), Some(stack)));
        record.retire(self.tick);
        self.judge(&record, &Clock::of_host(self.tick), vec![touch]);
    }

    fn judge(&mut self, record: &Arc<Record>, clock: &Clock, mut touches: Vec<Touch>) {
        // Atomics show who may have talked, and a write replaces what the others must still meet.
        touches.sort_by_key(|it| (it.kind != AccessKind::Atomic, it.kind != AccessKind::Read));
        let (mut partners, mut met) = (FxHashSet::default(), FxHashSet::default());
        for touch in &touches {
            self.shadow.add(record, clock, touch, &mut |old: &Use, bytes| {
                let other = Arc::as_ptr(&old.record);
                if [old.kind, touch.kind] == [AccessKind::Atomic; 2] {
                    partners.insert(other);
                } else if !old.record.precedes(clock) {
                    let parties = [(&old.record, old.kind), (record, touch.kind)]
                        .map(|(record, kind)| Party { record: record.clone(), kind });
                    let share_atomics = partners.contains(&other);
                    if !met.contains(&other)
                        && let Some(finding) =
                            (Conflict { parties, bytes, share_atomics }).finding(&self.memory)
                    {
                        met.insert(other);
                        self.reporter.report(finding);
                    }
                } else if record.id.is_some() && met.insert(other) {
                    self.reporter.report(use_after_free(record, touch.kind, bytes, &self.memory));
                }
            });
        }
        if self.shadow.len() > self.next_sweep {
            let unfinished = self.in_flight.values().filter_map(|it| it.unfinished_since);
            self.shadow.sweep(unfinished.min().unwrap_or(self.tick));
            self.next_sweep = FIRST_SWEEP + 2 * self.shadow.len() + self.in_flight.len();
        }
    }
}

/// For memory that is freed, but kept for commands that were submitted before.
fn use_after_free(by: &Record, kind: AccessKind, bytes: Range<usize>, memory: &Memory) -> Finding {
    let (address, size) = (bytes.start as u64, bytes.len() as u64);
    let places = by.origin.as_ref().map(Stack::places).unwrap_or_default();
    let access = Access { bytes: Some(Bytes { kind, address, size }), places, ..Access::default() };
    let summary = format!("use after free: {kind} of {size} bytes by {}", by.name);
    let finding = Finding::error(Check::Bounds, summary).at_site(&by.name).with_access(access);
    Finding { allocation: memory.describe(bytes.start), ..finding }
}
