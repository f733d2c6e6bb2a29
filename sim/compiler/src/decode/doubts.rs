//! Finds the code that the compiler may refuse, although we support each of its instructions.
//!
//! Kernels are compiled when first launched, yet what we cannot run must fail when its module is
//! created. So the rare kernels that raise a doubt are compiled then, on trial.

use spirv::{GroupOperation, Op};

use super::types::bit_width;
use super::{Decoded, Function, Id, Instruction};
use crate::family::{Family, family, has_built_in, is_arithmetic_collective};
use crate::ops::{Import, Intrinsic, LOCAL_SURFACE};
use zesim_contract::limits;

/// Few instructions become more than this many of the compiler's own.
const EXPANSION: usize = 8;

/// What a function and all that it calls amount to.
#[derive(Clone, Copy, Default)]
struct Reach {
    is_doubtful: bool,
    awaits_link: bool,
    calls_pointer: bool,
    /// With every call inlined that leads to a barrier or group operation.
    cuts: usize,
    instructions: usize,
    depth: usize,
}

impl Reach {
    fn of(function: &Function) -> Self {
        let may_be_lacking = match function.built_in {
            Some(Import::Variable(built_in)) => !has_built_in(built_in),
            Some(Import::Instruction(op, _)) => !family(op).is_some_and(Family::is_callable),
            Some(Import::MatrixProduct { .. }) => true,
            _ => false,
        };
        Self {
            is_doubtful: function.is_doubtful || may_be_lacking,
            awaits_link: function.entry.is_none() && function.built_in.is_none(),
            calls_pointer: function.calls_pointer,
            cuts: function.group_operations,
            instructions: function.instructions,
            depth: 0,
        }
    }

    fn add(&mut self, callee: Self) {
        self.is_doubtful |= callee.is_doubtful;
        self.awaits_link |= callee.awaits_link;
        self.calls_pointer |= callee.calls_pointer;
        if callee.cuts > 0 {
            self.cuts = self.cuts.saturating_add(callee.cuts);
            self.instructions = self.instructions.saturating_add(callee.instructions);
            self.depth = self.depth.max(callee.depth + 1);
        }
    }

    fn needs_trial(self) -> bool {
        self.is_doubtful
            || self.cuts > limits::CUTS / 2
            || self.instructions > limits::INSTRUCTIONS / EXPANSION
            || self.depth >= limits::INLINE_DEPTH
    }
}

/// What to compile on trial, as indexes into the module.
#[derive(Default)]
pub struct Trials {
    pub kernels: Vec<usize>,
    /// Functions that a kernel may call through a pointer.
    pub functions: Vec<usize>,
}

impl Decoded {
    pub(super) fn raises_doubt(&self, instruction: Instruction<'_>) -> bool {
        let word = |index| instruction.words.get(index).copied().unwrap_or_default();
        let result = || self.types.get(word(0));
        let is_unusual = match instruction.op {
            Op::FunctionCall if self.is_doubtful_call(instruction) => true,
            Op::Load | Op::FunctionParameter | Op::FunctionCall | Op::CompositeInsert => result()
                .is_ok_and(|ty| {
                    ty.scalars > limits::VALUE_SCALARS
                        || ty.has_matrices && !self.types.is_matrix(word(0))
                }),
            op if family(op) == Some(Family::Matrix) => true,
            op if is_arithmetic_collective(op) => match GroupOperation::from_u32(word(3)) {
                Some(GroupOperation::ClusteredReduce) => {
                    !self.integer(word(5)).unwrap_or(0).is_power_of_two()
                }
                _ => word(3) > GroupOperation::ClusteredReduce as u32,
            },
            Op::AtomicFlagTestAndSet => false,
            op if family(op) == Some(Family::Atomic) => result().is_ok_and(|ty| {
                ty.scalar().is_none_or(|scalar| u64::from(bit_width(scalar)) != 8 * ty.size)
            }),
            _ => false,
        };
        is_unusual
            || self.types.has_bfloats()
            || self.lacking_built_ins.iter().any(|id| instruction.words.contains(id))
    }

    /// Of an ESIMD intrinsic that we support only with some arguments.
    fn is_doubtful_call(&self, call: Instruction<'_>) -> bool {
        let name = call.word(2).ok().and_then(|id| self.decorations.of(id).linkage.as_ref());
        let name =
            name.filter(|it| it.0.starts_with("llvm.genx.") || zesim_spirv::is_invoke_simd(&it.0));
        let Some(Import::Esimd(intrinsic)) = name.and_then(|it| crate::ops::import(&it.0)) else {
            return false;
        };
        let names_local_memory =
            || call.from(3).iter().any(|&id| self.integer(id) == Ok(LOCAL_SURFACE));
        intrinsic.takes_surface_index() && !names_local_memory()
            || matches!(
                intrinsic,
                Intrinsic::Raw(_)
                    | Intrinsic::Media(_)
                    | Intrinsic::Invoke
                    | Intrinsic::ReserveLocalMemory
                    | Intrinsic::Systolic
                    | Intrinsic::PackedSystolic { .. }
            )
    }

    /// Code that still has an import to be linked cannot be tried.
    pub fn trials(&self) -> Trials {
        let is_open = |id: Id| self.is_import(id) && !self.lacking_built_ins.contains(&id);
        if self.variables.iter().any(|it| it.built_in.is_none() && is_open(it.id)) {
            return Trials::default();
        }
        let reaches = self.reaches();
        let of_kernel = |index: usize| reaches[self.kernels[index].function];
        let kernels = (0..self.kernels.len())
            .filter(|&index| of_kernel(index).needs_trial() && !of_kernel(index).awaits_link);

        let calls_pointer = (0..self.kernels.len()).any(|index| of_kernel(index).calls_pointer);
        let has_local = self.has_local_variables();
        let pointees = self.pointed_to.iter().filter_map(|&id| self.function_index(id).ok());
        let functions = pointees.filter(|&index| {
            let reach = reaches[index];
            calls_pointer
                && (has_local || reach.cuts > 0 || reach.needs_trial())
                && !reach.awaits_link
                && self.kernels.iter().all(|kernel| kernel.function != index)
        });
        Trials { kernels: kernels.collect(), functions: functions.collect() }
    }

    fn reaches(&self) -> Vec<Reach> {
        let mut reaches: Vec<_> = self.functions.iter().map(Reach::of).collect();
        let mut callers = vec![Vec::new(); reaches.len()];
        let mut open_calls = vec![0usize; reaches.len()];
        for (caller, function) in self.functions.iter().enumerate() {
            for callee in function.callees.iter().filter_map(|&id| self.function_index(id).ok()) {
                callers[callee].push(caller);
                open_calls[caller] += 1;
            }
        }
        let mut finished: Vec<_> = (0..reaches.len()).filter(|&at| open_calls[at] == 0).collect();
        while let Some(callee) = finished.pop() {
            let reach = reaches[callee];
            for &caller in &callers[callee] {
                reaches[caller].add(reach);
                open_calls[caller] -= 1;
                if open_calls[caller] == 0 {
                    finished.push(caller);
                }
            }
        }
        // What is left leads to a recursion, which cannot hold a barrier.
        let is_left = |at: &usize| open_calls[*at] > 0;
        let mut recursive = Reach { is_doubtful: true, ..Reach::default() };
        (0..reaches.len()).filter(is_left).for_each(|at| recursive.add(reaches[at]));
        (0..reaches.len()).filter(is_left).for_each(|at| reaches[at] = recursive);
        reaches
    }
}
