//! The outline of each function, and the check that we support all its instructions.

use rustc_hash::FxHashSet;
use spirv::{FunctionControl, ImageOperands, Op, OpenclStd100Op};

use super::{Decoded, Function, Global, Id, Instruction, InstructionSet};
use crate::error::{Result, bail, ensure, error};
use crate::family::{Family, family};
use crate::ops::{self, Import, Operation};

impl Decoded {
    /// Reads a function whose `OpFunction` is `header`, up to its end.
    pub(super) fn add_function(
        &mut self,
        header: Instruction<'_>,
        words: &[u32],
        position: &mut usize,
    ) -> Result<()> {
        let [result, id, control] = header.first()?;
        let avoid_inlining = control & FunctionControl::DONT_INLINE.bits() != 0;
        let mut function = Function { id, result, avoid_inlining, ..Function::default() };
        loop {
            let instruction = Instruction::read(words, position)?;
            if instruction.op == Op::FunctionEnd {
                break;
            }
            self.outline(&mut function, instruction, *position)?;
        }
        if let (None, Some((name, _))) = (function.entry, &self.decorations.of(id).linkage) {
            function.built_in = ops::import(name);
        }
        if let Some(Import::Instruction(op, _)) = function.built_in {
            function.group_operations = family(op).is_some_and(Family::synchronises).into();
            function.has_atomics = family(op) == Some(Family::Atomic);
        }
        if let Some(Import::Esimd(intrinsic)) = function.built_in {
            function.group_operations = intrinsic.synchronises().into();
            function.has_atomics = intrinsic.is_atomic();
        }
        self.define(id, Global::Function(self.functions.len()))?;
        self.functions.push(function);
        Ok(())
    }

    fn outline(
        &self,
        function: &mut Function,
        instruction: Instruction<'_>,
        next: usize,
    ) -> Result<()> {
        function.is_doubtful |= self.raises_doubt(instruction);
        match instruction.op {
            Op::FunctionParameter => function.parameters.push(instruction.first()?.into()),
            Op::Label => {
                let label = instruction.word(0)?;
                function.entry.get_or_insert(label);
                ensure!(function.blocks.insert(label, next).is_none(), "%{label} is defined twice");
            }
            Op::FunctionCall => {
                let callee = instruction.word(2)?;
                function.callees.push(callee);
                if self
                    .decorations
                    .of(callee)
                    .linkage
                    .as_ref()
                    .is_some_and(|it| zesim_spirv::is_invoke_simd(&it.0))
                {
                    function.invocations.push((callee, instruction.word(3)?));
                }
            }
            Op::CooperativeMatrixLoadKHR
            | Op::CooperativeMatrixStoreKHR
            | Op::CooperativeMatrixMulAddKHR => {
                function.implied_lanes = Some(self.types.matrix_lanes());
            }
            _ if instruction.draft.is_some() => {
                function.implied_lanes = Some(self.types.matrix_lanes())
            }
            Op::FunctionPointerCallINTEL => function.calls_pointer = true,
            Op::Return | Op::ReturnValue => function.returns += 1,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                if !self.check_extended(instruction)? {
                    return Ok(());
                }
            }
            op => match family(op) {
                Some(Family::Hint) => return Ok(()),
                Some(Family::Image) => check_image_operands(instruction)?,
                Some(Family::Atomic) => function.has_atomics = true,
                Some(family) => function.group_operations += usize::from(family.synchronises()),
                None if Operation::core(op, instruction.from(2)).is_some() => {}
                None => bail!("{instruction} is not supported"),
            },
        }
        function.instructions += 1;
        Ok(())
    }

    /// Returns whether the instruction computes something.
    fn check_extended(&self, instruction: Instruction<'_>) -> Result<bool> {
        let [_, _, set, number] = instruction.first()?;
        match self.sets.get(&set).ok_or_else(|| error!("%{set} is not an instruction set"))? {
            InstructionSet::OpenCl if Operation::opencl(number, instruction.from(4)).is_some() => {
                Ok(true)
            }
            InstructionSet::OpenCl => match OpenclStd100Op::from_u32(number) {
                Some(op) => bail!("OpenCL.std {op:?} is not supported with these operands"),
                None => bail!("OpenCL.std instruction {number} is not supported"),
            },
            InstructionSet::Unknown(name) => bail!("the instruction set {name} is not supported"),
            InstructionSet::NonSemantic => Ok(false),
        }
    }

    /// The function at `root` and all that it calls, in no order.
    pub(super) fn within_reach(&self, root: usize) -> impl Iterator<Item = &Function> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
        std::iter::from_fn(move || {
            let function = &self.functions[pending.pop()?];
            let callees = function.callees.iter().filter_map(|&id| self.function_index(id).ok());
            pending.extend(callees.filter(|&callee| seen.insert(callee)));
            Some(function)
        })
    }

    pub(super) fn count_call_sites(&mut self) {
        let callees: Vec<Id> = self.functions.iter().flat_map(|f| f.callees.clone()).collect();
        for callee in callees {
            if let Ok(index) = self.function_index(callee) {
                self.functions[index].call_sites += 1;
            }
        }
    }

    pub(crate) fn function_index(&self, id: Id) -> Result<usize> {
        match self.globals.get(&id) {
            Some(&Global::Function(index)) => Ok(index),
            _ => bail!("%{id} is not a function"),
        }
    }
}

/// An image has one level, and its format says how its components are extended.
fn check_image_operands(instruction: Instruction<'_>) -> Result<()> {
    let harmless = ImageOperands::LOD
        | ImageOperands::GRAD
        | ImageOperands::SIGN_EXTEND
        | ImageOperands::ZERO_EXTEND
        | ImageOperands::NONTEMPORAL;
    let mask = match instruction.op {
        Op::ImageWrite => instruction.from(3).first(),
        Op::ImageRead | Op::ImageSampleExplicitLod => instruction.from(4).first(),
        _ => None,
    };
    let others = ImageOperands::from_bits_retain(mask.copied().unwrap_or(0)) - harmless;
    ensure!(others.is_empty(), "{others:?} of Op{:?} is not supported", instruction.op);
    Ok(())
}
