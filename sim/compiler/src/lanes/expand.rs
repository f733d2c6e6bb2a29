//! Arithmetic in lanes, with what vector instructions lack put in terms of what they have.

use zesim_contract::{Rounding, Routine, Target};

use super::plan::Shape;
use super::widener::Widener;
use crate::ir::Binary::{self, *};
use crate::ir::Type::{F64, I32, I64};
use crate::ir::{Builder, IntCC, Op, Type, Value, Values};

impl Widener<'_> {
    pub(super) fn compute(&mut self, value: Value) -> Value {
        let inst = &self.source[value];
        let operand = |&arg: &Value| match self.plan.shapes[value] {
            Shape::Linear(_) => self.as_held(arg),
            _ => self.value(arg),
        };
        let args: Values = inst.args.iter().map(operand).collect();
        if self.variant.target == Target::Scalar {
            return self.for_any_processor(inst.op, inst.ty, &args);
        }
        let is_varying = args.iter().any(|&arg| self.out.is_varying(arg));
        match (inst.op, inst.ty) {
            _ if !is_varying => self.out.emit(inst.op, inst.ty, &args),
            (Op::Binary(binary @ (DivU | DivS | RemU | RemS)), _) => {
                self.division(binary, args[0], args[1])
            }
            (Op::Binary(binary), I64) => wide_binary(&mut self.out, binary, args[0], args[1]),
            (Op::Compare(condition), _) => compare(&mut self.out, condition, args[0], args[1]),
            _ => self.out.emit(inst.op, inst.ty, &args),
        }
    }

    /// The first x86-64 processors can neither round nor fuse.
    fn for_any_processor(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let routine = match op {
            Op::Fma if ty == F64 => return self.on_host(Routine::Fma, ty, args),
            Op::Fma => return self.on_host(Routine::FmaFloat, ty, args),
            Op::Round(Rounding::Nearest) => Routine::Rint,
            Op::Round(Rounding::TowardZero) => Routine::Trunc,
            Op::Round(Rounding::Up) => Routine::Ceil,
            Op::Round(Rounding::Down) => Routine::Floor,
            _ => return self.out.emit(op, ty, args),
        };
        let wide = self.out.convert_float(F64, args[0]);
        let whole = self.on_host(routine, F64, &[wide]);
        self.out.convert_float(ty, whole)
    }

    fn division(&mut self, binary: Binary, x: Value, y: Value) -> Value {
        let is_remainder = matches!(binary, RemU | RemS);
        if self.out.type_of(x) != I64 {
            return divide_32(&mut self.out, matches!(binary, DivS | RemS), is_remainder, x, y);
        }
        if binary == DivS && self.out.known(y).is_some_and(|y| y.is_power_of_two() && y < 1 << 63) {
            return divide_by_shift(&mut self.out, x, y);
        }
        // Most 64-bit numbers are indexes that would fit in 32.
        let (low_x, low_y) = (self.out.low_half(x), self.out.low_half(y));
        let low_y = self.out.binary_imm(MaxU, low_y, 1);
        let narrow = divide_32(&mut self.out, false, is_remainder, low_x, low_y);
        let (usual, both) = (self.out.widen(narrow, false), self.out.bor(x, y));
        let (usual, high) = (self.out.spread(usual), self.out.ushr_imm(both, 32));
        let is_large = self.out.test(high);
        let large = self.lanes_where(is_large, self.mask);
        self.out.unless(large, usual, |out| out.binary(binary, x, y))
    }
}

fn divide_32(out: &mut Builder, is_signed: bool, is_remainder: bool, x: Value, y: Value) -> Value {
    let quotient = match is_signed {
        _ if out.is_varying(y) => divide_as_doubles(out, is_signed, x, y),
        true if out.known(y).is_some_and(|y| y.is_power_of_two() && y < 1 << 31) => {
            divide_by_shift(out, x, y)
        }
        true => {
            let [size_x, size_y] = [x, y].map(|it| {
                let negated = out.ineg(it);
                if out.is_non_negative(it) { it } else { out.smax(it, negated) }
            });
            let (size, signs) = (divide_by_uniform(out, size_x, size_y), out.bxor(x, y));
            let sign = out.sshr_imm(signs, 31);
            let flipped = out.bxor(size, sign);
            out.isub(flipped, sign)
        }
        false => divide_by_uniform(out, x, y),
    };
    if !is_remainder {
        return quotient;
    }
    let product = out.imul(quotient, y);
    out.isub(x, product)
}

/// A signed division by a constant power of two.
fn divide_by_shift(out: &mut Builder, x: Value, y: Value) -> Value {
    let (less, is_negative) =
        (out.iadd_imm(y, u64::MAX), out.compare_imm(IntCC::SignedLessThan, x, 0));
    let raised = out.iadd(x, less);
    let (biased, count) = (out.select(is_negative, raised, x), out.ctz(y));
    if out.type_of(x) == I64 {
        wide_binary(out, ShrS, biased, count)
    } else {
        out.sshr(biased, count)
    }
}

/// A `double` holds both operands exactly, and their quotient closely enough.
fn divide_as_doubles(out: &mut Builder, is_signed: bool, x: Value, y: Value) -> Value {
    let [x, y] = [x, y].map(|it| out.int_to_float(F64, it, is_signed));
    let quotient = out.fdiv(x, y);
    if is_signed {
        return out.emit(Op::FloatToInt, I32, &[quotient]);
    }
    // Added to 2^52, a whole number lies in the low bits.
    let (whole, offset) = (out.round(Rounding::TowardZero, quotient), out.real(F64, 2f64.powi(52)));
    let sum = out.fadd(whole, offset);
    out.resize(sum, I32)
}

/// Granlund and Montgomery's multiplication, whose factor is computed once for all lanes.
fn divide_by_uniform(out: &mut Builder, x: Value, y: Value) -> Value {
    let divisor = out.widen(y, false);
    let (doubled, one) = (out.iadd(divisor, divisor), out.word(1));
    let below_double = out.isub(doubled, one);
    let logarithm = out.emit(Op::Highest, I64, &[below_double]);
    let power = out.ishl(one, logarithm);
    let excess = out.isub(power, divisor);
    let scaled = out.ishl_imm(excess, 32);
    let factor = out.udiv(scaled, divisor);
    let factor = out.iadd(factor, one);
    let (factor, logarithm) = (out.low_half(factor), out.low_half(logarithm));
    let first_shift = out.binary_imm(MinU, logarithm, 1);
    let second_shift = out.isub(logarithm, first_shift);
    let high = out.umulhi(x, factor);
    let rest = out.isub(x, high);
    let half = out.ushr(rest, first_shift);
    let sum = out.iadd(high, half);
    out.ushr(sum, second_shift)
}

fn wide_binary(out: &mut Builder, binary: Binary, x: Value, y: Value) -> Value {
    let condition = match binary {
        MinU => IntCC::UnsignedLessThan,
        MaxU => IntCC::UnsignedGreaterThan,
        MinS => IntCC::SignedLessThan,
        MaxS => IntCC::SignedGreaterThan,
        ShrS => {
            let sign_bit = out.word(1 << 63);
            let (shifted, sign) = (out.binary(ShrU, x, y), out.binary(ShrU, sign_bit, y));
            let flipped = out.bxor(shifted, sign);
            return out.isub(flipped, sign);
        }
        // One more or less than a power of two is cheaper than three partial products.
        Mul if let Some(factor @ 3..) = out.known(y).filter(|&it| (it ^ 1).is_power_of_two()) => {
            let shifted = out.binary_imm(Shl, x, factor.ilog2().into());
            return if factor & 1 == 1 { out.iadd(shifted, x) } else { shifted };
        }
        _ => return out.binary(binary, x, y),
    };
    let is_first = out.compare(condition, x, y);
    out.select(is_first, x, y)
}

/// Compares a small varying number with a uniform one in 32 bits, by bounding the latter.
fn compare(out: &mut Builder, condition: IntCC, x: Value, y: Value) -> Value {
    let (condition, x, y) =
        if out.is_varying(x) { (condition, x, y) } else { (condition.swapped(), y, x) };
    if out.type_of(x) != I64 || out.is_varying(y) || out.func[x].max >= u32::MAX.into() {
        return out.compare(condition, x, y);
    }
    if !condition.is_signed() {
        let bounded = out.binary_imm(MinU, y, u32::MAX.into());
        return out.compare(condition, x, bounded);
    }
    if out.func[x].max >= i32::MAX as u64 {
        return out.compare(condition, x, y);
    }
    let bounded = out.binary_imm(MinS, y, i32::MAX as u64);
    let bounded = out.binary_imm(MaxS, bounded, u64::MAX);
    let (x, y) = (out.low_half(x), out.low_half(bounded));
    out.compare(condition, x, y)
}
