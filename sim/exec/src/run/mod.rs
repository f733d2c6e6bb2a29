//! Running a launch: its work-groups are handed, in increasing order, to every free core.

mod checks;
mod collective;
mod context;
mod float_mode;
mod per_process;
mod pool;
mod report;
mod schedule;
mod service;
mod site;
mod stop;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub(crate) use self::collective::{Collective, Combine, Span};
pub(crate) use self::context::{Context, DONE, SHARED_VALUES, STOP_OFFSET, State, TALLIES};
pub(crate) use self::service::service;
pub(crate) use self::site::{
    Action, Checked, FRAME_ALIGNMENT, Layout, Object, Provenance, Site, Space,
};
use self::stop::{Signal, Timer};
use crate::compile::{Candidate, Unit};
use crate::error::{Fault, FaultKind};
use crate::image::{EntryPoint, Parameter};
use crate::launch::{Argument, Code, Launch};
use crate::limits;
use crate::program::{Kernel, Loaded};

type Outcome<T = ()> = Result<T, Box<Fault>>;

/// A worker takes groups of up to this many work-items at a time.
const BATCH_ITEMS: u64 = 16384;
/// Each worker should come back this often, so that all end at about the same time.
const BATCHES_PER_THREAD: u64 = 16;

/// After a fault the other workers get this long to end their batches, which may hold an earlier
/// fault, or may wait for the faulty work-item for ever.
const GRACE: Duration = Duration::from_millis(200);

struct Job<'a> {
    launch: &'a Launch<'a>,
    entry: &'a EntryPoint,
    unit: Arc<Unit>,
    /// The kernel's local variables, then its local buffers, whose offsets follow.
    local: Layout,
    buffers: Vec<u64>,
    groups: u64,
    batch: u64,
    next_group: AtomicU64,
    signal: Arc<Signal>,
    failure: Mutex<Option<(Failure, Timer)>>,
}

struct Failure {
    /// The lowest is reported: the first group of the batch, or the highest for a mere stop.
    rank: u64,
    fault: Box<Fault>,
}

fn invalid(summary: String) -> Box<Fault> {
    Fault::new(FaultKind::InvalidLaunch, summary)
}

/// # Safety
///
/// As for [`Kernel::launch`].
pub(crate) unsafe fn launch(kernel: &Kernel, launch: &Launch<'_>) -> Outcome {
    let finished = pool::with_stack(|| {
        let unit =
            float_mode::with_defaults(|| kernel.unit(&launch.options)).map_err(Fault::of_build)?;
        if launch.options.code == Some(Code::Simd) {
            float_mode::with_defaults(|| kernel.widen(&launch.options)).map_err(Fault::of_build)?;
        }
        let _owners = owners(&unit)?;
        Job::new(launch, kernel.entry(), unit)?.run()
    });
    finished.map_err(|cause| invalid(format!("no thread to run on: {cause}")))?
}

/// Keeps the programs that a unit's code points into alive.
fn owners(unit: &Unit) -> Outcome<Vec<Arc<Loaded>>> {
    let owners: Option<_> = unit.owners.iter().map(|owner| owner.upgrade()).collect();
    owners.ok_or_else(|| Fault::new(FaultKind::Build, "a linked module has been destroyed".into()))
}

impl<'a> Job<'a> {
    fn new(launch: &'a Launch<'a>, entry: &'a EntryPoint, unit: Arc<Unit>) -> Outcome<Self> {
        let product =
            |sizes: [u32; 3]| sizes.iter().map(|&size| u128::from(size)).product::<u128>();
        let (items, groups) = (product(launch.range.group_size), product(launch.range.group_count));
        if !(1..=limits::GROUP_ITEMS as u128).contains(&items) {
            return Err(invalid(format!(
                "a work-group of {items} work-items, not 1 to {}",
                limits::GROUP_ITEMS
            )));
        }
        if groups * items > i64::MAX as u128 {
            return Err(invalid(format!("too many work-items: {}", groups * items)));
        }
        let (items, groups) = (items as u64, groups as u64);
        let mut job = Self {
            launch,
            entry,
            local: unit.local.clone(),
            unit,
            buffers: Vec::new(),
            groups,
            batch: (groups / (pool::threads() as u64 * BATCHES_PER_THREAD))
                .clamp(1, BATCH_ITEMS / items),
            next_group: AtomicU64::new(0),
            signal: Arc::default(),
            failure: Mutex::new(None),
        };
        job.check_arguments()?;
        Ok(job)
    }

    fn check_arguments(&mut self) -> Outcome {
        let (parameters, arguments) = (&self.entry.parameters, self.launch.arguments);
        if parameters.len() != arguments.len() {
            return Err(invalid(format!(
                "{} arguments for {} parameters",
                arguments.len(),
                parameters.len()
            )));
        }
        for (index, pair) in parameters.iter().zip(arguments).enumerate() {
            match pair {
                (Parameter::Local, &Argument::Local(size)) => {
                    let buffer = Object { space: Space::Local, size: size as u64, name: None };
                    self.buffers.push(self.local.place(Arc::new(buffer), FRAME_ALIGNMENT));
                }
                (Parameter::Pointer | Parameter::Value(_), Argument::Bytes(bytes))
                    if bytes.len() == pair.0.size() => {}
                _ => return Err(invalid(format!("argument {index} has the wrong size or kind"))),
            }
        }
        if self.local.size() > limits::LOCAL_BYTES {
            return Err(invalid(format!("over {} bytes of local memory", limits::LOCAL_BYTES)));
        }
        Ok(())
    }

    fn run(self) -> Outcome {
        let deadline =
            self.launch.options.timeout.and_then(|limit| Instant::now().checked_add(limit));
        let _timer = deadline.map(|deadline| Timer::start(&self.signal, deadline));
        let threads = self.groups.min(pool::threads() as u64) as usize;
        pool::share(threads.saturating_sub(1), &|| {
            let Some(first) = self.claim() else { return };
            if let Err(failure) = float_mode::with_defaults(|| worker::work(&self, first)) {
                self.fail(failure);
            }
        });
        self.widen_for_later();
        self.failure.into_inner().map_or(Ok(()), |(failure, _)| Err(failure.fault))
    }

    /// A kernel whose short launches add up is compiled for SIMD lanes while nobody waits for that.
    fn widen_for_later(&self) {
        if self.unit.simd.as_ref().is_some_and(|candidate| candidate.is_due(candidate.spent())) {
            let unit = self.unit.clone();
            let compile =
                move || float_mode::with_defaults(|| unit.simd.as_ref().map(Candidate::compile));
            _ = thread::Builder::new().name("zesim-compiler".into()).spawn(compile);
        }
    }

    fn batches_left(&self) -> u32 {
        let groups = self.groups.saturating_sub(self.next_group.load(Ordering::Relaxed));
        (groups / self.batch).try_into().unwrap_or(u32::MAX)
    }

    fn claim(&self) -> Option<std::ops::Range<u64>> {
        let first = self.next_group.fetch_add(self.batch, Ordering::Relaxed);
        (first < self.groups).then(|| first..self.groups.min(first + self.batch))
    }

    /// Starts no more groups, and keeps the earliest fault, so that the report is the same each time.
    fn fail(&self, failure: Failure) {
        self.next_group.fetch_max(self.groups, Ordering::Relaxed);
        match &mut *self.failure.lock() {
            Some((earlier, _)) if earlier.rank <= failure.rank => {}
            Some((later, _)) => *later = failure,
            none => *none = Some((failure, Timer::start(&self.signal, Instant::now() + GRACE))),
        }
    }
}
