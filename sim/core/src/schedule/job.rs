//! A command as it is submitted.

use super::signal::Signal;
use crate::error::Result;
use crate::lifetime::Lifetime;
use crate::order::{Touch, Trace};
use crate::stack::Stack;
use std::sync::Arc;

/// Work that needs a thread.
pub(crate) trait Task: Send + Sync {
    /// Such as `a copy`.
    fn name(&self) -> Arc<str>;
    /// What it may touch, as far as can be told before it runs.
    fn reach(&self) -> Vec<Touch>;
    /// The same without guesses, for when a wrong one would be a false alarm.
    fn sure_reach(&self) -> Vec<Touch> {
        self.reach()
    }
    /// There is a trace to fill under the `order` check.
    fn run(&self, trace: Option<&mut Trace>) -> Result<()>;

    /// Whether it is the program's own code, which then knows all that came before it.
    fn is_on_host(&self) -> bool {
        false
    }
}

#[derive(Clone, Default)]
pub(crate) enum Work {
    #[default]
    Nothing,
    Reset(Arc<Signal>),
    Task(Arc<dyn Task>),
}

/// What the API promises about a job and the others of its stream, beyond starting in order.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Rule {
    #[default]
    Unordered,
    /// Its signal also stands for all before it.
    Signal,
    /// It begins when all before it have ended, and those after it begin when it has.
    Barrier,
}

/// Where the timestamps of a job's signal begin.
#[derive(Clone, Copy, Default)]
pub(crate) enum Timing {
    #[default]
    Own,
    /// The same, and it is one of the jobs that the next `Whole` stands for.
    Part,
    /// With the first of those.
    Whole,
}

#[derive(Clone, Default)]
pub(crate) struct Job {
    pub waits: Vec<Arc<Signal>>,
    pub work: Work,
    pub signal: Option<Arc<Signal>>,
    pub rule: Rule,
    pub timing: Timing,
    /// Where the program appended it, if a check needs to know.
    pub origin: Option<Stack>,
    /// Which execution of a regular list it belongs to.
    pub execution: Option<u64>,
    /// The objects that must live until the host has waited for it, if a check needs to know.
    pub objects: Vec<Arc<Lifetime>>,
}

impl Job {
    /// Has the signal of the last job time them all.
    pub fn time_as_one(jobs: &mut [Self]) {
        if let Some((last, parts)) = jobs.split_last_mut() {
            parts.iter_mut().for_each(|job| job.timing = Timing::Part);
            last.timing = Timing::Whole;
        }
    }

    pub fn task(&self) -> Option<&Arc<dyn Task>> {
        if let Work::Task(task) = &self.work { Some(task) } else { None }
    }
}
