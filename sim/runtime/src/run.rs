//! Running a launch: its work-groups are handed, in increasing order, to every free core.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use zesim_contract::context::{ARGUMENTS, LOCAL, PAGE};
use zesim_contract::{Bundle, Context, limits};
use zesim_control::finding::Access;
use zesim_control::{Check, Finding};

use crate::arena::{Arena, Arenas};
use crate::float_mode;
use crate::job::{Job, coordinates};
use crate::launch::{Argument, Outcome};
use crate::ledger::{Effect, Entry};
use crate::pool::{self, Pool};
use crate::race::{Detector, Races};
use crate::service::{internal, service};
use crate::stop::{Signal, Watchdog};
use crate::unset::Shadow;
use crate::worker::Worker;

/// After a fault the other workers get this long to end their batches, which may hold an earlier
/// fault, or may wait for the faulty work-item for ever.
const GRACE: Duration = Duration::from_millis(200);

/// # Safety
///
/// As for [`crate::Engine::launch`].
pub(crate) unsafe fn launch(
    job: Job<'_>,
    pool: &'static Pool,
    watchdog: &'static Watchdog,
    arenas: &Arenas,
) -> Outcome {
    let signal = Arc::<Signal>::default();
    let deadline = job.launch.timeout.and_then(|limit| Instant::now().checked_add(limit));
    let (_timer, grace) =
        (deadline.map(|deadline| watchdog.raise_at(&signal, deadline)), OnceLock::new());
    let take_part = || {
        let Some(first) = job.claim() else { return };
        let fatal =
            |finding| vec![job.ledger.judge(job.launch, finding, Effect::Fatal, first.start)];
        // SAFETY: the caller's promise.
        let work =
            || float_mode::with_defaults(|| unsafe { work(&job, first.clone(), &signal, arenas) });
        let entries = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(entries)) => entries,
            Ok(Err(cause)) => fatal(
                Finding::error(Check::Stack, "out of private memory").with_note("cause", cause),
            ),
            Err(_) => fatal(internal("a worker failed")),
        };
        if entries.iter().any(|entry| entry.stops) {
            job.start_no_more_groups();
            grace.get_or_init(|| watchdog.raise_at(&signal, Instant::now() + GRACE));
        }
        job.ledger.add(entries);
    };
    if job.meeting.is_none() {
        pool.share(job.threads.saturating_sub(1), &take_part);
    } else {
        pool::all_at_once(job.threads, &take_part, |cause| {
            let finding = Finding::error(Check::Launch, format!("no thread to run on: {cause}"));
            job.ledger.add([job.ledger.judge(job.launch, finding, Effect::Fatal, 0)]);
            signal.raise();
        });
    }
    let footprints = job.touched.into_inner().footprints(job.launch.allocations);
    Outcome { footprints, ..job.ledger.outcome(job.launch.keep_going, job.unset) }
}

/// Offsets from the context.
struct Regions {
    frames: u64,
    /// Without cuts the bundles run one after the other, and can share a frame.
    frame_stride: u64,
    stack: u64,
    end: u64,
}

fn regions(job: &Job<'_>) -> Result<Regions, String> {
    let artifact = &job.code.artifact;
    let frame = artifact.frames[0].bytes;
    let frame_stride = if artifact.cuts.is_empty() { 0 } else { frame };
    let all_frames = frame + frame_stride * (job.bundles() as u64 - 1);
    if frame_stride != 0 && all_frames > limits::GROUP_PRIVATE_BYTES {
        return Err(format!("the work-group's variables take {all_frames} bytes"));
    }
    let most = (limits::PRIVATE_BYTES + PAGE) * u64::from(artifact.variant.lanes());
    // A row that starts in one region may reach a little way past it.
    let frames = (LOCAL as u64 + job.local.size() + PAGE).next_multiple_of(PAGE);
    let stack = frames + all_frames;
    Ok(Regions {
        frames,
        frame_stride,
        stack,
        end: stack + artifact.stack_bytes.unwrap_or(most).min(most),
    })
}

/// # Safety
///
/// As for [`crate::Engine::launch`].
unsafe fn work(
    job: &Job<'_>,
    first: Range<u64>,
    signal: &Signal,
    arenas: &Arenas,
) -> Result<Vec<Entry>, String> {
    let regions = regions(job)?;
    let arena = arenas.take((regions.end + PAGE) as usize).map_err(|cause| cause.to_string())?;
    job.launch.allocations.enter();
    let (local, end) = (arena.at(LOCAL), arena.at(0) + regions.end);
    if !job.local.objects().is_empty() {
        // Shipped kernels read cells that they never write, and what is there must not depend on
        // which kernel this thread ran last.
        // SAFETY: local memory lies in this thread's arena, up to the frames.
        unsafe { (local as *mut u8).write_bytes(0, regions.frames as usize - LOCAL as usize) };
    }
    let own_shadow = job.checks(Check::Uninit).then(|| Shadow::new(local, end - local)).transpose();
    let has_atomics = job.code.artifact.survey.has_atomics;
    let detector = job
        .checks(Check::Race)
        .then(|| Detector::new(job.items, job.sub_group_size(), has_atomics));
    let worker = Worker {
        job,
        arena: &arena,
        frames: arena.at(0) + regions.frames,
        stack: arena.at(0) + regions.stack,
        end,
        state: Default::default(),
        touched: Default::default(),
        races: Races { detector: detector.unwrap_or_default(), ..Races::default() }.into(),
        own_shadow: own_shadow.map_err(|cause| cause.to_string())?,
        shadows: Default::default(),
    };
    worker.name_variables(&job.code.artifact);
    worker.prepare_context(&regions);
    worker.prepare_bundles(&regions);
    copy_arguments(job, &arena);
    worker.fill_argument_ranges();
    signal.listen(arena.stop_flag(), || {
        let more = std::iter::from_fn(|| job.meeting.is_none().then(|| job.claim())?);
        let mut batches = std::iter::once(first).chain(more);
        // SAFETY: the caller's promise.
        if !batches.all(|batch| unsafe { worker.run_batch(batch) }) {
            worker
                .note_stop(|| Access { work_item: Some(worker.work_item(0)), ..Access::default() });
        } else if let Some(meeting) = &job.meeting {
            meeting.leave();
        }
    });
    worker.report_races();
    worker.hand_in_counts();
    job.touched.lock().merge(worker.touched.take());
    let state = worker.state.take();
    worker.with_context(|context| {
        state.filled.iter().for_each(|&cache| context.ranges[cache] = Default::default())
    });
    arenas.keep(arena);
    Ok(state.entries)
}

fn copy_arguments(job: &Job<'_>, arena: &Arena) {
    let mut buffers = job.buffers.iter().map(|offset| (arena.at(LOCAL) + offset).to_le_bytes());
    for (argument, offset) in job.launch.arguments.iter().zip(&job.launch.interface.offsets) {
        let bytes = match argument {
            Argument::Bytes(bytes) => &bytes[..],
            Argument::Local(_) => &buffers.next().unwrap_or_default(),
        };
        // SAFETY: each argument has its parameter's size, and the arena has room for them all.
        unsafe {
            ((arena.at(ARGUMENTS) + offset) as *mut u8).copy_from(bytes.as_ptr(), bytes.len())
        };
    }
}

impl Worker<'_> {
    fn prepare_context(&self, regions: &Regions) {
        let (range, start) = (self.job.launch.range, self.arena.at(0));
        self.with_context(|context| {
            context.service = service as *const () as usize;
            context.worker = std::ptr::from_ref(self) as usize;
            context.call_limit = pool::stack_pointer() - limits::CALL_STACK_BYTES;
            (context.is_irregular, context.spins) = (0, 0);
            context.group_size = range.group_size.map(u64::from);
            context.group_count = range.group_count.map(u64::from);
            context.global_size =
                [0, 1, 2].map(|at| context.group_size[at] * context.group_count[at]);
            context.offset = range.offset;
            let last_used = (0..3).rfind(|&at| context.global_size[at] > 1 || range.offset[at] > 0);
            context.dimensions = last_used.unwrap_or(0) as u64 + 1;
            (context.items, context.bundle_count) = (self.job.items, self.job.bundles() as u64);
            (context.frames, context.stack_top, context.stack_end) =
                (start + regions.frames, self.stack, start + regions.end);
        });
    }

    fn prepare_bundles(&self, regions: &Regions) {
        let (job, artifact) = (self.job, &self.job.code.artifact);
        let (size, group_size) = (job.sub_group_size(), job.launch.range.group_size);
        self.with_context(|context| {
            for (index, bundle) in (0..).zip(&mut context.bundles[..job.bundles()]) {
                let first_item = index * size;
                *bundle = Bundle {
                    resume: job.code.address(artifact.start),
                    frame: context.frames + index * regions.frame_stride,
                    present: u64::MAX >> (64 - size.min(job.items - first_item)),
                    index,
                    first_item,
                    local_id: coordinates(first_item, group_size),
                };
            }
            context.bundles[job.bundles()].resume = job.code.address(artifact.round_end);
            for item in (0..job.items).take_while(|_| !artifact.variant.has_linear_ids) {
                let local = coordinates(item, group_size);
                (0..3).for_each(|at| context.local_ids[at][item as usize] = local[at] as u32);
            }
        });
    }

    /// Returns false if the launch has been stopped.
    ///
    /// # Safety
    ///
    /// As for [`crate::Engine::launch`].
    unsafe fn run_batch(&self, mut groups: Range<u64>) -> bool {
        let (count, code) = (self.job.launch.range.group_count, self.job.code);
        let is_followed = self.follows_groups();
        while !groups.is_empty() {
            let id = coordinates(groups.start, count);
            let run = (groups.end - groups.start).min(u64::from(count[0]) - id[0]);
            let run = if is_followed { 1 } else { run };
            self.with_context(|context| {
                let first =
                    |at: usize| (id[at] * context.group_size[at]).wrapping_add(context.offset[at]);
                (context.group_id, context.first_id, context.groups_left) =
                    (id, [0, 1, 2].map(first), run);
            });
            if is_followed {
                self.begin_group();
            }
            // SAFETY: a kernel's entry has this signature, and the context is ready for it. What the
            // kernel itself may do is the promise of whoever launched it.
            unsafe {
                let entry = std::mem::transmute::<usize, unsafe extern "C" fn(*mut Context)>(
                    code.address(code.artifact.entry),
                );
                entry(self.arena.context());
            }
            if self.with_context(|context| context.groups_left) != 0 {
                return false;
            }
            if is_followed {
                self.end_group(groups.start);
                self.pause_if_due();
            }
            groups.start += run;
        }
        true
    }
}
