//! Takes an address apart, so that rows can be recognised and indexes can stay in 32 bits.

use super::plan::Shape;
use super::widener::{Address, Index, Widener};
use crate::ir::Type::{I32, I64};
use crate::ir::{Binary, Op, Value};

/// How far the search goes into the operands.
const DEPTH: u32 = 8;

impl Widener<'_> {
    pub(super) fn address(&mut self, value: Value) -> Address {
        self.split(value, DEPTH)
    }

    fn split(&mut self, value: Value, depth: u32) -> Address {
        if let Shape::Linear(stride) = self.plan.shapes[value] {
            return Address { base: self.as_held(value), stride, index: None };
        }
        depth.checked_sub(1).and_then(|depth| self.split_operands(value, depth)).unwrap_or_else(
            || {
                let value = self.value(value);
                self.indexed_by(value, true)
            },
        )
    }

    fn indexed_by(&mut self, value: Value, is_signed: bool) -> Address {
        if self.out.type_of(value) == I64 && self.out.func[value].max <= i32::MAX as u64 {
            let low = self.out.low_half(value);
            return self.indexed_by(low, true);
        }
        let is_signed = is_signed || self.out.is_non_negative(value);
        Address {
            base: self.out.word(0),
            stride: 0,
            index: Some(Index { value, is_signed, scale: 1 }),
        }
    }

    fn split_operands(&mut self, value: Value, depth: u32) -> Option<Address> {
        let inst = &self.source[value];
        let constant = || self.source.constant(inst.args[1]);
        match inst.op {
            Op::Binary(binary @ (Binary::Add | Binary::Sub)) => {
                let (x, y) = (self.split(inst.args[0], depth), self.split(inst.args[1], depth));
                let y = self.scaled(y, if binary == Binary::Add { 1 } else { u64::MAX });
                self.sum(x, y)
            }
            Op::Binary(binary @ (Binary::Mul | Binary::Shl)) => {
                let factor =
                    if binary == Binary::Mul { constant()? } else { 1 << (constant()? & 63) };
                let x = self.split(inst.args[0], depth);
                Some(self.scaled(x, factor))
            }
            Op::Extend { is_signed } => Some(self.extended(inst.args[0], is_signed)),
            _ => None,
        }
    }

    /// A linear index could wrap around between two lanes, but then they cannot both be valid.
    fn extended(&mut self, index: Value, is_signed: bool) -> Address {
        let (Shape::Linear(stride), true) =
            (self.plan.shapes[index], self.variant.has_small_allocations)
        else {
            let is_non_negative = self.source[index].max <= i32::MAX as u64;
            let value = self.value(index);
            let value = self.out.bitcast(I32, value);
            return self.indexed_by(value, is_signed || is_non_negative);
        };
        // So it counts from the first active lane, as those before it may have wrapped.
        let (stride, start) = (I32.sign_extend(stride) as u64, self.as_held(index));
        let first = self.out.emit(Op::Lowest, I64, &[self.mask]);
        let distance = self.out.imul_imm(first, stride);
        let short_distance = self.out.low_half(distance);
        let at_first = self.out.iadd(start, short_distance);
        let at_first = self.out.widen(at_first, is_signed);
        Address { base: self.out.isub(at_first, distance), stride, index: None }
    }

    fn scaled(&mut self, address: Address, factor: u64) -> Address {
        Address {
            base: self.out.imul_imm(address.base, factor),
            stride: address.stride.wrapping_mul(factor),
            index: address.index.map(|it| Index { scale: it.scale.wrapping_mul(factor), ..it }),
        }
    }

    fn sum(&mut self, x: Address, y: Address) -> Option<Address> {
        let index = match (x.index, y.index) {
            (Some(x), Some(y)) => Some(self.merged(x, y)?),
            (x, y) => x.or(y),
        };
        let stride = x.stride.wrapping_add(y.stride);
        Some(Address { base: self.out.iadd(x.base, y.base), stride, index })
    }

    /// One index for two, if it is sure to fit in 32 bits.
    fn merged(&mut self, x: Index, y: Index) -> Option<Index> {
        let scale = 1u64 << (x.scale | y.scale).trailing_zeros().min(3);
        let reach = |it: Index| self.out.func[it.value].max.checked_mul(it.scale / scale);
        if reach(x)?.checked_add(reach(y)?)? > i32::MAX as u64 {
            return None;
        }
        let [x, y] = [x, y].map(|it| self.in_steps_of(it, scale));
        Some(Index { value: self.out.iadd(x, y), is_signed: true, scale })
    }

    /// The low 32 bits of an index, counted in smaller steps.
    fn in_steps_of(&mut self, index: Index, scale: u64) -> Value {
        let low = self.out.ireduce(I32, index.value);
        self.out.imul_imm(low, index.scale / scale)
    }

    pub(super) fn spelt_out(&mut self, address: Address) -> Value {
        let mut sum = address.base;
        if address.stride != 0 {
            let ramp = self.out.ramp(I64, address.stride);
            sum = self.out.iadd(ramp, sum);
        }
        let Some(Index { value, is_signed, scale }) = address.index else { return sum };
        let wide =
            if is_signed { self.out.sextend(I64, value) } else { self.out.uextend(I64, value) };
        let offset = self.out.imul_imm(wide, scale);
        self.out.iadd(offset, sum)
    }

    /// The base, signed index and scale for a gather. `near` is an address that every valid one is
    /// less than 2 GiB from, if there is one.
    pub(super) fn for_gather(
        &mut self,
        address: Address,
        near: Option<Value>,
    ) -> (Value, Value, u8) {
        let Address { base, stride, index } = address;
        let ramp = Index { value: self.out.ramp(I32, 1), is_signed: true, scale: stride };
        let single = match index {
            None if stride.cast_signed().unsigned_abs() < 1 << 24 => {
                return (base, self.out.ramp(I32, stride), 1);
            }
            Some(index) if stride == 0 && matches!(index.scale, 1 | 2 | 4 | 8) => Some(index),
            Some(index) => self.merged(index, ramp),
            None => None,
        };
        let is_narrow = |this: &Self, it: &Index| this.out.type_of(it.value) != I64;
        let (base, value, scale) = match (single, near) {
            (Some(it), _) if it.is_signed && (near.is_none() || is_narrow(self, &it)) => {
                (base, it.value, it.scale)
            }
            (_, Some(near)) => {
                let distance = self.out.isub(base, near);
                let (start, ramp) = (self.out.low_half(distance), self.in_steps_of(ramp, 1));
                let steps = index.map_or(self.out.number(I32, 0), |it| self.in_steps_of(it, 1));
                let fixed = self.out.iadd(ramp, start);
                (near, self.out.iadd(steps, fixed), 1)
            }
            // The instruction extends by the sign, so the index is moved down and the base up.
            (Some(it), None) => {
                let lowered = self.out.bxor_imm(it.value, 1 << 31);
                (self.out.iadd_imm(base, it.scale << 31), lowered, it.scale)
            }
            (None, None) => {
                let none = self.out.word(0);
                (base, self.spelt_out(Address { base: none, ..address }), 1)
            }
        };
        (base, self.out.spread(value), scale as u8)
    }
}
