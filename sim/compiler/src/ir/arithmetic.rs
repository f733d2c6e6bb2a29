//! Arithmetic on every type, in terms of the few operations that the back end has.
//!
//! A test gives a byte that holds 0 or 1, a condition is any integer, and a shift takes its count
//! modulo the width.

use zesim_contract::Rounding;

use super::builder::Builder;
use super::function::Value;
use super::op::Binary::{self, *};
use super::op::Type::{self, Bool, F64, I8, I32, I64};
use super::op::{Combine, FloatCC, IntCC, Op};

macro_rules! integer_operations {
    ($($name:ident $binary:ident $is_signed:literal),*) => {$(
        pub(crate) fn $name(&mut self, x: Value, y: Value) -> Value {
            self.at_any_width($binary, $is_signed, x, y)
        }
    )*};
}

macro_rules! plain_operations {
    ($($name:ident $binary:ident),*) => {$(
        pub(crate) fn $name(&mut self, x: Value, y: Value) -> Value {
            self.binary($binary, x, y)
        }
    )*};
}

macro_rules! with_constants {
    ($($name:ident $operation:ident),*) => {$(
        pub(crate) fn $name(&mut self, x: Value, y: u64) -> Value {
            let y = self.number(self.type_of(x), y);
            self.$operation(x, y)
        }
    )*};
}

impl Builder {
    integer_operations! {
        iadd Add false, isub Sub false, imul Mul false,
        udiv DivU false, sdiv DivS true, urem RemU false, srem RemS true,
        umin MinU false, umax MaxU false, smin MinS true, smax MaxS true
    }

    plain_operations! {
        band And, bor Or, bxor Xor, umulhi MulHighU, smulhi MulHighS,
        fadd FAdd, fsub FSub, fmul FMul, fdiv FDiv
    }

    with_constants! {
        iadd_imm iadd, imul_imm imul, band_imm band, bxor_imm bxor,
        ishl_imm ishl, ushr_imm ushr, sshr_imm sshr
    }

    pub(crate) fn bitcast(&mut self, ty: Type, x: Value) -> Value {
        self.emit(Op::Bitcast, ty, &[x])
    }

    /// An integer of up to 32 bits as one of 32, and a wider one as it is.
    fn fill(&mut self, x: Value, is_signed: bool) -> Value {
        let ty = self.type_of(x);
        let Some(spare @ 1..) = 32u32.checked_sub(ty.bits()) else { return x };
        let held = self.bitcast(I32, x);
        if !is_signed || self.func[x].max < ty.sign_bit() {
            return held;
        }
        let raised = self.binary_imm(Shl, held, spare.into());
        self.binary_imm(ShrS, raised, spare.into())
    }

    pub(crate) fn ireduce(&mut self, ty: Type, x: Value) -> Value {
        let low = match self.type_of(x) {
            from if from == ty => return x,
            I64 => self.low_half(x),
            _ => self.bitcast(I32, x),
        };
        let kept = self.binary_imm(And, low, ty.all_ones());
        self.bitcast(ty, kept)
    }

    fn extend(&mut self, ty: Type, x: Value, is_signed: bool) -> Value {
        let filled = self.fill(x, is_signed);
        match ty {
            I64 if self.type_of(x) != I64 => self.widen(filled, is_signed),
            _ => self.ireduce(ty, filled),
        }
    }

    pub(crate) fn uextend(&mut self, ty: Type, x: Value) -> Value {
        self.extend(ty, x, false)
    }

    pub(crate) fn sextend(&mut self, ty: Type, x: Value) -> Value {
        self.extend(ty, x, true)
    }

    /// The same bits as another type, cut short or padded with zeros.
    pub(crate) fn resize(&mut self, x: Value, to: Type) -> Value {
        let from = self.type_of(x);
        if from == to {
            return x;
        }
        let bits = match from {
            Bool => self.emit(Op::FromBool, I32, &[x]),
            _ => self.bitcast(from.as_int(), x),
        };
        let resized = self.uextend(to.as_int(), bits);
        self.bitcast(to, resized)
    }

    /// The bits of values of one size, side by side from the lowest.
    pub(crate) fn packed(&mut self, values: &[Value], ty: Type) -> Value {
        let wide = if ty.is_wide() { I64 } else { I32 };
        let mut bits = self.number(wide, 0);
        for (index, &value) in (0..).zip(values) {
            let own = self.resize(value, wide);
            let moved = self.ishl_imm(own, index * u64::from(self.type_of(value).bits()));
            bits = self.bor(bits, moved);
        }
        self.resize(bits, ty)
    }

    /// One of the values that some bits were packed from.
    pub(crate) fn unpacked(&mut self, bits: Value, index: u32, ty: Type) -> Value {
        let bits = self.resize(bits, self.type_of(bits).as_int());
        let moved = self.ushr_imm(bits, (index * ty.bits()).into());
        self.resize(moved, ty)
    }

    fn at_any_width(&mut self, binary: Binary, is_signed: bool, x: Value, y: Value) -> Value {
        let (full_x, full_y) = (self.fill(x, is_signed), self.fill(y, is_signed));
        let result = self.binary(binary, full_x, full_y);
        self.ireduce(self.type_of(x), result)
    }

    pub(crate) fn ineg(&mut self, x: Value) -> Value {
        let zero = self.number(self.type_of(x), 0);
        self.isub(zero, x)
    }

    pub(crate) fn band_not(&mut self, x: Value, y: Value) -> Value {
        let inverse = self.not(y);
        self.band(x, inverse)
    }

    pub(crate) fn bitselect(&mut self, mask: Value, ones: Value, zeros: Value) -> Value {
        let differences = self.bxor(ones, zeros);
        let changes = self.band(differences, mask);
        self.bxor(zeros, changes)
    }

    fn shift(&mut self, binary: Binary, x: Value, count: Value) -> Value {
        let ty = self.type_of(x);
        let count = self.resize(count, ty);
        let count = self.band_imm(count, u64::from(ty.bits()) - 1);
        self.at_any_width(binary, binary == ShrS, x, count)
    }

    pub(crate) fn ishl(&mut self, x: Value, count: Value) -> Value {
        self.shift(Shl, x, count)
    }

    pub(crate) fn ushr(&mut self, x: Value, count: Value) -> Value {
        self.shift(ShrU, x, count)
    }

    pub(crate) fn sshr(&mut self, x: Value, count: Value) -> Value {
        self.shift(ShrS, x, count)
    }

    pub(crate) fn rotl(&mut self, x: Value, count: Value) -> Value {
        let rest = self.ineg(count);
        let (high, low) = (self.ishl(x, count), self.ushr(x, rest));
        self.bor(high, low)
    }

    /// Each pair of neighbouring fields of `bits` bits, as its low and its high one.
    fn fields(&mut self, x: Value, bits: u64) -> [Value; 2] {
        let mask = u64::MAX / ((1 << bits) + 1);
        let high = self.ushr_imm(x, bits);
        [self.band_imm(x, mask), self.band_imm(high, mask)]
    }

    pub(crate) fn popcnt(&mut self, x: Value) -> Value {
        let ty = self.type_of(x);
        let mut sums = self.fill(x, false);
        for bits in [1, 2, 4] {
            let [low, high] = self.fields(sums, bits);
            sums = self.iadd(low, high);
        }
        for bits in [8, 16, 32].into_iter().filter(|&bits| bits < ty.bits()) {
            let high = self.ushr_imm(sums, bits.into());
            sums = self.iadd(sums, high);
        }
        let count = self.band_imm(sums, 0x7f);
        self.ireduce(ty, count)
    }

    pub(crate) fn clz(&mut self, mut x: Value) -> Value {
        for step in 0..self.type_of(x).bits().ilog2() {
            let lower = self.ushr_imm(x, 1 << step);
            x = self.bor(x, lower);
        }
        let above = self.not(x);
        self.popcnt(above)
    }

    pub(crate) fn ctz(&mut self, x: Value) -> Value {
        let less = self.iadd_imm(x, u64::MAX);
        let below = self.band_not(less, x);
        self.popcnt(below)
    }

    /// Reverses the order of the fields of `1 << first_step` bits.
    fn reverse(&mut self, mut x: Value, first_step: u32) -> Value {
        for step in first_step..self.type_of(x).bits().ilog2() {
            let [low, high] = self.fields(x, 1 << step);
            let raised = self.ishl_imm(low, 1 << step);
            x = self.bor(raised, high);
        }
        x
    }

    pub(crate) fn bitrev(&mut self, x: Value) -> Value {
        self.reverse(x, 0)
    }

    pub(crate) fn bswap(&mut self, x: Value) -> Value {
        self.reverse(x, 3)
    }

    /// Whether a condition holds, as a `Bool`.
    pub(crate) fn test(&mut self, x: Value) -> Value {
        if self.type_of(x) == Bool { x } else { self.compare_imm(IntCC::NotEqual, x, 0) }
    }

    pub(crate) fn icmp(&mut self, condition: IntCC, x: Value, y: Value) -> Value {
        let is_signed = condition.is_signed();
        let (x, y) = (self.fill(x, is_signed), self.fill(y, is_signed));
        let holds = self.compare(condition, x, y);
        self.emit(Op::FromBool, I8, &[holds])
    }

    pub(crate) fn icmp_imm(&mut self, condition: IntCC, x: Value, y: u64) -> Value {
        let y = self.number(self.type_of(x), y);
        self.icmp(condition, x, y)
    }

    pub(crate) fn fcmp(&mut self, condition: FloatCC, x: Value, y: Value) -> Value {
        let holds = self.emit(Op::FloatCompare(condition), Bool, &[x, y]);
        self.emit(Op::FromBool, I8, &[holds])
    }

    pub(crate) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let condition = self.test(condition);
        self.emit(Op::Select, self.type_of(yes), &[condition, yes, no])
    }

    pub(crate) fn real(&mut self, ty: Type, value: f64) -> Value {
        self.number(ty, if ty == F64 { value.to_bits() } else { (value as f32).to_bits().into() })
    }

    pub(crate) fn fneg(&mut self, x: Value) -> Value {
        self.bxor_imm(x, self.type_of(x).sign_bit())
    }

    pub(crate) fn fabs(&mut self, x: Value) -> Value {
        self.band_imm(x, !self.type_of(x).sign_bit())
    }

    pub(crate) fn fcopysign(&mut self, x: Value, y: Value) -> Value {
        let (magnitude, sign) = (self.fabs(x), self.band_imm(y, self.type_of(y).sign_bit()));
        self.bor(magnitude, sign)
    }

    pub(crate) fn sqrt(&mut self, x: Value) -> Value {
        self.emit(Op::Sqrt, self.type_of(x), &[x])
    }

    pub(crate) fn fma(&mut self, x: Value, y: Value, z: Value) -> Value {
        self.emit(Op::Fma, self.type_of(x), &[x, y, z])
    }

    pub(crate) fn round(&mut self, mode: Rounding, x: Value) -> Value {
        self.emit(Op::Round(mode), self.type_of(x), &[x])
    }

    /// The lesser value, of which -0 is less than 0, or a NaN if either is one.
    pub(crate) fn fmin(&mut self, x: Value, y: Value) -> Value {
        let (one_way, other_way) = (self.binary(FMin, x, y), self.binary(FMin, y, x));
        self.bor(one_way, other_way)
    }

    pub(crate) fn fmax(&mut self, x: Value, y: Value) -> Value {
        let (x, y) = (self.fneg(x), self.fneg(y));
        let least = self.fmin(x, y);
        self.fneg(least)
    }

    /// The lesser value, or the one that is not a NaN.
    pub(crate) fn min_number(&mut self, x: Value, y: Value) -> Value {
        self.ignoring_nan(FMin, x, y)
    }

    pub(crate) fn max_number(&mut self, x: Value, y: Value) -> Value {
        self.ignoring_nan(FMax, x, y)
    }

    fn ignoring_nan(&mut self, binary: Binary, x: Value, y: Value) -> Value {
        let is_number = |this: &Self, it: Value| {
            let ty = this.type_of(it);
            let infinity = if ty == F64 { f64::INFINITY.to_bits() } else { 0x7f80_0000 };
            this.known(it).is_some_and(|bits| bits & !ty.sign_bit() <= infinity)
        };
        if is_number(self, y) {
            return self.binary(binary, x, y);
        }
        let (is_nan, chosen) = (self.fcmp(FloatCC::Unordered, x, x), self.binary(binary, y, x));
        if is_number(self, x) { chosen } else { self.select(is_nan, y, chosen) }
    }

    pub(crate) fn convert_float(&mut self, ty: Type, x: Value) -> Value {
        if self.type_of(x) == ty { x } else { self.emit(Op::FloatToFloat, ty, &[x]) }
    }

    /// The nearest value to an integer of any width.
    pub(crate) fn int_to_float(&mut self, ty: Type, x: Value, is_signed: bool) -> Value {
        let x = self.fill(x, is_signed);
        let convert = |this: &mut Self, x| this.emit(Op::IntToFloat, ty, &[x]);
        if is_signed || self.is_non_negative(x) {
            return convert(self, x);
        }
        if self.func[x].max <= u32::MAX.into() {
            // Both halves and the product are exact, so only the sum rounds.
            let x = self.ireduce(I32, x);
            let (high, low) = (self.ushr_imm(x, 16), self.band_imm(x, 0xffff));
            let (high, low, scale) =
                (convert(self, high), convert(self, low), self.real(ty, 65536.0));
            let high = self.fmul(high, scale);
            return self.fadd(high, low);
        }
        // Halved, with the lost bit kept where it still decides the rounding.
        let (half, odd) = (self.ushr_imm(x, 1), self.band_imm(x, 1));
        let (half, is_large) = (self.bor(half, odd), self.compare_imm(IntCC::SignedLessThan, x, 0));
        let fitting = self.select(is_large, half, x);
        let converted = convert(self, fitting);
        let doubled = self.fadd(converted, converted);
        self.select(is_large, doubled, converted)
    }

    /// Truncates to 32 or 64 bits. It saturates, and a NaN gives zero.
    pub(crate) fn float_to_int(&mut self, ty: Type, x: Value, is_signed: bool) -> Value {
        let from = self.type_of(x);
        let limit = self.real(from, ty.sign_bit() as f64);
        let is_large = self.fcmp(FloatCC::GreaterThanOrEqual, x, limit);
        if is_signed {
            let (whole, greatest) =
                (self.emit(Op::FloatToInt, ty, &[x]), self.number(ty, ty.all_ones() >> 1));
            let (bounded, zero) = (self.select(is_large, greatest, whole), self.number(ty, 0));
            let is_number = self.fcmp(FloatCC::Ordered, x, x);
            return self.select(is_number, bounded, zero);
        }
        let (zero, beyond) = (self.real(from, 0.0), self.real(from, ty.sign_bit() as f64 * 2.0));
        let (positive, excess) = (self.binary(FMax, x, zero), self.fsub(x, limit));
        let fitting = self.select(is_large, excess, positive);
        let low = self.emit(Op::FloatToInt, ty, &[fitting]);
        let high = self.bxor_imm(low, ty.sign_bit());
        let whole = self.select(is_large, high, low);
        let (is_beyond, greatest) =
            (self.fcmp(FloatCC::GreaterThanOrEqual, x, beyond), self.number(ty, u64::MAX));
        self.select(is_beyond, greatest, whole)
    }

    pub(crate) fn combine(&mut self, combine: Combine, x: Value, y: Value) -> Value {
        match (combine, self.type_of(x).is_float()) {
            (Combine::Add, true) => self.fadd(x, y),
            (Combine::Multiply, true) => self.fmul(x, y),
            (Combine::Min | Combine::SignedMin, true) => self.min_number(x, y),
            (Combine::Max | Combine::SignedMax, true) => self.max_number(x, y),
            (Combine::Add, false) => self.iadd(x, y),
            (Combine::Multiply, false) => self.imul(x, y),
            (Combine::Min, false) => self.umin(x, y),
            (Combine::Max, false) => self.umax(x, y),
            (Combine::SignedMin, false) => self.smin(x, y),
            (Combine::SignedMax, false) => self.smax(x, y),
            (Combine::And, _) => self.band(x, y),
            (Combine::Or, _) => self.bor(x, y),
            (Combine::Xor, _) => self.bxor(x, y),
        }
    }

    /// What SPIR-V gives the first work-item of an exclusive scan.
    pub(crate) fn identity(&mut self, combine: Combine, ty: Type) -> Value {
        match (combine, ty.is_float()) {
            (Combine::Add, true) => self.real(ty, 0.0),
            (Combine::Min, true) => self.real(ty, f64::INFINITY),
            (Combine::Max, true) => self.real(ty, f64::NEG_INFINITY),
            _ => self.neutral(combine, ty),
        }
    }

    /// The value that changes no other when combined with it, not even -0 or a NaN.
    pub(crate) fn neutral(&mut self, combine: Combine, ty: Type) -> Value {
        match (combine, ty.is_float()) {
            (Combine::Add, true) => self.real(ty, -0.0),
            (Combine::Multiply, true) => self.real(ty, 1.0),
            (Combine::Min | Combine::Max | Combine::SignedMin | Combine::SignedMax, true) => {
                self.real(ty, f64::NAN)
            }
            (Combine::Multiply, false) => self.number(ty, 1),
            (Combine::Min | Combine::And, _) => self.number(ty, u64::MAX),
            (Combine::SignedMin, _) => self.number(ty, ty.all_ones() >> 1),
            (Combine::SignedMax, _) => self.number(ty, ty.sign_bit()),
            _ => self.number(ty, 0),
        }
    }
}
