//! The bridge to the pure operations in [`crate::ops`].

use super::access::Manner;
use crate::ir::{Builder, Type};
use smallvec::{SmallVec, smallvec};
use spirv::{FPRoundingMode, MemorySemantics, Op, Scope};
use zesim_contract::AccessKind;
use zesim_control::Check;

use super::lowerer::Lowerer;
use super::state::{Operand, Pointer};
use crate::decode::types::Kind;
use crate::decode::{Id, Instruction};
use crate::error::{Result, ensure, error};
use crate::ir::Value;
use crate::ops::{self, Accessed, Components, Extent, Operation, Scalar, Shape, Target};
use zesim_contract::Action;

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

impl Target for Bridge<'_, '_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.lowerer.builder
    }

    fn open(&mut self, operand: usize, offset: Value, extent: Extent) -> Accessed {
        let (base, lowerer) = (self.pointer(operand), &mut *self.lowerer);
        let (pointer, size) = (lowerer.element(base, offset, 1), lowerer.word(extent.size.into()));
        let strongest =
            [Scope::Device as u64, MemorySemantics::SEQUENTIALLY_CONSISTENT.bits().into()];
        let atomic =
            (extent.kind == AccessKind::Update).then(|| strongest.map(|it| lowerer.word(it)));
        let access = lowerer.describe(
            &pointer,
            size,
            extent.kind,
            Manner { atomic, ..Manner::aligned(extent.alignment.into()) },
        );
        Accessed { access, address: pointer.address }
    }

    fn readable_bytes(&mut self, operand: usize) -> Value {
        if !self.lowerer.shared.variant.checks.has(Check::Bounds) {
            return self.lowerer.word(u64::MAX);
        }
        let address = self.pointer(operand).address;
        self.lowerer.answer(Action::Measure, &[address], Type::I64)
    }

    fn ask(&mut self, action: Action, operands: &[Value], ty: Type) -> Value {
        self.lowerer.answer(action, operands, ty)
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn core_operation(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [ty, id] = instruction.first()?;
        if instruction.op == Op::Bitcast && self.module.types.pointer(ty).is_ok() {
            let source = self.tracked(instruction.word(2)?)?;
            if source.origin.is_some() {
                let pointer = self.retyped(ty, source)?;
                self.define(id, pointer);
                return Ok(());
            }
        }
        let take = if self.only_compares(instruction.op, id) {
            Self::compared_operand
        } else {
            Self::operand
        };
        let op = match instruction.op {
            Op::FConvert => self.conversion(ty, id, instruction.word(2)?)?,
            op => op,
        };
        self.apply(Operation::core(op, instruction.from(2)), [ty, id], take)
    }

    /// The instruction that does what an `OpFConvert` asks, given that a bfloat16 is held as its bits.
    fn conversion(&self, ty: Id, id: Id, operand: Id) -> Result<Op> {
        let types = &self.module.types;
        if self.type_id(operand).is_some_and(|from| types.is_bfloat(from)) {
            return Ok(Op::ConvertBF16ToFINTEL);
        }
        if !types.is_bfloat(ty) {
            return Ok(Op::FConvert);
        }
        let is_nearest =
            self.module.decorations.of(id).rounding.is_none_or(|mode| mode == FPRoundingMode::RTE);
        ensure!(is_nearest, "only rounding to the nearest bfloat16 is supported");
        Ok(Op::ConvertFToBF16INTEL)
    }

    pub(super) fn decoded(
        &mut self,
        found: Option<(Operation, &[Id])>,
        ty: Id,
        id: Id,
    ) -> Result<()> {
        self.apply(found, [ty, id], Self::operand)
    }

    fn apply(
        &mut self,
        found: Option<(Operation, &[Id])>,
        [ty, id]: [Id; 2],
        take: fn(&mut Self, Id) -> Result<Operand>,
    ) -> Result<()> {
        let (operation, operands) = found.ok_or_else(|| error!("this is not supported"))?;
        let decorated = self.module.decorations.of(id);
        let operation = operation.decorated(decorated.rounding, decorated.saturated);
        let operation = operation.within(decorated.max_error);
        if let Some(shape) = self.long_shape(ty).filter(|_| !operation.needs_whole_vectors)
            && let Some(vector) = self.long_operation(operation, operands, shape)?
        {
            return self.define_vector(ty, id, vector);
        }
        let operands: SmallVec<[_; 3]> =
            operands.iter().map(|&id| take(self, id)).collect::<Result<_>>()?;
        let components = self.emit(operation, &operands, self.result_of(ty)?)?;
        self.define_components(ty, id, components)
    }

    fn result_of(&self, ty: Id) -> Result<Option<Shape>> {
        let types = &self.module.types;
        let first = match &types.get(ty)?.kind {
            Kind::Struct(members) => members.first().map_or(ty, |&(member, _)| member),
            _ => ty,
        };
        if let Some(shape) = types.shape(first)? {
            return Ok(Some(shape));
        }
        let leaves = types.leaves(ty)?;
        Ok(leaves.first().map(|leaf| Shape { scalar: leaf.scalar, components: leaves.len() }))
    }

    pub(super) fn emit(
        &mut self,
        operation: Operation,
        operands: &[Operand],
        result: Option<Shape>,
    ) -> Result<Components> {
        let plain =
            |it: &Operand| ops::Operand { scalar: it.scalar, components: it.components.clone() };
        let plain: SmallVec<[_; 3]> = operands.iter().map(plain).collect();
        let own = self.module.decorations.of(self.function().id).float_mode;
        let float_mode = own.or(self.shared.variant.float_mode);
        let mut bridge = Bridge { lowerer: self, operands };
        ops::lower(&mut bridge, operation, &plain, result, float_mode)
            .map_err(|mismatch| error!("{mismatch}"))
    }

    /// From one floating-point type to another.
    pub(super) fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Result<Value> {
        let conversion =
            Operation::core(Op::FConvert, &[0]).ok_or_else(|| error!("no conversion"))?;
        self.operate(conversion.0, from, &[value], to)
    }

    /// An operation on scalars of one type.
    pub(super) fn operate(
        &mut self,
        operation: Operation,
        scalar: Scalar,
        values: &[Value],
        result: Scalar,
    ) -> Result<Value> {
        let operand =
            |&value| Operand { ty: 0, scalar, components: smallvec![value], origin: None };
        let operands: Vec<_> = values.iter().map(operand).collect();
        let components =
            self.emit(operation, &operands, Some(Shape { scalar: result, components: 1 }))?;
        components.first().copied().ok_or_else(|| error!("the operation has no result"))
    }
}
