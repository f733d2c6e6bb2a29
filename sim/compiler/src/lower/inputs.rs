//! The operands of an instruction that a module may also call by name.

use crate::ir::Type::I32;
use smallvec::{SmallVec, smallvec};
use spirv::Op;

use super::lowerer::Lowerer;
use super::state::{Operand, Pointer};
use crate::decode::{Id, Instruction};
use crate::error::{Result, bail, ensure, error};
use crate::family::{Family, family};
use crate::ir::Value;
use crate::ops::{Components, Scalar, Shape, Source};

#[derive(Clone, Copy)]
enum Input {
    /// An id or a literal, whichever the instruction takes there.
    Word(u32),
    Argument(Id),
    Constant(u32),
}

pub(super) struct Inputs {
    pub(super) op: Op,
    result: Option<Id>,
    inputs: SmallVec<[Input; 8]>,
}

impl Inputs {
    pub(super) fn len(&self) -> usize {
        self.inputs.len()
    }

    fn get(&self, index: usize) -> Result<Input> {
        self.inputs.get(index).copied().ok_or_else(|| error!("an operand is missing"))
    }
}

fn has_result(op: Op) -> bool {
    use Op::*;
    !matches!(
        op,
        AtomicStore
            | AtomicFlagClear
            | ControlBarrier
            | ControlBarrierWaitINTEL
            | MemoryBarrier
            | GroupWaitEvents
            | SubgroupBlockWriteINTEL
            | ImageWrite
            | CopyMemory
            | CopyMemorySized
            | Unreachable
    )
}

impl Lowerer<'_, '_> {
    pub(super) fn by_opcode(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let op = instruction.op;
        let result: Option<[u32; 2]> = has_result(op).then(|| instruction.first()).transpose()?;
        let words = instruction.from(result.map_or(0, |words| words.len()));
        let inputs = words.iter().map(|&word| Input::Word(word)).collect();
        let value = self.perform(&Inputs { op, result: result.map(|[ty, _]| ty), inputs })?;
        if let (Some([_, id]), Some(value)) = (result, value) {
            self.define(id, value);
        }
        Ok(())
    }

    pub(super) fn by_name(
        &mut self,
        op: Op,
        sources: &[Source],
        result: Id,
        arguments: &[Id],
    ) -> Result<Option<Operand>> {
        let input = |&source| match source {
            Source::Constant(value) => Ok(Input::Constant(value)),
            Source::Argument(index) => arguments
                .get(index)
                .map(|&id| Input::Argument(id))
                .ok_or_else(|| error!("an argument is missing")),
        };
        let inputs = sources.iter().map(input).collect::<Result<_>>()?;
        let result =
            Some(result).filter(|&ty| self.module.types.get(ty).is_ok_and(|ty| ty.scalars > 0));
        self.perform(&Inputs { op, result, inputs })
    }

    fn perform(&mut self, inputs: &Inputs) -> Result<Option<Operand>> {
        let components = match (family(inputs.op), inputs.result) {
            (Some(Family::Transfer), Some(ty)) if is_cast(inputs.op) => {
                let pointer = self.cast(inputs, ty)?;
                return self.retyped(ty, pointer.into()).map(Some);
            }
            (Some(Family::Hint), _) => Components::new(),
            (Some(Family::Transfer), _) => self.transfer(inputs)?,
            (Some(Family::Atomic), _) => self.atomic(inputs)?,
            (Some(Family::Image), _) => self.image(inputs)?,
            (Some(Family::Lane), _) => self.lane(inputs)?,
            (Some(Family::Collective), _) => self.collective(inputs)?,
            _ => bail!("Op{:?} cannot be called as a function", inputs.op),
        };
        inputs.result.map(|ty| self.fitted(ty, components)).transpose()
    }

    /// Gives each component the width of a type, as OpenCL's functions return integers for booleans.
    pub(super) fn fitted(&mut self, ty: Id, components: Components) -> Result<Operand> {
        let leaves = self.module.types.leaves(ty)?;
        ensure!(leaves.len() == components.len(), "the result does not have the type %{ty}");
        let components = components
            .iter()
            .zip(&leaves)
            .map(|(&component, leaf)| self.narrow(component, leaf.scalar));
        let components = components.collect();
        self.typed(ty, components)
    }

    pub(super) fn result_shape(&self, inputs: &Inputs) -> Result<Shape> {
        let shape = inputs.result.map(|ty| self.module.types.shape(ty)).transpose()?.flatten();
        shape.ok_or_else(|| error!("the result must be a scalar or a vector"))
    }

    pub(super) fn input(&mut self, inputs: &Inputs, index: usize) -> Result<Operand> {
        match inputs.get(index)? {
            Input::Word(id) | Input::Argument(id) => self.operand(id),
            Input::Constant(value) => {
                let components = smallvec![self.number(I32, value.into())];
                Ok(Operand { ty: 0, scalar: Scalar::Int(32), components, origin: None })
            }
        }
    }

    pub(super) fn pointer_input(&mut self, inputs: &Inputs, index: usize) -> Result<Pointer> {
        match inputs.get(index)? {
            Input::Word(id) | Input::Argument(id) => self.pointer(id),
            Input::Constant(_) => bail!("a pointer is needed"),
        }
    }

    /// An unsigned integer, as an `I64`.
    pub(super) fn integer_input(&mut self, inputs: &Inputs, index: usize) -> Result<Value> {
        let operand = self.input(inputs, index)?;
        self.widen(&operand, false)
    }

    /// An operand that the instruction takes by id, if it is a constant.
    pub(super) fn known_input(&mut self, inputs: &Inputs, index: usize) -> Result<Option<u64>> {
        let value = self.integer_input(inputs, index)?;
        Ok(self.known(value))
    }

    pub(super) fn literal_input(&mut self, inputs: &Inputs, index: usize) -> Result<u32> {
        match inputs.get(index)? {
            Input::Word(literal) | Input::Constant(literal) => Ok(literal),
            Input::Argument(id) => Ok(self.module.integer(id)? as u32),
        }
    }
}

fn is_cast(op: Op) -> bool {
    matches!(
        op,
        Op::PtrCastToGeneric
            | Op::GenericCastToPtr
            | Op::GenericCastToPtrExplicit
            | Op::PtrCastToCrossWorkgroupALTERA
            | Op::CrossWorkgroupCastToPtrALTERA
    )
}
