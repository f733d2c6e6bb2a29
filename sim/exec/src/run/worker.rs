//! One thread's share of a launch.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::checks::Memory;
use super::context::{Arena, Context, PAGE};
use super::{FRAME_ALIGNMENT, Failure, Job, Outcome, pool};
use crate::compile::{Candidate, LANES, Unit};
use crate::error::{Fault, FaultKind};

use crate::launch::{Argument, Code};
use crate::limits;
use crate::program::Loaded;

pub(super) struct Worker<'a> {
    pub(super) job: &'a Job<'a>,
    arena: &'a Arena,
    pub(super) items: usize,
    /// The entries of the range cache that this launch has filled.
    pub(super) filled: RefCell<Vec<usize>>,
    /// The allocations that were used last, which saves asking the shared table.
    pub(super) recent: RefCell<Vec<Memory>>,
    /// The functions that have been called through pointers.
    pub(super) callees: RefCell<FxHashMap<u64, Arc<Unit>>>,
    /// The programs whose variables have been reached through pointers.
    pub(super) programs: RefCell<Vec<Arc<Loaded>>>,
    pub(super) scratch: RefCell<Vec<u64>>,
    /// The code for each state, scalar or in lanes, which may change between groups.
    pub(super) entries: Cell<&'a [usize]>,
    /// The detours taken in this batch.
    detours: Cell<u64>,
    /// The name of the function whose `assert` is failing.
    pub(super) asserter: Cell<u64>,
    pub(super) fault: RefCell<Option<Box<Fault>>>,
}

pub(super) fn work(job: &Job<'_>, first: Range<u64>) -> Result<(), Failure> {
    job.launch.allocations.enter();
    let items = job.launch.range.group_size.iter().product::<u32>() as usize;
    let (arena, starts) = allocate(job, items).map_err(|cause| {
        let fault = Fault::new(FaultKind::StackOverflow, "out of private memory".into());
        Failure { rank: first.start, fault: fault.with("cause", cause) }
    })?;
    let (filled, recent, callees, programs, scratch, detours, fault) = Default::default();
    let entries = Cell::new(&job.unit.entries[..]);
    let worker = Worker {
        job,
        arena: &arena,
        items,
        filled,
        recent,
        callees,
        programs,
        scratch,
        entries,
        detours,
        asserter: Cell::new(0),
        fault,
    };
    worker.prepare(starts);
    let outcome = job.signal.listen(arena.stop_flag(), || worker.run_batches(first));
    worker.finish();
    drop(worker);
    arena.keep();
    outcome
}

/// An arena, and where in it the arguments, local memory, the private frames and the stack start.
fn allocate(job: &Job<'_>, items: usize) -> Result<(Arena, [u64; 4]), String> {
    // Without barriers the work-items run one after the other, and can share a frame.
    let frames = job.unit.frame.size() * if job.unit.cuts.is_empty() { 1 } else { items as u64 };
    if frames > limits::GROUP_PRIVATE_BYTES {
        return Err(format!("the work-group's variables take {frames} bytes"));
    }
    let rows = Context::row_offset(job.unit.rows) as u64;
    let sizes = [job.entry.argument_bytes, job.local.size(), frames, limits::PRIVATE_BYTES];
    let total = rows + sizes.iter().map(|size| size + 2 * PAGE).sum::<u64>();
    let arena = Arena::take(total as usize).map_err(|cause| cause.to_string())?;
    let mut end = arena.context() as u64 + rows;
    let starts = sizes.map(|size| {
        let start = end.next_multiple_of(PAGE);
        end = start + size + FRAME_ALIGNMENT;
        start
    });
    Ok((arena, starts))
}

fn apply_tallies(context: &mut Context) {
    for [tag, sum] in context.tallies.iter_mut().filter(|[tag, _]| *tag != 0).map(std::mem::take) {
        // SAFETY: the kernel added to this aligned address, after any check that it was to have.
        unsafe {
            match (tag >> 1, tag & 1) {
                (address, 0) => {
                    _ = AtomicU32::from_ptr(address as _).fetch_add(sum as u32, Ordering::SeqCst)
                }
                (address, _) => {
                    _ = AtomicU64::from_ptr(address as _).fetch_add(sum, Ordering::SeqCst)
                }
            }
        }
    }
}

impl Worker<'_> {
    /// `work` must not run compiled code, nor come here again.
    #[inline]
    pub(super) fn with_context<T>(&self, work: impl FnOnce(&mut Context) -> T) -> T {
        // SAFETY: the arena is this thread's alone, any bytes are a valid context, and compiled code
        // that may be waiting for us holds no reference.
        work(unsafe { &mut *self.arena.context() })
    }

    /// The group's cells in a row of waiting values.
    pub(super) fn row(&self, row: usize) -> &[Cell<u64>] {
        assert!(row < self.job.unit.rows);
        // SAFETY: the arena has that many aligned rows after the context, and is this thread's alone.
        unsafe {
            let start = self.arena.context().byte_offset(Context::row_offset(row) as isize);
            std::slice::from_raw_parts(start.cast(), self.items)
        }
    }

    /// Calls the code of a region for some work-items.
    #[inline]
    pub(super) fn enter(&self, code: usize, items: Range<usize>) {
        // SAFETY: regions are compiled with this signature, and live as long as the job's unit. What
        // the kernel itself may do is the promise of whoever launched it.
        unsafe {
            let region = std::mem::transmute::<
                usize,
                unsafe extern "C" fn(*mut Context, usize, usize),
            >(code);
            region(self.arena.context(), items.start, items.end);
        }
    }

    #[inline]
    pub(super) fn is_stopped(&self) -> bool {
        self.arena.stop_flag().load(Ordering::Relaxed) != 0
    }

    fn prepare(&self, [arguments, local, private, stack]: [u64; 4]) {
        let range = self.job.launch.range;
        self.with_context(|context| {
            context.worker = std::ptr::from_ref(self).cast();
            context.set_group_size(range.group_size.map(u64::from));
            context.group_count = range.group_count.map(u64::from);
            context.global_size =
                [0, 1, 2].map(|at| context.group_size[at] * context.group_count[at]);
            context.offset = range.offset;
            let last_used = (0..3).rfind(|&at| context.global_size[at] > 1 || range.offset[at] > 0);
            context.dimensions = last_used.unwrap_or(0) as u64 + 1;
            (context.arguments, context.local, context.private) = (arguments, local, private);
            (context.stack, context.stack_top, context.stack_end) =
                (stack, stack, stack + limits::PRIVATE_BYTES);
            context.call_limit = (pool::stack_pointer() - limits::CALL_STACK_BYTES) as u64;
            context.shared = context.shared_cells.each_mut().map(|cells| cells.as_mut_ptr() as u64);
            (context.item, context.place) = (0, 0);
        });
        let mut buffers = self.job.buffers.iter().map(|offset| (local + offset).to_le_bytes());
        for (argument, offset) in self.job.launch.arguments.iter().zip(&self.job.entry.offsets) {
            let bytes = match argument {
                Argument::Bytes(bytes) => &bytes[..],
                Argument::Local(_) => &buffers.next().unwrap_or_default(),
            };
            // SAFETY: each argument has its parameter's size, and the arena has room for them all.
            unsafe { ((arguments + offset) as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
        }
    }

    /// Stops this worker.
    pub(super) fn fail(&self, fault: Box<Fault>) {
        self.fault.borrow_mut().get_or_insert(fault);
        self.arena.stop_flag().store(1, Ordering::Relaxed);
    }

    /// Leaves the arena as the next launch expects it.
    fn finish(&self) {
        let widened = self.job.unit.simd.as_ref().and_then(Candidate::ready);
        if widened.is_some_and(|widened| widened.has_tallies) {
            self.with_context(apply_tallies);
        }
        for &entry in self.filled.borrow().iter() {
            self.with_context(|context| context.ranges[entry] = [0; 2]);
        }
    }

    fn run_batches(&self, first: Range<u64>) -> Result<(), Failure> {
        let (unit, range) = (&self.job.unit, self.job.launch.range);
        let code = self.job.launch.options.code;
        let is_aligned =
            (u64::from(range.group_size[0]) | range.offset[0]).is_multiple_of(LANES as u64);
        let mut simd = unit.simd.as_ref().filter(|_| is_aligned && code != Some(Code::Scalar));
        for batch in std::iter::once(first).chain(std::iter::from_fn(|| self.job.claim())) {
            let widened = simd.and_then(Candidate::ready);
            self.entries.set(widened.map_or(&unit.entries, |widened| &widened.entries));
            let (start, bundles) =
                (Instant::now(), (batch.end - batch.start) * (self.items / LANES) as u64);
            if !self.run_batch(batch.clone()) {
                return Err(match self.fault.take() {
                    Some(fault) => Failure { rank: batch.start, fault },
                    None => Failure { rank: u64::MAX, fault: self.timeout() },
                });
            }
            match simd {
                Some(candidate) if widened.is_none() => self.consider(candidate, start.elapsed()),
                // Work-items that mostly part are better off without lanes.
                _ if code.is_none() && self.detours.take() * 4 > bundles * 3 => simd = None,
                _ => {}
            }
        }
        Ok(())
    }

    /// Compiles for SIMD lanes at once if this very launch will gain, going by one batch's time.
    fn consider(&self, candidate: &Candidate, batch_time: Duration) {
        candidate.charge(batch_time);
        if candidate.is_due(batch_time.saturating_mul(self.job.batches_left())) {
            _ = candidate.compile();
        }
    }

    /// Returns false if the launch has been stopped.
    fn run_batch(&self, groups: Range<u64>) -> bool {
        let [columns, rows, _] = self.job.launch.range.group_count.map(u64::from);
        let mut id =
            [groups.start % columns, groups.start / columns % rows, groups.start / columns / rows];
        groups.into_iter().all(|_| {
            self.with_context(|context| {
                context.group_id = id;
                let first =
                    |at: usize| (id[at] * context.group_size[at]).wrapping_add(context.offset[at]);
                context.first_id = [first(0), first(1), first(2)];
            });
            self.run_group();
            id = match id {
                [x, y, z] if x + 1 < columns => [x + 1, y, z],
                [_, y, z] if y + 1 < rows => [0, y + 1, z],
                [_, _, z] => [0, 0, z + 1],
            };
            !self.is_stopped()
        })
    }

    pub(super) fn detour(&self, index: usize, first: usize) -> Outcome {
        self.detours.set(self.detours.get() + 1);
        if let Some(candidate) = &self.job.unit.simd
            && let Some(widened) = candidate.ready()
        {
            self.enter(
                candidate.detour(widened, index).map_err(Fault::of_build)?,
                first..first + LANES,
            );
        }
        Ok(())
    }
}
