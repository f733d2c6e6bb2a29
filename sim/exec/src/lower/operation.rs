//! The bridge to the pure operations in [`crate::ops`].

use cranelift_codegen::ir::Value;
use cranelift_frontend::FunctionBuilder;
use smallvec::{SmallVec, smallvec};
use spirv::Op;

use super::Lowerer;
use super::value::{Operand, Pointer};
use crate::error::{Result, error};
use crate::image::types::Kind;
use crate::image::{Id, Instruction};
use crate::ops::{self, Access, Lanes, Operation, Scalar, Shape, Target};
use crate::run::Action;

struct Bridge<'l, 'a, 's> {
    lowerer: &'l mut Lowerer<'a, 's>,
    operands: &'l [Operand],
}

impl Bridge<'_, '_, '_> {
    fn pointer(&mut self, operand: usize) -> Pointer {
        let pointer = self.operands.get(operand).and_then(|it| it.clone().into_pointer().ok());
        pointer.unwrap_or_else(|| Pointer { ty: 0, address: self.lowerer.word(0), origin: None })
    }
}

impl<'s> Target<'s> for Bridge<'_, '_, 's> {
    fn builder(&mut self) -> &mut FunctionBuilder<'s> {
        &mut self.lowerer.builder
    }

    fn address(&mut self, operand: usize, offset: Value, size: u32, access: Access) -> Value {
        let base = self.pointer(operand);
        let pointer = self.lowerer.element(base, offset, 1);
        self.lowerer.access(&pointer, size.into(), access);
        pointer.address
    }

    fn readable_bytes(&mut self, operand: usize) -> Value {
        if !self.lowerer.shared.variant.checks {
            return self.lowerer.word(u64::MAX);
        }
        let address = self.pointer(operand).address;
        self.lowerer.service(Action::Measure, &[address])
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn core_operation(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [ty, id] = instruction.first()?;
        if instruction.op == Op::Bitcast && self.image.types.pointer(ty).is_ok() {
            let source = self.tracked(instruction.word(2)?)?;
            if source.origin.is_some() {
                let pointer = self.retyped(ty, source)?;
                self.define(id, pointer);
                return Ok(());
            }
        }
        self.decoded(Operation::core(instruction.op, instruction.from(2)), ty, id)
    }

    pub(super) fn decoded(
        &mut self,
        found: Option<(Operation, &[Id])>,
        ty: Id,
        id: Id,
    ) -> Result<()> {
        let (operation, operands) = found.ok_or_else(|| error!("this is not supported"))?;
        let decorated = self.image.decorations.of(id);
        let operation = operation.decorated(decorated.rounding, decorated.saturated);
        let operation = operation.within(decorated.max_error);
        let operands: SmallVec<[_; 3]> =
            operands.iter().map(|&id| self.operand(id)).collect::<Result<_>>()?;
        let lanes = self.emit(operation, &operands, self.result_of(ty)?)?;
        self.define_lanes(ty, id, lanes)
    }

    fn result_of(&self, ty: Id) -> Result<Option<Shape>> {
        let types = &self.image.types;
        let first = match &types.get(ty)?.kind {
            Kind::Struct(members) => members.first().map_or(ty, |&(member, _)| member),
            _ => ty,
        };
        if let Some(shape) = types.shape(first)? {
            return Ok(Some(shape));
        }
        let leaves = types.leaves(ty)?;
        Ok(leaves.first().map(|leaf| Shape { scalar: leaf.scalar, lanes: leaves.len() }))
    }

    fn emit(
        &mut self,
        operation: Operation,
        operands: &[Operand],
        result: Option<Shape>,
    ) -> Result<Lanes> {
        let plain = |it: &Operand| ops::Operand { scalar: it.scalar, lanes: it.lanes.clone() };
        let plain: SmallVec<[_; 3]> = operands.iter().map(plain).collect();
        let own = self.image.decorations.of(self.function().id).float_mode;
        let float_mode = own.or(self.shared.variant.float_mode);
        let mut bridge = Bridge { lowerer: self, operands };
        ops::lower(&mut bridge, operation, &plain, result, float_mode)
            .map_err(|mismatch| error!("{mismatch}"))
    }

    /// An operation on scalars of one type.
    pub(super) fn operate(
        &mut self,
        operation: Operation,
        scalar: Scalar,
        values: &[Value],
        result: Scalar,
    ) -> Result<Value> {
        let operand = |&value| Operand { ty: 0, scalar, lanes: smallvec![value], origin: None };
        let operands: Vec<_> = values.iter().map(operand).collect();
        let lanes = self.emit(operation, &operands, Some(Shape { scalar: result, lanes: 1 }))?;
        lanes.first().copied().ok_or_else(|| error!("the operation has no result"))
    }
}
