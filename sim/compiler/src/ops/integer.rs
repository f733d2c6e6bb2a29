//! Integer arithmetic at any width from 1 to 64 bits, one component at a time.

use std::cmp::Ordering;

use zesim_contract::Routine;

use super::Scalar;
use super::emitter::Emitter;

/// How an operation reads an integer, whose type does not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

use crate::ir::{IntCC, Type, Value};
use Sign::{Signed, Unsigned};

impl Sign {
    /// The least and the greatest integer of a width.
    pub(super) fn range(self, width: u64) -> (i128, i128) {
        match self {
            Signed => (-1 << (width - 1), (1 << (width - 1)) - 1),
            Unsigned => (0, (1 << width) - 1),
        }
    }
}

impl Emitter<'_> {
    fn spare_bits(self) -> u64 {
        u64::from(self.scalar.machine_type().bits()) - self.width()
    }

    pub(super) fn all_ones(self) -> Value {
        self.int(u64::MAX >> (64 - self.width()))
    }

    /// Clears the spare bits.
    pub(super) fn wrap(self, x: Value) -> Value {
        if self.spare_bits() == 0 { x } else { self.band(x, self.all_ones()) }
    }

    /// Fills the spare bits as the sign demands.
    pub(super) fn fill(self, sign: Sign, x: Value) -> Value {
        if sign == Unsigned || self.spare_bits() == 0 {
            return x;
        }
        let spare = self.int(self.spare_bits());
        self.sshr(self.ishl(x, spare), spare)
    }

    /// Zero-extends or truncates any integer to this type.
    pub(super) fn resize(self, x: Value) -> Value {
        self.of(Scalar::Int(self.type_of(x).bits() as u8)).extend(Unsigned, x, self.scalar)
    }

    /// Extends or truncates an integer of this type to another.
    pub(super) fn extend(self, sign: Sign, x: Value, to: Scalar) -> Value {
        let (x, ty) = (self.fill(sign, x), to.machine_type());
        let order = ty.bits().cmp(&self.scalar.machine_type().bits());
        let resized = self.build(|builder| match (order, sign) {
            (Ordering::Less, _) => builder.ireduce(ty, x),
            (Ordering::Equal, _) => x,
            (Ordering::Greater, Signed) => builder.sextend(ty, x),
            (Ordering::Greater, Unsigned) => builder.uextend(ty, x),
        });
        self.of(to).wrap(resized)
    }

    pub(super) fn extend_to_long(self, sign: Sign, x: Value) -> Value {
        self.extend(sign, x, Scalar::Int(64))
    }

    /// `condition` is the signed form of the comparison.
    pub(super) fn compare(self, sign: Sign, condition: IntCC, [x, y]: [Value; 2]) -> Value {
        let condition = if sign == Signed { condition } else { condition.unsigned() };
        self.icmp(condition, self.fill(sign, x), self.fill(sign, y))
    }

    pub(super) fn less(self, sign: Sign, x: Value, y: Value) -> Value {
        self.compare(sign, IntCC::SignedLessThan, [x, y])
    }

    pub(super) fn is_negative(self, x: Value) -> Value {
        self.less(Signed, x, self.int(0))
    }

    pub(super) fn is_nonzero(self, x: Value) -> Value {
        self.icmp(IntCC::NotEqual, x, self.int(0))
    }

    pub(super) fn min(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        match sign {
            Signed => self.wrap(self.smin(self.fill(sign, x), self.fill(sign, y))),
            Unsigned => self.umin(x, y),
        }
    }

    pub(super) fn max(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        match sign {
            Signed => self.wrap(self.smax(self.fill(sign, x), self.fill(sign, y))),
            Unsigned => self.umax(x, y),
        }
    }

    pub(super) fn clamp(self, sign: Sign, [x, low, high]: [Value; 3]) -> Value {
        self.min(sign, [self.max(sign, [x, low]), high])
    }

    pub(super) fn abs(self, x: Value) -> Value {
        self.select(self.is_negative(x), self.ineg(x), x)
    }

    pub(super) fn abs_diff(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        self.select(self.less(sign, x, y), self.isub(y, x), self.isub(x, y))
    }

    /// The divisor, or 1 in place of those that trap: 0, and -1 if signed.
    fn safe_divisor(self, sign: Sign, y: Value) -> Value {
        let is_safe = self.constant(y).is_some_and(|y| y != 0 && y >> (self.width() - 1) == 0);
        let (y, one) = (self.fill(sign, y), self.int(1));
        match sign {
            _ if is_safe => y,
            Signed => {
                let traps = self.icmp(IntCC::UnsignedLessThanOrEqual, self.iadd(y, one), one);
                self.select(traps, one, y)
            }
            Unsigned => self.umax(y, one),
        }
    }

    pub(super) fn divide(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        let divisor = self.safe_divisor(sign, y);
        if sign == Unsigned {
            return self.udiv(x, divisor);
        }
        let quotient = self.sdiv(self.fill(sign, x), divisor);
        if divisor == y {
            return quotient;
        }
        self.select(self.icmp(IntCC::Equal, y, self.all_ones()), self.ineg(x), quotient)
    }

    /// The remainder with the dividend's sign.
    pub(super) fn remainder(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        let divisor = self.safe_divisor(sign, y);
        match sign {
            Signed => self.wrap(self.srem(self.fill(sign, x), divisor)),
            Unsigned => self.urem(x, divisor),
        }
    }

    /// The remainder with the divisor's sign.
    pub(super) fn modulo(self, [x, y]: [Value; 2]) -> Value {
        let rest = self.remainder(Signed, [x, y]);
        let has_wrong_sign = self.band(self.is_nonzero(rest), self.is_negative(self.bxor(rest, y)));
        self.select(has_wrong_sign, self.iadd(rest, y), rest)
    }

    pub(super) fn shift_right(self, sign: Sign, [x, count]: [Value; 2]) -> Value {
        match sign {
            Signed => self.wrap(self.sshr(self.fill(sign, x), count)),
            Unsigned => self.ushr(x, count),
        }
    }

    /// The wrapped sum, and whether it overflowed.
    pub(super) fn add_overflow(self, sign: Sign, [x, y]: [Value; 2]) -> [Value; 2] {
        let sum = self.wrap(self.iadd(x, y));
        match sign {
            Signed => [sum, self.is_negative(self.band(self.bxor(sum, x), self.bxor(sum, y)))],
            Unsigned => [sum, self.less(sign, sum, x)],
        }
    }

    pub(super) fn sub_overflow(self, sign: Sign, [x, y]: [Value; 2]) -> [Value; 2] {
        let rest = self.wrap(self.isub(x, y));
        match sign {
            Signed => [rest, self.is_negative(self.band(self.bxor(x, y), self.bxor(rest, x)))],
            Unsigned => [rest, self.less(sign, x, y)],
        }
    }

    pub(super) fn mul_overflow(self, sign: Sign, operands: [Value; 2]) -> [Value; 2] {
        let [low, high] = self.mul_extended(sign, operands);
        let expected = match sign {
            Signed => self.shift_right(sign, [low, self.int(self.width() - 1)]),
            Unsigned => self.int(0),
        };
        [low, self.icmp(IntCC::NotEqual, high, expected)]
    }

    /// The low and the high half of the product.
    pub(super) fn mul_extended(self, sign: Sign, operands: [Value; 2]) -> [Value; 2] {
        let (long, width) = (self.long(), self.width());
        let [x, y] = operands.map(|x| self.extend_to_long(sign, x));
        let low = long.imul(x, y);
        let top = || if sign == Signed { long.smulhi(x, y) } else { long.umulhi(x, y) };
        let high = match width {
            ..=32 => long.ushr(low, long.int(width)),
            64 => top(),
            _ => long.bor(long.ishl(top(), long.int(64 - width)), long.ushr(low, long.int(width))),
        };
        [self.resize(low), self.resize(high)]
    }

    pub(super) fn mul_high(self, sign: Sign, operands: [Value; 2]) -> Value {
        self.mul_extended(sign, operands)[1]
    }

    /// The end of the range on the side of `x`.
    fn limit(self, sign: Sign, x: Value) -> Value {
        let (least, greatest) = sign.range(self.width());
        let greatest = self.int(greatest as u64);
        match sign {
            Signed => self.select(self.is_negative(x), self.int(least as u64), greatest),
            Unsigned => greatest,
        }
    }

    pub(super) fn add_saturating(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        let [sum, overflowed] = self.add_overflow(sign, [x, y]);
        self.select(overflowed, self.limit(sign, x), sum)
    }

    pub(super) fn sub_saturating(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        let [rest, overflowed] = self.sub_overflow(sign, [x, y]);
        let limit = if sign == Signed { self.limit(sign, x) } else { self.int(0) };
        self.select(overflowed, limit, rest)
    }

    pub(super) fn shl_saturating(self, sign: Sign, [x, count]: [Value; 2]) -> Value {
        let shifted = self.wrap(self.ishl(x, count));
        let fits = self.icmp(IntCC::Equal, self.shift_right(sign, [shifted, count]), x);
        self.select(fits, shifted, self.limit(sign, x))
    }

    pub(super) fn mad_saturating(self, sign: Sign, operands: [Value; 3]) -> Value {
        let routine =
            Routine::MadSaturating { width: self.width() as u8, is_signed: sign == Signed };
        self.resize(self.call(routine, &operands.map(|x| self.extend_to_long(sign, x)), Type::I64))
    }

    /// The mean, rounded down, without overflow.
    pub(super) fn half_add(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        self.iadd(self.band(x, y), self.shift_right(sign, [self.bxor(x, y), self.int(1)]))
    }

    /// The mean, rounded up, without overflow.
    pub(super) fn rounded_half_add(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        self.isub(self.bor(x, y), self.shift_right(sign, [self.bxor(x, y), self.int(1)]))
    }

    /// Multiplies by the low 16 bits of `y`.
    pub(super) fn mul_short(self, sign: Sign, [x, y]: [Value; 2]) -> Value {
        let short = self.of(Scalar::Int(16));
        self.imul(x, short.extend(sign, short.resize(y), self.scalar))
    }

    pub(super) fn leading_zeros(self, x: Value) -> Value {
        self.isub(self.clz(x), self.int(self.spare_bits()))
    }

    pub(super) fn trailing_zeros(self, x: Value) -> Value {
        self.umin(self.ctz(x), self.int(self.width()))
    }

    pub(super) fn reverse_bits(self, x: Value) -> Value {
        self.ushr(self.bitrev(x), self.int(self.spare_bits()))
    }

    pub(super) fn reverse_bytes(self, x: Value) -> Value {
        if self.width() <= 8 { x } else { self.ushr(self.bswap(x), self.int(self.spare_bits())) }
    }

    /// A count modulo the width, and what is left of the width but one.
    fn funnel_counts(self, count: Value) -> [Value; 2] {
        let count = self.urem(count, self.int(self.width()));
        [count, self.isub(self.int(self.width() - 1), count)]
    }

    /// The high half of `high:low` shifted left.
    pub(super) fn funnel_left(self, [high, low, count]: [Value; 3]) -> Value {
        if high == low && self.spare_bits() == 0 {
            return self.rotl(high, count);
        }
        let [count, rest] = self.funnel_counts(count);
        self.bor(self.ishl(high, count), self.ushr(self.ushr(low, self.int(1)), rest))
    }

    /// The low half of `high:low` shifted right.
    pub(super) fn funnel_right(self, [high, low, count]: [Value; 3]) -> Value {
        let [count, rest] = self.funnel_counts(count);
        self.bor(self.ushr(low, count), self.ishl(self.ishl(high, self.int(1)), rest))
    }

    fn low_bits(self, count: Value) -> Value {
        let one = self.int(1);
        let is_part = self.less(Unsigned, count, self.int(self.width()));
        self.select(is_part, self.isub(self.ishl(one, count), one), self.all_ones())
    }

    pub(super) fn insert_field(self, [base, field, offset, count]: [Value; 4]) -> Value {
        self.bitselect(self.ishl(self.low_bits(count), offset), self.ishl(field, offset), base)
    }

    pub(super) fn extract_field(self, sign: Sign, [base, offset, count]: [Value; 3]) -> Value {
        let mask = self.low_bits(count);
        let field = self.band(self.ushr(base, offset), mask);
        if sign == Unsigned {
            return field;
        }
        let sign_bit = self.bxor(mask, self.ushr(mask, self.int(1)));
        self.isub(self.bxor(field, sign_bit), sign_bit)
    }

    /// Each bit is the bit of `table` whose index has the bits of `a` (lowest), `b` and `c`.
    pub(super) fn look_up_bits(self, [a, b, c, table]: [Value; 4]) -> Value {
        let entry = |index| self.ineg(self.band(self.ushr(table, self.int(index)), self.int(1)));
        let by_a = |index| self.bitselect(a, entry(index + 1), entry(index));
        let by_b = |index| self.bitselect(b, by_a(index + 2), by_a(index));
        self.bitselect(c, by_b(4), by_b(0))
    }
}
