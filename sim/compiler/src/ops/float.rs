//! Floating-point arithmetic, one component at a time.
//!
//! `half` is computed in `double` and rounded once, which is correct even for `fma`. A *working*
//! value is a `float`, a `double`, or a `half` so widened.

use spirv::FPRoundingMode;
use zesim_contract::{Basic, FloatFormat, Rounding};

use super::Scalar;
use super::emitter::Emitter;
use super::integer::Sign::Unsigned;
use crate::ir::{FloatCC, IntCC, Type, Value};
use zesim_contract::Routine;

impl Emitter<'_> {
    pub(super) fn format(self) -> FloatFormat {
        FloatFormat::new(self.width())
    }

    pub(super) fn double(self) -> Self {
        self.of(Scalar::Double)
    }

    /// A working constant.
    pub(super) fn real(self, value: f64) -> Value {
        let ty = if self.scalar == Scalar::Float { Type::F32 } else { Type::F64 };
        self.build(|builder| builder.real(ty, value))
    }

    /// Makes a subnormal number a zero of its sign, if the mode asks for that.
    fn flush(self, x: Value) -> Value {
        if !self.float_mode.flushes(self.width() as u32) {
            return x;
        }
        let (raw, format) = (self.raw(), self.format());
        let is_tiny = self.magnitude_is(x, IntCC::UnsignedLessThan, format.least_normal());
        let zero = raw.band(self.bits(x), raw.int(format.sign_bit()));
        self.reinterpret(raw.select(is_tiny, zero, self.bits(x)))
    }

    /// The working form of a value.
    pub(super) fn enter(self, x: Value) -> Value {
        let x = self.flush(x);
        if self.scalar == Scalar::Half { self.double().extend_half(x) } else { x }
    }

    /// Rounds a working value to this type.
    pub(super) fn leave(self, x: Value) -> Value {
        if self.scalar == Scalar::Half { self.narrow(x) } else { self.flush(x) }
    }

    /// A value of this type as a `double`.
    pub(super) fn widen(self, x: Value) -> Value {
        self.promote(self.enter(x))
    }

    /// Rounds a `double` to the nearest value of this type.
    pub(super) fn narrow(self, x: Value) -> Value {
        if self.scalar != Scalar::Half {
            return self.flush(self.demote(x));
        }
        self.flush(self.double().nearest_half(x))
    }

    /// The value of this type that is nearest to a value of another.
    pub(super) fn nearest(self, from: Self, x: Value) -> Value {
        match (from.scalar, self.scalar) {
            (Scalar::Float, Scalar::Half) => self.flush(from.nearest_half(x)),
            (Scalar::Half, Scalar::Float) => self.extend_half(from.flush(x)),
            _ => self.narrow(from.widen(x)),
        }
    }

    /// Has the host round a number to this type.
    pub(super) fn round_on_host(self, function: Routine, x: Value, mode: Value) -> Value {
        let bits = self.call(function, &[x, self.long().int(self.width()), mode], Type::I64);
        self.flush(self.reinterpret(self.raw().resize(bits)))
    }

    /// A basic operation on values as they are held, rounded by the host.
    pub(super) fn directed(self, basic: Basic, operands: &[Value], mode: FPRoundingMode) -> Value {
        let operand = |at| operands.get(at).map_or(self.double().real(0.0), |&x| self.widen(x));
        let settings = [self.width(), mode as u64].map(|it| self.long().int(it));
        let arguments = [&[0, 1, 2].map(operand)[..], &settings].concat();
        let bits = self.call(Routine::Directed(basic), &arguments, Type::I64);
        self.flush(self.reinterpret(self.raw().resize(bits)))
    }

    /// A working value as a `double`.
    pub(super) fn promote(self, x: Value) -> Value {
        match self.scalar {
            Scalar::Float => self.build(|builder| builder.convert_float(Type::F64, x)),
            _ => x,
        }
    }

    /// A `double` as a working value.
    pub(super) fn demote(self, x: Value) -> Value {
        match self.scalar {
            Scalar::Float => self.build(|builder| builder.convert_float(Type::F32, x)),
            _ => x,
        }
    }

    pub(super) fn unary(self, function: Routine, [x]: [Value; 1]) -> Value {
        self.demote(self.call(function, &[self.promote(x)], Type::F64))
    }

    pub(super) fn binary(self, function: Routine, operands: [Value; 2]) -> Value {
        self.demote(self.call(function, &operands.map(|x| self.promote(x)), Type::F64))
    }

    pub(super) fn fma(self, [x, y, z]: [Value; 3]) -> Value {
        self.build(|builder| builder.fma(x, y, z))
    }

    /// Rounds to a whole number.
    pub(super) fn integral(self, mode: FPRoundingMode, x: Value) -> Value {
        self.build(|builder| builder.round(Rounding::numbered(mode as u64), x))
    }

    /// The greatest value of this type that is less than one.
    fn almost_one(self) -> f64 {
        1.0 - 0.5f64.powi(self.format().fraction_bits as i32 + 1)
    }

    /// Rounds to a whole number, with ties away from zero.
    pub(super) fn round(self, x: Value) -> Value {
        let working = if self.scalar == Scalar::Half { self.double() } else { self };
        let almost_half = self.fcopysign(self.real(working.almost_one() / 2.0), x);
        self.integral(FPRoundingMode::RTZ, self.fadd(x, almost_half))
    }

    pub(super) fn below(self, x: Value, y: Value) -> Value {
        self.fcmp(FloatCC::LessThan, x, y)
    }

    pub(super) fn equal(self, x: Value, y: Value) -> Value {
        self.fcmp(FloatCC::Equal, x, y)
    }

    fn is_unordered(self, x: Value) -> Value {
        self.fcmp(FloatCC::Unordered, x, x)
    }

    pub(super) fn is_unbounded(self, x: Value) -> Value {
        self.fcmp(FloatCC::Equal, self.fabs(x), self.real(f64::INFINITY))
    }

    /// The lesser value, or the one that is not a NaN.
    pub(super) fn min_number(self, [x, y]: [Value; 2]) -> Value {
        self.build(|builder| builder.min_number(x, y))
    }

    pub(super) fn max_number(self, [x, y]: [Value; 2]) -> Value {
        self.build(|builder| builder.max_number(x, y))
    }

    pub(super) fn clamp_number(self, [x, low, high]: [Value; 3]) -> Value {
        self.min_number([self.max_number([x, low]), high])
    }

    /// One of three values, as `|x|` is less than, greater than or neither to `|y|`.
    pub(super) fn by_magnitude(self, [x, y]: [Value; 2], choices: [Value; 3]) -> Value {
        let (x, y, [less, greater, neither]) = (self.fabs(x), self.fabs(y), choices);
        self.select(self.below(x, y), less, self.select(self.below(y, x), greater, neither))
    }

    pub(super) fn positive_difference(self, [x, y]: [Value; 2]) -> Value {
        self.select(self.fcmp(FloatCC::LessThanOrEqual, x, y), self.real(0.0), self.fsub(x, y))
    }

    pub(super) fn signum(self, x: Value) -> Value {
        let (zero, one) = (self.real(0.0), self.real(1.0));
        let unit = self.fcopysign(self.select(self.fcmp(FloatCC::Equal, x, zero), zero, one), x);
        self.select(self.is_unordered(x), zero, unit)
    }

    pub(super) fn smoothstep(self, [low, high, x]: [Value; 3]) -> Value {
        let position = self.fdiv(self.fsub(x, low), self.fsub(high, low));
        let t = self.clamp_number([position, self.real(0.0), self.real(1.0)]);
        self.fmul(self.fmul(t, t), self.fsub(self.real(3.0), self.fadd(t, t)))
    }

    /// `x - floor(x)`, kept below one, and `floor(x)`.
    pub(super) fn fract(self, x: Value) -> [Value; 2] {
        let (whole, zero) = (self.integral(FPRoundingMode::RTN, x), self.real(0.0));
        let part = self.fmin(self.fsub(x, whole), self.real(self.almost_one()));
        let keeps_sign = self.bor(self.is_unbounded(x), self.fcmp(FloatCC::Equal, x, zero));
        [self.select(keeps_sign, self.fcopysign(zero, x), part), whole]
    }

    /// The fractional and the whole part, each with the sign of `x`.
    pub(super) fn modf(self, x: Value) -> [Value; 2] {
        let whole = self.integral(FPRoundingMode::RTZ, x);
        let part = self.select(self.is_unbounded(x), self.real(0.0), self.fsub(x, whole));
        [self.fcopysign(part, x), whole]
    }

    pub(super) fn sincos(self, x: Value) -> [Value; 2] {
        [self.unary(Routine::Sin, [x]), self.unary(Routine::Cos, [x])]
    }
}

/// These take values as they are held, not working values.
impl Emitter<'_> {
    pub(super) fn ordering(self, condition: FloatCC, [x, y]: [Value; 2]) -> Value {
        self.fcmp(condition, self.enter(x), self.enter(y))
    }

    fn magnitude(self, x: Value) -> Value {
        self.band(self.bits(x), self.raw().int(self.format().sign_bit() - 1))
    }

    fn magnitude_is(self, x: Value, condition: IntCC, bits: u64) -> Value {
        self.icmp(condition, self.magnitude(x), self.raw().int(bits))
    }

    pub(super) fn sign_bit(self, x: Value) -> Value {
        self.raw().is_negative(self.bits(x))
    }

    pub(super) fn is_nan(self, x: Value) -> Value {
        self.magnitude_is(x, IntCC::UnsignedGreaterThan, self.format().infinity())
    }

    pub(super) fn is_infinite(self, x: Value) -> Value {
        self.magnitude_is(x, IntCC::Equal, self.format().infinity())
    }

    pub(super) fn is_finite(self, x: Value) -> Value {
        self.magnitude_is(x, IntCC::UnsignedLessThan, self.format().infinity())
    }

    pub(super) fn is_normal(self, x: Value) -> Value {
        let least = self.format().least_normal();
        self.band(self.is_finite(x), self.magnitude_is(x, IntCC::UnsignedGreaterThanOrEqual, least))
    }

    /// The bit of `x` in LLVM's class masks: 0 signalling and 1 quiet NaN, then from negative
    /// infinity at 2 through normals, subnormals and zeros to positive infinity at 9.
    pub(super) fn class(self, x: Value) -> Value {
        let (byte, format) = (self.of(Scalar::Int(8)), self.format());
        let reaches = |bits| self.magnitude_is(x, IntCC::UnsignedGreaterThanOrEqual, bits);
        let steps = byte.iadd(reaches(1), reaches(format.least_normal()));
        let steps = byte.iadd(steps, reaches(format.infinity()));
        let [negative, positive] = [byte.isub(byte.int(5), steps), byte.iadd(byte.int(6), steps)];
        let number = byte.select(self.sign_bit(x), negative, positive);
        byte.select(self.is_nan(x), reaches(format.quiet_nan()), number)
    }

    pub(super) fn next_after(self, [x, y]: [Value; 2]) -> Value {
        let (raw, format) = (self.raw(), self.format());
        let (bits, one) = (self.bits(x), raw.int(1));
        let grows = self.bxor(self.ordering(FloatCC::LessThan, [x, y]), self.sign_bit(x));
        let next = raw.select(grows, raw.iadd(bits, one), raw.isub(bits, one));
        let least = raw.bor(raw.band(self.bits(y), raw.int(format.sign_bit())), one);
        let next = raw.select(raw.less(Unsigned, self.magnitude(x), one), least, next);
        let next = raw.select(self.ordering(FloatCC::Equal, [x, y]), self.bits(y), next);
        let is_nan = self.ordering(FloatCC::Unordered, [x, y]);
        self.reinterpret(raw.select(is_nan, raw.int(format.quiet_nan()), next))
    }

    /// A quiet NaN that carries the low bits of an integer.
    pub(super) fn nan(self, code: Value) -> Value {
        let (raw, format) = (self.raw(), self.format());
        let payload = raw.band(raw.resize(code), raw.int(format.least_normal() - 1));
        self.reinterpret(raw.bor(payload, raw.int(format.quiet_nan())))
    }

    /// The bits of a `float` with its fraction rounded to `kept` bits, ties to even.
    pub(super) fn shorten_fraction(self, x: Value, kept: u64) -> Value {
        let (raw, format, bits) = (self.raw(), self.format(), self.bits(x));
        let dropped = format.fraction_bits - kept;
        let is_odd = raw.band(raw.ushr(bits, raw.int(dropped)), raw.int(1));
        let rounded = raw.iadd(raw.iadd(bits, is_odd), raw.int((1 << (dropped - 1)) - 1));
        let quiet = raw.bor(bits, raw.int(format.quiet_nan()));
        raw.band(raw.select(self.is_nan(x), quiet, rounded), raw.int(u64::MAX << dropped))
    }
}
