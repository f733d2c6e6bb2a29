//! The jobs of one queue.

use super::job::{Job, Rule, Timing};
use super::signal::{Failure, Outcome, Polls};
use crate::order::{Clock, Record, first_id};
use crate::time::Span;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// How far a seed can move a job.
const WINDOW: usize = 16;

pub(super) struct Entry {
    pub job: Job,
    /// Counts all streams' jobs.
    pub serial: u64,
    /// The ids of the tasks before it in its stream. If it is a task, its own is the next.
    pub earlier: Range<u64>,
    /// The host's tick when it was submitted.
    pub tick: u64,
    pub record: Option<Arc<Record>>,
    /// The failure that the program had already seen when it submitted this.
    pub forgiven: Option<Arc<Failure>>,
}

/// What its first job is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    /// There is none, or it has not been looked at.
    Idle,
    /// For the last of its waits, since then.
    Blocked(Instant),
    Ready,
    Running,
}

pub(super) struct Stream {
    pub device: usize,
    pub entries: VecDeque<Entry>,
    pub status: Status,
    /// The ids of the tasks submitted so far.
    pub tasks: Range<u64>,
    /// What ended the wait that blocked it. The signal may have been reset since.
    pub woken_by: Option<Outcome>,
    /// Fails every job that was submitted before the program saw it.
    pub failure: Option<Arc<Failure>>,
    /// What every later job is ordered after.
    pub floor: Clock,
    /// When the first job with `Timing::Part` since the last `Whole` began.
    pub parts_began: Option<u64>,
    pub polls: Polls,
    pub closed: bool,
}

impl Stream {
    pub fn new(number: u64, device: usize) -> Self {
        Self {
            device,
            entries: VecDeque::new(),
            status: Status::Idle,
            tasks: first_id(number)..first_id(number),
            woken_by: None,
            failure: None,
            floor: Clock::default(),
            parts_began: None,
            polls: Polls::default(),
            closed: false,
        }
    }

    /// What the signal of a job that has just ended shows.
    pub fn timed<E>(&mut self, timing: Timing, result: Result<Span, E>) -> Result<Span, E> {
        let began = match timing {
            Timing::Own => None,
            Timing::Part => {
                self.parts_began = self.parts_began.or(result.as_ref().ok().map(|it| it.start));
                None
            }
            Timing::Whole => self.parts_began.take(),
        };
        result.map(|span| Span { start: began.unwrap_or(span.start), ..span })
    }

    pub fn has_job_before(&self, serial: u64) -> bool {
        self.entries.iter().take(WINDOW).any(|entry| entry.serial < serial)
    }

    /// Puts first one of the leading tasks that nothing orders.
    pub fn shuffle(&mut self, random: &mut fastrand::Rng, released: u64) {
        let free = |entry: &&Entry| {
            let Entry { job, serial, .. } = entry;
            *serial < released
                && job.task().is_some_and(|task| !task.is_on_host())
                && job.rule == Rule::Unordered
                && job.waits.is_empty()
        };
        let choices = self.entries.iter().take(WINDOW).take_while(free).count();
        if choices > 1 {
            self.entries.swap(0, random.usize(..choices));
        }
    }
}
