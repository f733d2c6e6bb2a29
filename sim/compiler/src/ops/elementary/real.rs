//! Emitted values with operators, so that a formula reads as one: `x.fma(x, 1.0).sqrt() - x`.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use spirv::FPRoundingMode;

use crate::ir::Value;
use crate::ops::Scalar;
use crate::ops::emitter::Emitter;
use zesim_contract::Routine;

/// A `float` or a `double`.
#[derive(Clone, Copy)]
pub(super) struct Real<'a> {
    e: Emitter<'a>,
    value: Value,
}

/// The bits of a [`Real`], as an unsigned integer.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    e: Emitter<'a>,
    value: Value,
}

/// The outcome of a test, which chooses between values of the type that was tested.
#[derive(Clone, Copy)]
pub(super) struct Truth<'a> {
    e: Emitter<'a>,
    value: Value,
}

/// Something that `float` and `double` each have their own of.
pub(super) struct ByType<T> {
    pub(super) float: T,
    pub(super) double: T,
}

/// An emitted value, or a constant that takes the type of the other operand.
pub(super) trait Term: Copy {
    fn emit(self, e: Emitter<'_>) -> Value;
}

impl Term for f64 {
    fn emit(self, e: Emitter<'_>) -> Value {
        e.real(self)
    }
}

impl Term for u64 {
    fn emit(self, e: Emitter<'_>) -> Value {
        e.raw().int(self)
    }
}

macro_rules! operators {
    ($type:ident: $($operator:ident $method:ident $instruction:ident),+) => {
        impl Term for $type<'_> {
            fn emit(self, _: Emitter<'_>) -> Value {
                self.value
            }
        }

        $(impl<T: Term> $operator<T> for $type<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self { value: self.e.$instruction(self.value, other.emit(self.e)), ..self }
            }
        })+
    };
}

operators!(Real: Add add fadd, Sub sub fsub, Mul mul fmul, Div div fdiv);
operators!(Bits: Add add iadd, Sub sub isub, Shl shl ishl, Shr shr ushr,
    BitAnd bitand band, BitOr bitor bor, BitXor bitxor bxor);
operators!(Truth: BitAnd bitand band, BitOr bitor bor, BitXor bitxor bxor);

impl Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.with(self.e.fneg(self.value))
    }
}

impl Not for Truth<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self { value: self.e.bxor(self.value, self.e.of(Scalar::Bool).int(1)), ..self }
    }
}

impl<'a> Truth<'a> {
    pub(super) fn select(self, yes: impl Term, no: impl Term) -> Real<'a> {
        let Self { e, value } = self;
        Real { e, value: e.select(value, yes.emit(e), no.emit(e)) }
    }

    /// The same outcome, to choose between values of the type of `x`.
    pub(super) fn about(self, x: Real<'a>) -> Self {
        Self { e: x.e, ..self }
    }
}

impl<'a> Bits<'a> {
    pub(super) fn real(self) -> Real<'a> {
        Real { e: self.e, value: self.e.reinterpret(self.value) }
    }

    pub(super) fn is_odd(self) -> Truth<'a> {
        Truth { e: self.e, value: self.e.raw().is_nonzero((self & 1u64).value) }
    }
}

impl<'a> Real<'a> {
    /// From a working value of the emitter's type. `half` is computed in `float`.
    pub(super) fn enter(e: Emitter<'a>, value: Value) -> Self {
        match e.scalar {
            Scalar::Half => Self { e: e.double(), value }.to_float(),
            _ => Self { e, value },
        }
    }

    /// As a working value of the emitter's type.
    pub(super) fn leave(self, e: Emitter<'a>) -> Value {
        if e.scalar == Scalar::Half { self.to_double().value } else { self.value }
    }

    fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    fn truth(self, value: Value) -> Truth<'a> {
        Truth { e: self.e, value }
    }

    pub(super) fn to_double(self) -> Self {
        Self { e: self.e.double(), value: self.e.promote(self.value) }
    }

    /// Rounds a `double`.
    pub(super) fn to_float(self) -> Self {
        let e = self.e.of(Scalar::Float);
        Self { e, value: e.demote(self.value) }
    }

    pub(super) fn is_float(self) -> bool {
        self.e.scalar == Scalar::Float
    }

    /// What is meant for this value's type.
    pub(super) fn own<T>(self, choices: ByType<T>) -> T {
        if self.is_float() { choices.float } else { choices.double }
    }

    pub(super) fn fraction_bits(self) -> u64 {
        self.e.format().fraction_bits
    }

    /// The bias of the exponent field, which is also the greatest exponent.
    pub(super) fn bias(self) -> u64 {
        self.e.format().infinity() >> (self.fraction_bits() + 1)
    }

    pub(super) fn width(self) -> u64 {
        self.e.width()
    }

    /// A constant of this value's type.
    pub(super) fn constant(self, value: f64) -> Self {
        self.with(self.e.real(value))
    }

    /// The bits of a constant of this value's type.
    pub(super) fn bits_of(self, value: f64) -> u64 {
        if self.is_float() { (value as f32).to_bits().into() } else { value.to_bits() }
    }

    pub(super) fn bits(self) -> Bits<'a> {
        Bits { e: self.e, value: self.e.bits(self.value) }
    }

    /// `self * factor + addend`, rounded once.
    pub(super) fn fma(self, factor: impl Term, addend: impl Term) -> Self {
        self.with(self.e.fma([self.value, factor.emit(self.e), addend.emit(self.e)]))
    }

    /// `dividend / self`.
    pub(super) fn under(self, dividend: f64) -> Self {
        self.constant(dividend) / self
    }

    pub(super) fn sqrt(self) -> Self {
        self.with(self.e.sqrt(self.value))
    }

    pub(super) fn abs(self) -> Self {
        self.with(self.e.fabs(self.value))
    }

    pub(super) fn with_sign_of(self, other: Self) -> Self {
        self.with(self.e.fcopysign(self.value, other.value))
    }

    /// Negated if the top bit of `bits` is set.
    pub(super) fn flipped_by(self, bits: Bits<'a>) -> Self {
        (self.bits() ^ (bits & self.e.format().sign_bit())).real()
    }

    pub(super) fn integral(self, mode: FPRoundingMode) -> Self {
        self.with(self.e.integral(mode, self.value))
    }

    pub(super) fn below(self, other: impl Term) -> Truth<'a> {
        self.truth(self.e.below(self.value, other.emit(self.e)))
    }

    pub(super) fn above(self, other: impl Term) -> Truth<'a> {
        self.truth(self.e.below(other.emit(self.e), self.value))
    }

    pub(super) fn equals(self, other: impl Term) -> Truth<'a> {
        self.truth(self.e.equal(self.value, other.emit(self.e)))
    }

    pub(super) fn has_sign_bit(self) -> Truth<'a> {
        self.truth(self.e.sign_bit(self.value))
    }

    /// A NaN stays one, here and in the next two.
    pub(super) fn at_most(self, limit: f64) -> Self {
        let limit = self.constant(limit);
        limit.below(self).select(limit, self)
    }

    pub(super) fn at_least(self, limit: f64) -> Self {
        let limit = self.constant(limit);
        self.below(limit).select(limit, self)
    }

    pub(super) fn within(self, limit: f64) -> Self {
        self.at_least(-limit).at_most(limit)
    }

    /// This value, or in the few work-items where `is_rare` holds, what `rare` emits.
    pub(super) fn unless(self, is_rare: Truth<'a>, rare: &dyn Fn() -> Self) -> Self {
        self.with(self.e.rarely(is_rare.value, self.value, &|| rare().value))
    }

    pub(super) fn on_host(self, function: Routine) -> Self {
        self.with(self.e.unary(function, [self.value]))
    }

    pub(super) fn on_host_with(self, other: Self, function: Routine) -> Self {
        self.with(self.e.binary(function, [self.value, other.value]))
    }
}
