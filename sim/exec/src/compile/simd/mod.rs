//! A second version of a busy kernel, which runs adjacent work-items in SIMD lanes.
//!
//! There are no masks. Where the work-items would take different paths, they leave the lanes by a
//! detour: scalar code, compiled when first needed, that takes each to its next stop.

mod emit;
mod lanes;
mod shape;
mod tally;
mod widen;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cranelift_codegen::ir::{Inst, Opcode};

use self::shape::Shapes;
use super::guarded;
use super::machine::{Assembler, Code};
use super::plan::Plan;
use super::scalar::{self, Entry};
use crate::error::Result;
use crate::lower::ir::Pseudo;
use crate::run::Site;

pub(crate) const LANES: usize = 8;
/// The rows, after the kernel's own, in which a detour finds its values.
pub(super) const DETOUR_ROWS: usize = 128;
const MOST_INSTRUCTIONS: usize = 4000;
/// About how many times longer than its scalar code a kernel takes to compile for lanes.
const COST: u32 = 3;

struct Detour {
    entry: Entry,
    code: OnceLock<Result<Code>>,
    _site: Arc<Site>,
}

pub(crate) struct Widened {
    /// The code for each state.
    pub(crate) entries: Vec<usize>,
    /// Whether the code leaves sums in the context's tallies.
    pub(crate) has_tallies: bool,
    detours: Vec<Detour>,
    _code: Code,
}

/// A kernel that could run in lanes.
pub(crate) struct Candidate {
    plan: Plan,
    /// How long compiling it will take.
    cost: Duration,
    /// The nanoseconds that its scalar code has run for.
    spent: AtomicU64,
    started: AtomicBool,
    widened: OnceLock<Result<Widened>>,
}

/// Work-items in lanes cannot wait for each other, and have no memory of their own.
fn can_run_in_lanes(plan: &Plan, inst: Inst) -> bool {
    let dfg = &plan.body.function.dfg;
    match (plan.body.pseudo(inst), dfg.insts[inst].opcode()) {
        (Some(Pseudo::Private(_) | Pseudo::Call(_)), _) => false,
        (_, Opcode::StackAddr | Opcode::AtomicLoad | Opcode::AtomicCas) => false,
        (_, Opcode::AtomicRmw) => !plan.flow.needs(dfg.first_result(inst)),
        _ => true,
    }
}

impl Candidate {
    pub(super) fn new(plan: Plan, compile_time: Duration) -> Option<Self> {
        let function = &plan.body.function;
        let mut insts =
            plan.flow.blocks.iter().flat_map(|&block| function.layout.block_insts(block));
        let suits = !plan.body.updates_in_steps
            && function.dfg.num_insts() <= MOST_INSTRUCTIONS
            && insts.all(|inst| can_run_in_lanes(&plan, inst));
        drop(insts);
        suits.then(|| Self {
            plan,
            cost: COST * compile_time,
            spent: AtomicU64::new(0),
            started: AtomicBool::new(false),
            widened: OnceLock::new(),
        })
    }

    pub(crate) fn ready(&self) -> Option<&Widened> {
        self.widened.get()?.as_ref().ok()
    }

    /// Notes time that the scalar code took.
    pub(crate) fn charge(&self, time: Duration) {
        self.spent.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
    }

    pub(crate) fn spent(&self) -> Duration {
        Duration::from_nanos(self.spent.load(Ordering::Relaxed))
    }

    /// Tells one caller, who is then to compile, that this much scalar work makes it worthwhile.
    pub(crate) fn is_due(&self, work: Duration) -> bool {
        work > self.cost && !self.started.swap(true, Ordering::Relaxed)
    }

    /// The scalar code goes on serving a kernel for which this fails.
    pub(crate) fn compile(&self) -> Result<()> {
        self.widened
            .get_or_init(|| guarded(|| self.widen()))
            .as_ref()
            .map(drop)
            .map_err(Clone::clone)
    }

    fn widen(&self) -> Result<Widened> {
        let shapes = Shapes::new(&self.plan);
        let deferred = tally::deferrable(&self.plan);
        let mut assembler = Assembler::new();
        let mut detours = Vec::new();
        let region = |state| {
            assembler.add(emit::region(&self.plan, &shapes, &deferred, state, &mut detours)?)
        };
        let offsets: Vec<usize> = (0..=self.plan.stops.len()).map(region).collect::<Result<_>>()?;
        let code = assembler.finish()?;
        Ok(Widened {
            entries: offsets.into_iter().map(|offset| code.address(offset)).collect(),
            has_tallies: !deferred.is_empty(),
            detours,
            _code: code,
        })
    }

    /// The code of one of the detours of the widened kernel.
    pub(crate) fn detour(&self, widened: &Widened, index: usize) -> Result<usize> {
        let Detour { entry, code, .. } = &widened.detours[index];
        let compile = || {
            let mut assembler = Assembler::new();
            assembler.add(scalar::region(&self.plan, entry)?)?;
            assembler.finish()
        };
        code.get_or_init(|| guarded(compile))
            .as_ref()
            .map(|code| code.address(0))
            .map_err(Clone::clone)
    }
}
