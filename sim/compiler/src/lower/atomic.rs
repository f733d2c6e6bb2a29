//! Atomic operations and fences.

use smallvec::smallvec;
use spirv::{MemorySemantics, Op};
use zesim_contract::{AccessKind, Barrier, CutKind, Space};

use super::access::Manner;
use super::inputs::Inputs;
use super::lowerer::Lowerer;
use super::state::Pointer;
use crate::decode::types::bit_width;
use crate::error::{Result, bail, ensure, error};
use crate::ir::{self, Combine, IntCC, Type, Update, Value};
use crate::ops::{Components, Scalar};

pub(super) fn update(op: Op) -> Option<Update> {
    Some(Update::Combine(match op {
        Op::AtomicExchange | Op::AtomicFlagTestAndSet => return Some(Update::Exchange),
        Op::AtomicIAdd
        | Op::AtomicIIncrement
        | Op::AtomicISub
        | Op::AtomicIDecrement
        | Op::AtomicFAddEXT => Combine::Add,
        Op::AtomicSMin => Combine::SignedMin,
        Op::AtomicUMin | Op::AtomicFMinEXT => Combine::Min,
        Op::AtomicSMax => Combine::SignedMax,
        Op::AtomicUMax | Op::AtomicFMaxEXT => Combine::Max,
        Op::AtomicAnd => Combine::And,
        Op::AtomicOr => Combine::Or,
        Op::AtomicXor => Combine::Xor,
        _ => return None,
    }))
}

impl Lowerer<'_, '_> {
    pub(super) fn atomic(&mut self, inputs: &Inputs) -> Result<Components> {
        if inputs.op == Op::MemoryBarrier {
            self.barrier(Barrier::Fence, inputs, 0)?;
            return Ok(Components::new());
        }
        let pointer = self.pointer_input(inputs, 0)?;
        let order = [self.integer_input(inputs, 1)?, self.integer_input(inputs, 2)?];
        let old = match inputs.op {
            Op::AtomicLoad => {
                let scalar = self.result_shape(inputs)?.scalar;
                let access = self.atomic_access(&pointer, scalar, AccessKind::Read, order)?;
                self.builder.emit(
                    ir::Op::Load { offset: 0 },
                    scalar.machine_type(),
                    &[access, pointer.address],
                )
            }
            Op::AtomicStore | Op::AtomicFlagClear => {
                let (value, scalar) = match inputs.op {
                    Op::AtomicStore => self.scalar_input(inputs, 3)?,
                    _ => (self.number(Type::I32, 0), Scalar::Int(32)),
                };
                let access = self.atomic_access(&pointer, scalar, AccessKind::Write, order)?;
                self.builder.effect(ir::Op::Store { offset: 0 }, &[access, pointer.address, value]);
                if !matches!(self.space(&pointer), Some(Space::Local | Space::Private)) {
                    self.order_later_loads(order);
                }
                return Ok(Components::new());
            }
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                let ((new, scalar), (expected, other)) =
                    (self.scalar_input(inputs, 4)?, self.scalar_input(inputs, 5)?);
                ensure!(scalar == other, "the value and the comparator differ in type");
                let access = self.atomic_access(&pointer, scalar, AccessKind::Update, order)?;
                let [new, expected] =
                    [new, expected].map(|it| self.resize(it, scalar.machine_type().as_int()));
                self.update(Update::CompareExchange, &[access, pointer.address, new, expected])
            }
            op => {
                let update = update(op).ok_or_else(|| error!("Op{op:?} is not supported"))?;
                let (operand, scalar) = self.update_operand(inputs)?;
                let access = self.atomic_access(&pointer, scalar, AccessKind::Update, order)?;
                match update {
                    Update::Combine(combine) if scalar == Scalar::Half => {
                        self.update_half(combine, [access, pointer.address], operand)?
                    }
                    _ => self.update(update, &[access, pointer.address, operand]),
                }
            }
        };
        Ok(smallvec![old])
    }

    pub(super) fn update(&mut self, update: Update, operands: &[Value]) -> Value {
        self.builder.emit(ir::Op::Atomic(update), self.type_of(operands[2]), operands)
    }

    fn update_operand(&mut self, inputs: &Inputs) -> Result<(Value, Scalar)> {
        let (operand, scalar) = match inputs.op {
            Op::AtomicFlagTestAndSet => (self.number(Type::I32, 1), Scalar::Int(32)),
            Op::AtomicIIncrement | Op::AtomicIDecrement => {
                let scalar = self.result_shape(inputs)?.scalar;
                (self.number(scalar.machine_type().as_int(), 1), scalar)
            }
            _ => self.scalar_input(inputs, 3)?,
        };
        let takes_floats =
            matches!(inputs.op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT);
        let suits = inputs.op == Op::AtomicExchange || takes_floats == scalar.is_float();
        ensure!(suits, "the operand has the wrong type");
        let subtracts = matches!(inputs.op, Op::AtomicISub | Op::AtomicIDecrement);
        Ok((if subtracts { self.builder.ineg(operand) } else { operand }, scalar))
    }

    /// Tries until no other work-item has come between the read and the exchange.
    pub(super) fn update_half(
        &mut self,
        combine: Combine,
        [access, address]: [Value; 2],
        operand: Value,
    ) -> Result<Value> {
        let (attempt, done, zero) =
            (self.builder.create_block(), self.builder.create_block(), self.number(Type::I16, 0));
        let old = self.builder.append_block_param(attempt, Type::I16);
        self.builder.jump(attempt, &[zero]);
        self.builder.switch_to_block(attempt);
        let x = self.convert(old, Scalar::Half, Scalar::Double)?;
        let y = self.convert(operand, Scalar::Half, Scalar::Double)?;
        let combined = self.builder.combine(combine, x, y);
        let new = self.convert(combined, Scalar::Double, Scalar::Half)?;
        let seen = self.update(Update::CompareExchange, &[access, address, new, old]);
        let has_succeeded = self.builder.icmp(IntCC::Equal, seen, old);
        self.builder.brif(has_succeeded, done, &[], attempt, &[seen]);
        self.builder.switch_to_block(done);
        Ok(old)
    }

    /// A barrier or fence whose memory scope is operand `index`, with its semantics next.
    pub(super) fn barrier(
        &mut self,
        barrier: Barrier,
        inputs: &Inputs,
        index: usize,
    ) -> Result<()> {
        let order = [self.integer_input(inputs, index)?, self.integer_input(inputs, index + 1)?];
        self.ordered_barrier(barrier, order);
        Ok(())
    }

    pub(super) fn ordered_barrier(&mut self, barrier: Barrier, order: [Value; 2]) {
        let place = self.here();
        self.order_later_loads(order);
        // The lanes of a sub-group are together anyway.
        if barrier == Barrier::WorkGroup {
            let kind = if self.is_invoked { CutKind::Delegated } else { CutKind::Barrier };
            self.builder.effect(ir::Op::Cut(kind, place), &[]);
        }
        self.builder.effect(ir::Op::Barrier(barrier, place), &order);
    }

    /// That is the one order which the processor does not keep by itself. A group runs on one thread.
    fn order_later_loads(&mut self, [scope, semantics]: [Value; 2]) {
        let sequential = u64::from(MemorySemantics::SEQUENTIALLY_CONSISTENT.bits());
        if self.known(scope).is_none_or(|scope| scope < spirv::Scope::Workgroup as u64)
            && self.known(semantics).is_none_or(|bits| bits & sequential != 0)
        {
            self.builder.effect(ir::Op::Fence, &[]);
        }
    }

    fn scalar_input(&mut self, inputs: &Inputs, index: usize) -> Result<(Value, Scalar)> {
        let operand = self.input(inputs, index)?;
        let [value] = operand.components[..] else { bail!("atomics on vectors are not supported") };
        Ok((value, operand.scalar))
    }

    pub(super) fn atomic_access(
        &mut self,
        pointer: &Pointer,
        scalar: Scalar,
        kind: AccessKind,
        order: [Value; 2],
    ) -> Result<Value> {
        let (bits, bytes) = (bit_width(scalar), scalar.machine_type().bytes());
        ensure!(bits == 8 * bytes, "atomics on {bits} bits are not supported");
        self.escape(pointer.origin.as_ref());
        let size = self.word(bytes.into());
        Ok(self.describe(
            pointer,
            size,
            kind,
            Manner { atomic: Some(order), ..Manner::aligned(bytes.into()) },
        ))
    }
}
