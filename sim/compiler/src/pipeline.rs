//! The phases, in their order.

use std::panic::{AssertUnwindSafe, catch_unwind};

use zesim_contract::{Artifact, Target, Variant, limits};
use zesim_control::{Check, Checks};

use crate::checks::Instrumenter;
use crate::decode::EntryPoint;
use crate::error::{BuildError, Result, ensure, error};
use crate::ir::{Flow, Function};
use crate::lanes;
use crate::link::Links;
use crate::lower::{Shared, graph};
use crate::optimise::{optimise, optimise_loops};
use crate::trace::Trace;
use crate::x86::{Backend, Surroundings};

/// By its index in the first of the linked modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Kernel(usize),
    /// A function that is called through a pointer.
    Function(usize),
}

/// A fault in the compiler must not end the process that loaded the driver.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(error!("the compiler failed")))
}

fn start(links: &dyn Links, root: Root) -> (usize, Option<&EntryPoint>) {
    match root {
        Root::Kernel(index) => {
            let kernel = &links.module(0).kernels[index];
            (kernel.function, Some(kernel))
        }
        Root::Function(index) => (index, None),
    }
}

/// The root and each function that is called rather than inlined, with its label.
fn lower_all(
    shared: &mut Shared<'_>,
    kernel: Option<&EntryPoint>,
) -> Result<Vec<(String, Function)>> {
    let mut functions = vec![(shared.nodes[0].label(), shared.lower(0, kernel)?)];
    while let Some(&node) = shared.called.get(functions.len() - 1) {
        functions.push((shared.nodes[node].label(), shared.lower(node, None)?));
    }
    Ok(functions)
}

pub fn compile(
    links: &dyn Links,
    root: Root,
    variant: Variant,
    trace: &mut Trace,
) -> Result<Artifact, BuildError> {
    guarded(|| {
        let (function, kernel) = start(links, root);
        let nodes = graph::reachable(links, function);
        let mut shared = Shared::new(links, &nodes, variant);
        let functions = trace.time("lower", || lower_all(&mut shared, kernel))?;
        ensure!(
            kernel.is_some() || shared.local.size() == 0,
            "a function that is called through a pointer cannot name a local variable"
        );
        let signature = functions[0].1.tables.signature.clone();
        let mut instrumenter = Instrumenter::new(variant);
        let mut backend = Backend::new(variant, functions.len(), shared.imports.len());
        for (label, function) in functions {
            let function = transform(function, &label, variant, &mut instrumenter, trace)?;
            trace.time("emit", || backend.add(function)).map_err(|error| error.within(&label))?;
        }
        let root_name =
            || kernel.map_or_else(|| nodes[0].name(), |it| zesim_spirv::demangle(&it.name).into());
        let name = |index: usize| {
            index.checked_sub(1).map_or_else(root_name, |it| nodes[shared.called[it]].name())
        };
        Ok(backend.finish(Surroundings {
            name: &name,
            statics: shared.statics(),
            is_kernel: kernel.is_some(),
            signature,
            imports: shared.imports,
            local: shared.local,
            survey: instrumenter.survey,
            may_recurse: graph::may_recurse(&nodes),
        }))
    })
}

fn transform(
    function: Function,
    label: &str,
    variant: Variant,
    instrumenter: &mut Instrumenter,
    trace: &mut Trace,
) -> Result<Function> {
    trace.show("lower", label, &function);
    ensure!(
        function.defines_before_use(),
        "{label}: a value is used on a path that does not define it"
    );
    let mut phase = |name, function, work: &mut dyn FnMut(Function) -> Function| {
        let function = trace.time(name, || work(function));
        trace.show(name, label, &function);
        debug_assert!(function.defines_before_use(), "after {name}:\n{function}");
        function
    };
    // These checks tell sites apart by their requests, of which a loop that is spelt out has many.
    let keeps_loops =
        [Check::Race, Check::Uninit, Check::Align].iter().any(|&it| variant.checks.has(it));
    let function =
        phase("optimise", function, &mut if keeps_loops { optimise } else { optimise_loops });
    ensure!(Flow::new(&function).is_reducible(), "{label}: the compiler failed to order its loops");
    check_cuts(&function, label)?;
    let function = phase("check", function, &mut |function| instrumenter.instrument(function));
    let function =
        phase("widen", function, &mut |function| optimise(lanes::widen(function, variant)));
    let mut unrolled = Vec::new();
    let function =
        phase("unroll", function, &mut |function| lanes::unroll(function, variant, &mut unrolled));
    if variant.target == Target::Simd {
        unrolled.iter().for_each(|(op, ty)| trace.count_unrolled(format!("{op:?} on {ty:?}")));
    }
    Ok(function)
}

fn check_cuts(function: &Function, label: &str) -> Result<()> {
    let insts = function.blocks.iter().flat_map(|block| &block.insts);
    let cuts = insts.filter(|&&it| function[it].op.cut_place().is_some()).count();
    ensure!(
        cuts == 0 || function.tables.is_kernel,
        "{label} has a barrier or group operation, and is recursive or called through a pointer"
    );
    ensure!(
        cuts <= limits::CUTS,
        "{label}: it has over {} barriers and group operations",
        limits::CUTS
    );
    Ok(())
}

/// The bytes that a kernel's variables take, without its arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemorySizes {
    pub local: u64,
    /// For each work-item. Variables that live in registers do not count.
    pub private: u64,
}

/// Lowers a kernel just to see which variables it uses. One that cannot be lowered has none.
pub fn memory_sizes(links: &dyn Links, kernel: usize, variant: Variant) -> MemorySizes {
    let (function, kernel) = start(links, Root::Kernel(kernel));
    let nodes = graph::reachable(links, function);
    let measured = guarded(|| {
        let mut shared = Shared::new(links, &nodes, Variant { checks: Checks::NONE, ..variant });
        let functions = lower_all(&mut shared, kernel)?;
        let private = functions.iter().map(|(_, function)| function.tables.variables.used()).sum();
        Ok(MemorySizes { local: shared.own_local_bytes(), private })
    });
    measured.unwrap_or_default()
}
