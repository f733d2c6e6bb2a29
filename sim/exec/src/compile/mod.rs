//! From the code of one work-item to machine code that runs work-groups.
//!
//! A kernel is cut at its barriers and group operations. Each region between two cuts becomes a
//! function that loops over work-items, and only the values that live across a cut are stored.

mod cuts;
mod divergence;
mod flow;
mod liveness;
mod machine;
mod output;
mod plan;
mod scalar;
mod simd;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Instant;

use cranelift_codegen::ir::{
    DataFlowGraph, Inst, InstructionData, MemFlagsData, Opcode, Signature, Value,
};
use spirv::StorageClass;

pub(crate) use self::machine::isa;
use self::machine::{Assembler, Code};
use self::plan::Plan;
use self::scalar::Entry;
use self::simd::DETOUR_ROWS;
pub(crate) use self::simd::{Candidate, LANES};
use crate::error::{Result, ensure, error};
use crate::image::debug::Place;
use crate::lower::ir::{Body, Cut, Pseudo};
use crate::lower::{Shared, graph};
use crate::ops::FloatMode;
use crate::program::Loaded;
use crate::run::{Action, Layout, Site};

/// Any access of a kernel: checks come first, so none traps.
pub(crate) const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();
/// A load of what cannot change while the function runs, which may be moved or merged.
pub(crate) const CONSTANT: MemFlagsData = UNALIGNED.with_readonly().with_can_move();

fn is_constant_load(dfg: &DataFlowGraph, inst: Inst) -> bool {
    dfg.insts[inst].memflags_data(dfg).is_some_and(MemFlagsData::readonly)
}

pub(crate) fn constant_of(dfg: &DataFlowGraph, value: Value) -> Option<u64> {
    match dfg.insts[dfg.value_def(value).inst()?] {
        InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits() as u64),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Kernel(usize),
    /// A function that is called through a pointer.
    Function(usize),
}

/// The options that code is compiled for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(crate) checks: bool,
    pub(crate) sub_group_size: u32,
    pub(crate) float_mode: FloatMode,
}

/// What machine code points to.
#[derive(Default)]
struct Referents {
    sites: Vec<Arc<Site>>,
    places: Vec<Arc<Place>>,
    frames: Vec<Arc<Layout>>,
}

impl Referents {
    fn add(&mut self, body: &Body) {
        self.sites.extend(body.pseudos.iter().filter_map(|pseudo| match pseudo {
            Pseudo::Check(site) | Pseudo::Service(site) | Pseudo::Call(site) => Some(site.clone()),
            _ => None,
        }));
        self.places.extend(body.places.iter().cloned());
        self.frames.push(body.frame.clone());
    }
}

/// A kernel or function, compiled with everything that it calls by name.
pub(crate) struct Unit {
    pub(crate) variant: Variant,
    /// For a kernel, the code that takes work-items on from each state. A function has just one.
    pub(crate) entries: Vec<usize>,
    pub(crate) signature: Signature,
    /// What the work-items in state `n + 1` wait for.
    pub(crate) cuts: Vec<Cut>,
    /// Whether the code counts on the whole group reaching each cut together.
    pub(crate) in_step: bool,
    pub(crate) rows: usize,
    pub(crate) simd: Option<Candidate>,
    pub(crate) frame: Arc<Layout>,
    pub(crate) local: Layout,
    /// The programs that must outlive a launch.
    pub(crate) owners: Vec<Weak<Loaded>>,
    _code: Code,
    _table: Box<[AtomicUsize]>,
    _referents: Referents,
}

/// A fault in the code generator must not end the process that loaded the driver.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(error!("the compiler failed")))
}

pub(crate) fn unit(program: &Arc<Loaded>, root: Root, variant: Variant) -> Result<Unit> {
    guarded(|| compile(program, root, variant))
}

fn compile(program: &Arc<Loaded>, root: Root, variant: Variant) -> Result<Unit> {
    let start = Instant::now();
    let (function, kernel) = match root {
        Root::Kernel(index) => {
            (program.image.kernels[index].function, Some(&program.image.kernels[index]))
        }
        Root::Function(index) => (index, None),
    };
    let nodes = graph::reachable(program, function);
    let table: Box<[AtomicUsize]> = nodes.iter().map(|_| AtomicUsize::new(0)).collect();
    let mut shared = Shared::new(&nodes, variant, table.as_ptr() as u64);
    let plan_of = |shared: &mut Shared<'_>, node: usize, kernel| {
        let label = || nodes[node].program.image.function_label(nodes[node].function().id);
        Plan::new(shared.lower(node, kernel)?).map_err(|error| error.within(label()))
    };
    let overflow = Arc::new(Site { action: Action::Overflow, place: None });
    let mut referents = Referents { sites: vec![overflow.clone()], ..Referents::default() };
    let mut assembler = Assembler::new();

    let plan = plan_of(&mut shared, 0, kernel)?;
    referents.add(&plan.body);
    let entries = (0..=plan.stops.len()).map(|state| match kernel {
        Some(_) => assembler.add(scalar::region(&plan, &Entry::of_state(&plan, state))?),
        None => assembler.add(scalar::subroutine(&plan, &overflow)?),
    });
    let entries: Vec<usize> = entries.collect::<Result<_>>()?;
    let mut subroutines = Vec::new();
    while let Some(&node) = shared.called.get(subroutines.len()) {
        let callee = plan_of(&mut shared, node, None)?;
        referents.add(&callee.body);
        subroutines.push((node, assembler.add(scalar::subroutine(&callee, &overflow)?)?));
    }
    ensure!(
        kernel.is_some() || shared.local.size() == 0,
        "a function that is called through a pointer cannot name a local variable"
    );

    let code = assembler.finish()?;
    for (node, offset) in subroutines {
        table[node].store(code.address(offset), Ordering::Relaxed);
    }
    Ok(Unit {
        variant,
        entries: entries.into_iter().map(|offset| code.address(offset)).collect(),
        signature: plan.body.function.signature.clone(),
        cuts: plan.cuts(),
        in_step: plan.in_step,
        rows: plan.rows + DETOUR_ROWS,
        frame: plan.body.frame.clone(),
        local: shared.local,
        owners: shared.owners,
        simd: kernel.and_then(|_| Candidate::new(plan, start.elapsed())),
        _code: code,
        _table: table,
        _referents: referents,
    })
}

/// Lowers a kernel just to see which local variables it uses. One that cannot be lowered has none.
pub(crate) fn local_memory_size(program: &Arc<Loaded>, kernel: usize) -> u64 {
    let kernel = &program.image.kernels[kernel];
    let nodes = graph::reachable(program, kernel.function);
    let has_local = |node: &graph::Node| {
        node.program.image.variables.iter().any(|it| it.class == StorageClass::Workgroup)
    };
    if !nodes.iter().any(has_local) {
        return 0;
    }
    let measured = guarded(|| {
        let variant = Variant { checks: false, sub_group_size: 1, float_mode: kernel.float_mode };
        let mut shared = Shared::new(&nodes, variant, 0);
        shared.lower(0, Some(kernel))?;
        let mut lowered = 0;
        while let Some(&node) = shared.called.get(lowered) {
            shared.lower(node, None)?;
            lowered += 1;
        }
        Ok(shared.local.used())
    });
    measured.unwrap_or(0)
}
