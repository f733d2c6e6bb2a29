//! Atomic operations at several addresses, one after the other. They are relaxed, as on a GPU.

use spirv::{Op, Scope};
use zesim_contract::{AccessKind, FloatFormat};

use super::arguments::Arguments;
use super::message::Addresses;
use crate::error::{Result, bail, ensure, error};
use crate::ir::{self, IntCC, Update, Value};
use crate::lower::atomic::update;
use crate::lower::lowerer::Lowerer;
use crate::lower::state::{Pointer, Vector};
use crate::ops::{Atomic, Scalar, Surface};

/// The operations of the cache, from its code 8 on.
const CACHED: [Atomic; 19] = {
    use Atomic::{CompareExchangeFloat, Like, SubtractFloat};
    use Op::*;
    [
        Like(AtomicIIncrement),
        Like(AtomicIDecrement),
        Like(AtomicLoad),
        Like(AtomicExchange),
        Like(AtomicIAdd),
        Like(AtomicISub),
        Like(AtomicSMin),
        Like(AtomicSMax),
        Like(AtomicUMin),
        Like(AtomicUMax),
        Like(AtomicCompareExchange),
        Like(AtomicFAddEXT),
        SubtractFloat,
        Like(AtomicFMinEXT),
        Like(AtomicFMaxEXT),
        CompareExchangeFloat,
        Like(AtomicAnd),
        Like(AtomicOr),
        Like(AtomicXor),
    ]
};

fn operand_count(atomic: Atomic) -> usize {
    match atomic {
        Atomic::Like(Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicLoad) => 0,
        Atomic::Like(Op::AtomicCompareExchange) | Atomic::CompareExchangeFloat => 2,
        _ => 1,
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn cached_atomic(
        &mut self,
        call: Arguments<'_>,
        surface: Surface,
    ) -> Result<Vector> {
        let code = self.constant_argument(call, 1)?;
        let atomic = CACHED.get((code as usize).wrapping_sub(8));
        let atomic =
            *atomic.ok_or_else(|| error!("ESIMD's atomic operation {code} is not supported"))?;
        let (target, (bytes, shift)) = (self.target(surface, call, 13)?, self.datum_size(call, 6)?);
        ensure!(shift == 0, "ESIMD's atomic operations on high halves are not supported");
        let addresses = self.cached_addresses(call, target)?;
        self.atomics(call, addresses, (atomic, bytes), &[11, 12][..operand_count(atomic)], 14)
    }

    pub(super) fn older_atomic(
        &mut self,
        call: Arguments<'_>,
        surface: Surface,
        atomic: Atomic,
    ) -> Result<Vector> {
        let (offsets, count) =
            (if surface == Surface::Flat { 1 } else { 2 }, operand_count(atomic));
        let target = self.target(surface, call, 1)?;
        let addresses = self.addresses(call, target, [0, offsets])?;
        let mut operands = [offsets + 1, offsets + 2];
        // This one alone takes the new value before the expected one.
        if atomic == Atomic::Like(Op::AtomicCompareExchange) {
            operands.reverse();
        }
        let bytes = self.shape_of(call.result)?.scalar.machine_type().bytes().into();
        self.atomics(call, addresses, (atomic, bytes), &operands[..count], offsets + 1 + count)
    }

    /// `operands` and `old` are indexes of arguments.
    fn atomics(
        &mut self,
        call: Arguments<'_>,
        addresses: Addresses,
        (atomic, bytes): (Atomic, u64),
        operands: &[usize],
        old: usize,
    ) -> Result<Vector> {
        let old = self.old_value(call, Some(old))?;
        let (shape, datum) = (old.shape(), Scalar::Int(8 * bytes as u8));
        ensure!(
            old.count == addresses.offsets.count && old.stride() >= bytes,
            "the data do not suit the addresses"
        );
        let (addresses, old) = (
            self.addresses_for_turns(addresses, old.count)?,
            self.for_turns(old, shape.components)?,
        );
        let mut vectors = Vec::new();
        for &index in operands {
            let vector = self.vector_argument(call, index)?;
            ensure!(vector.count == old.count, "the data do not suit the addresses");
            vectors.push(self.for_turns(vector, old.count)?);
        }
        self.generate(shape, &mut |this, index| {
            let (is_on, old) =
                (this.component_at(&addresses.predicate, index)?, this.component_at(&old, index)?);
            this.when(is_on, old, |this| {
                let mut values = Vec::new();
                for vector in &vectors {
                    let value = this.component_at(vector, index)?;
                    values.push(this.resize(value, datum.machine_type()));
                }
                let none = this.word(0);
                let place = this.addressed(&addresses, index, none)?;
                let found = this.one_atomic(atomic, &place, datum, &values)?;
                let found = this.settled(found);
                Ok(this.resize(found, shape.scalar.machine_type()))
            })
        })
    }

    /// The operands are integers of the datum's width. A comparison has the expected value first.
    fn one_atomic(
        &mut self,
        atomic: Atomic,
        place: &Pointer,
        datum: Scalar,
        values: &[Value],
    ) -> Result<Value> {
        let (ty, order) =
            (datum.machine_type(), [self.word(Scope::CrossDevice as u64), self.word(0)]);
        let kind = if atomic == Atomic::Like(Op::AtomicLoad) {
            AccessKind::Read
        } else {
            AccessKind::Update
        };
        let at = [self.atomic_access(place, datum, kind, order)?, place.address];
        let (op, operand) = match (atomic, values) {
            (Atomic::Like(Op::AtomicLoad), _) => {
                return Ok(self.builder.emit(ir::Op::Load { offset: 0 }, ty, &at));
            }
            (Atomic::CompareExchangeFloat, &[expected, new]) => {
                return self.exchange_float(place, order, datum, [expected, new]);
            }
            (_, &[expected, new]) => {
                return Ok(self.update(Update::CompareExchange, &[at[0], at[1], new, expected]));
            }
            (Atomic::Like(op @ Op::AtomicIIncrement), _) => (op, self.number(ty, 1)),
            (Atomic::Like(op @ Op::AtomicIDecrement), _) => (op, self.number(ty, u64::MAX)),
            (Atomic::Like(op @ Op::AtomicISub), &[x]) => (op, self.builder.ineg(x)),
            (Atomic::SubtractFloat, &[x]) => {
                (Op::AtomicFAddEXT, self.builder.bxor_imm(x, ty.sign_bit()))
            }
            (Atomic::Like(op), &[x]) => (op, x),
            _ => bail!("an operand is missing"),
        };
        let is_float = matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT);
        let update = update(op).ok_or_else(|| error!("Op{op:?} is not supported"))?;
        let operand = match (update, ty.bytes()) {
            (Update::Combine(combine), 2) if is_float => {
                return self.update_half(combine, at, operand);
            }
            (_, 4) if is_float => self.resize(operand, ir::Type::F32),
            (_, 8) if is_float => self.resize(operand, ir::Type::F64),
            _ if is_float => bail!("there are no floats of one byte"),
            _ => operand,
        };
        Ok(self.update(update, &[at[0], at[1], operand]))
    }

    /// Compares as numbers, so that a NaN equals nothing and both zeros are equal.
    fn exchange_float(
        &mut self,
        place: &Pointer,
        order: [Value; 2],
        datum: Scalar,
        [expected, new]: [Value; 2],
    ) -> Result<Value> {
        let ty = datum.machine_type();
        ensure!(ty.bytes() > 1, "there are no floats of one byte");
        let magnitude = self.builder.band_imm(expected, !ty.sign_bit());
        let infinity = FloatFormat::new(ty.bits().into()).infinity();
        let is_nan = self.builder.icmp_imm(IntCC::UnsignedGreaterThan, magnitude, infinity);
        let new = self.builder.select(is_nan, expected, new);
        let [attempt, done] = [(); 2].map(|()| self.builder.create_block());
        let tried = self.builder.append_block_param(attempt, ty);
        self.builder.jump(attempt, &[expected]);
        self.builder.switch_to_block(attempt);
        let access = self.atomic_access(place, datum, AccessKind::Update, order)?;
        let found = self.update(Update::CompareExchange, &[access, place.address, new, tried]);
        let (difference, other_zero) =
            (self.builder.bxor(found, tried), self.number(ty, ty.sign_bit()));
        let difference = self.builder.bxor(difference, other_zero);
        let mismatch = self.builder.bor(difference, magnitude);
        self.builder.brif(mismatch, done, &[], attempt, &[found]);
        self.builder.switch_to_block(done);
        Ok(found)
    }
}
