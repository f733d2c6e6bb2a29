//! Atomics and fences. A work-group runs on one thread, so its own memory needs neither.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, Value};
use smallvec::smallvec;
use spirv::{MemorySemantics, Op, OpenclStd100Op};

use super::Lowerer;
use super::inputs::Inputs;
use super::value::Pointer;
use crate::compile::UNALIGNED;
use crate::error::{Result, bail, ensure, error};
use crate::image::types::bit_width;
use crate::ops::{Access, Lanes, Operation, Scalar};

#[derive(Clone, Copy)]
enum Update {
    Integer(AtomicRmwOp),
    Float(Operation),
}

fn update(op: Op) -> Option<Update> {
    use AtomicRmwOp as Rmw;
    let float = |found: Option<(Operation, &[u32])>| Some(Update::Float(found?.0));
    Some(Update::Integer(match op {
        Op::AtomicExchange | Op::AtomicFlagTestAndSet => Rmw::Xchg,
        Op::AtomicIAdd | Op::AtomicIIncrement => Rmw::Add,
        Op::AtomicISub | Op::AtomicIDecrement => Rmw::Sub,
        Op::AtomicSMin => Rmw::Smin,
        Op::AtomicUMin => Rmw::Umin,
        Op::AtomicSMax => Rmw::Smax,
        Op::AtomicUMax => Rmw::Umax,
        Op::AtomicAnd => Rmw::And,
        Op::AtomicOr => Rmw::Or,
        Op::AtomicXor => Rmw::Xor,
        Op::AtomicFAddEXT => return float(Operation::core(Op::FAdd, &[0; 2])),
        Op::AtomicFMinEXT => return float(Operation::opencl(OpenclStd100Op::fmin as u32, &[0; 2])),
        Op::AtomicFMaxEXT => return float(Operation::opencl(OpenclStd100Op::fmax as u32, &[0; 2])),
        _ => return None,
    }))
}

/// A checked place in memory. Its values are handled as integers of its size.
struct Cell {
    address: Value,
    scalar: Scalar,
    shared: bool,
}

impl Lowerer<'_, '_> {
    pub(super) fn atomic(&mut self, inputs: &Inputs) -> Result<Lanes> {
        if inputs.op == Op::MemoryBarrier {
            self.fence(inputs, 0)?;
            self.meet_at_fence(inputs)?;
            return Ok(Lanes::new());
        }
        let pointer = self.pointer_input(inputs, 0)?;
        let old = match inputs.op {
            Op::AtomicLoad => {
                let cell = self.cell(&pointer, self.result_shape(inputs)?.scalar, Access::Read)?;
                let ty = cell.scalar.machine_type().as_int();
                self.builder.ins().atomic_load(ty, UNALIGNED, cell.address)
            }
            Op::AtomicStore | Op::AtomicFlagClear => {
                self.atomic_store(inputs, &pointer)?;
                return Ok(Lanes::new());
            }
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                let ((new, scalar), (expected, other)) =
                    (self.bits(inputs, 4)?, self.bits(inputs, 5)?);
                ensure!(scalar == other, "the value and the comparator differ in type");
                let cell = self.cell(&pointer, scalar, Access::Write)?;
                self.builder.ins().atomic_cas(UNALIGNED, cell.address, expected, new)
            }
            op => {
                let update = update(op).ok_or_else(|| error!("Op{op:?} is not supported"))?;
                let (operand, scalar) = match op {
                    Op::AtomicFlagTestAndSet => self.unit_operand(Scalar::Int(32), 1),
                    Op::AtomicIIncrement | Op::AtomicIDecrement => {
                        self.unit_operand(self.result_shape(inputs)?.scalar, 1)
                    }
                    _ => self.bits(inputs, 3)?,
                };
                let cell = self.cell(&pointer, scalar, Access::Write)?;
                self.modify(&cell, update, operand)?
            }
        };
        Ok(smallvec![old])
    }

    /// Orders memory for the scope that is operand `index`.
    pub(super) fn fence(&mut self, inputs: &Inputs, index: usize) -> Result<()> {
        let scope = self.known_input(inputs, index)?;
        if scope.is_none_or(|scope| scope < spirv::Scope::Workgroup as u64) {
            self.builder.ins().fence();
        }
        Ok(())
    }

    fn unit_operand(&mut self, scalar: Scalar, value: u64) -> (Value, Scalar) {
        (self.number(scalar.machine_type().as_int(), value), scalar)
    }

    fn bits(&mut self, inputs: &Inputs, index: usize) -> Result<(Value, Scalar)> {
        let operand = self.input(inputs, index)?;
        let [value] = operand.lanes[..] else { bail!("atomics on vectors are not supported") };
        Ok((self.resize(value, operand.scalar.machine_type().as_int()), operand.scalar))
    }

    fn cell(&mut self, pointer: &Pointer, scalar: Scalar, access: Access) -> Result<Cell> {
        let ty = scalar.machine_type();
        ensure!(
            bit_width(scalar) == ty.bits(),
            "atomics on {} bits are not supported",
            bit_width(scalar)
        );
        self.escape(pointer.origin.as_ref());
        self.access(pointer, ty.bytes().into(), access);
        Ok(Cell { address: pointer.address, scalar, shared: !self.is_unshared(pointer) })
    }

    fn atomic_store(&mut self, inputs: &Inputs, pointer: &Pointer) -> Result<()> {
        let (value, scalar) = match inputs.op {
            Op::AtomicStore => self.bits(inputs, 3)?,
            _ => self.unit_operand(Scalar::Int(32), 0),
        };
        let cell = self.cell(pointer, scalar, Access::Write)?;
        let ordering = MemorySemantics::RELEASE
            | MemorySemantics::ACQUIRE_RELEASE
            | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        let semantics = self.known_input(inputs, 2)?;
        if cell.shared && semantics.is_none_or(|bits| bits & u64::from(ordering.bits()) != 0) {
            self.builder.ins().atomic_store(UNALIGNED, value, cell.address);
        } else {
            self.builder.ins().store(UNALIGNED, value, cell.address, 0);
        }
        Ok(())
    }

    /// Returns the old value.
    fn modify(&mut self, cell: &Cell, update: Update, operand: Value) -> Result<Value> {
        let ty = self.type_of(operand);
        if let (Update::Integer(op), true) = (update, cell.shared) {
            return Ok(self.builder.ins().atomic_rmw(ty, UNALIGNED, op, cell.address, operand));
        }
        let first = self.builder.ins().load(ty, UNALIGNED, cell.address, 0);
        if !cell.shared {
            self.updates_in_steps = true;
            let new = self.updated(cell, update, first, operand)?;
            self.builder.ins().store(UNALIGNED, new, cell.address, 0);
            return Ok(first);
        }
        let (attempt, done) = (self.builder.create_block(), self.builder.create_block());
        let old = self.builder.append_block_param(attempt, ty);
        self.builder.ins().jump(attempt, &[first.into()]);
        self.builder.switch_to_block(attempt);
        let new = self.updated(cell, update, old, operand)?;
        let seen = self.builder.ins().atomic_cas(UNALIGNED, cell.address, old, new);
        let unchanged = self.builder.ins().icmp(IntCC::Equal, seen, old);
        self.builder.ins().brif(unchanged, done, &[], attempt, &[seen.into()]);
        self.builder.switch_to_block(done);
        Ok(old)
    }

    fn updated(
        &mut self,
        cell: &Cell,
        update: Update,
        old: Value,
        operand: Value,
    ) -> Result<Value> {
        let op = match update {
            Update::Integer(op) => op,
            Update::Float(operation) => {
                let values =
                    [old, operand].map(|bits| self.resize(bits, cell.scalar.machine_type()));
                let new = self.operate(operation, cell.scalar, &values, cell.scalar)?;
                return Ok(self.resize(new, self.type_of(old)));
            }
        };
        let ins = self.builder.ins();
        Ok(match op {
            AtomicRmwOp::Add => ins.iadd(old, operand),
            AtomicRmwOp::Sub => ins.isub(old, operand),
            AtomicRmwOp::Smin => ins.smin(old, operand),
            AtomicRmwOp::Umin => ins.umin(old, operand),
            AtomicRmwOp::Smax => ins.smax(old, operand),
            AtomicRmwOp::Umax => ins.umax(old, operand),
            AtomicRmwOp::And => ins.band(old, operand),
            AtomicRmwOp::Or => ins.bor(old, operand),
            AtomicRmwOp::Xor => ins.bxor(old, operand),
            _ => operand,
        })
    }
}
