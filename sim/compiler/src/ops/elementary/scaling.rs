//! Takes powers of two out of numbers and puts them back: `frexp`, `ldexp` and what others need.

use std::f64::consts::FRAC_1_SQRT_2;

use super::real::{Bits, Real};

/// A whole number whose magnitude is at most twice the bias.
#[derive(Clone, Copy)]
pub(super) struct Exponent<'a> {
    pub(super) value: Real<'a>,
    /// Its low bits are the value plus twice the bias.
    biased: Bits<'a>,
}

impl<'a> Exponent<'a> {
    /// Two to this power, which must be a normal number.
    pub(super) fn power(self) -> Real<'a> {
        ((self.biased - self.value.bias()) << self.value.fraction_bits()).real()
    }

    /// Multiplies a number near one by two to this power, which need not fit in the type.
    pub(super) fn scale(self, x: Real<'a>) -> Real<'a> {
        let half = self.biased >> 1u64;
        x * (half << x.fraction_bits()).real() * ((self.biased - half) << x.fraction_bits()).real()
    }
}

impl<'a> Real<'a> {
    /// The greatest magnitude of an [`Exponent`].
    pub(super) fn exponent_limit(self) -> f64 {
        (2 * self.bias()) as f64
    }

    /// The whole number nearest to `self * factor`.
    pub(super) fn exponent_near(self, factor: f64) -> Exponent<'a> {
        let rounder = self.rounder() + self.exponent_limit();
        let sum = if factor == 1.0 { self + rounder } else { self.fma(factor, rounder) };
        Exponent { value: sum - rounder, biased: sum.bits() }
    }

    /// `m` from `least` to twice that, and a whole `k`, such that a positive number is `m * 2^k`.
    /// Both are finite for any other number too.
    fn split_from(self, least: f64) -> [Self; 2] {
        let (places, least) = (self.fraction_bits(), self.bits_of(least));
        let (unit, bias) = ((1u64 << places) as f64, self.bias() as f64);
        let is_subnormal = self.below(2f64.powi(1 - self.bias() as i32));
        let normal = is_subnormal.select(self * unit, self);
        let shifted = normal.bits() + (self.bits_of(1.0) - least);
        let fraction = (shifted & ((1u64 << places) - 1)) + least;
        let field = (shifted >> places) | self.bits_of(unit);
        let offset = is_subnormal.select(unit + bias + places as f64, unit + bias);
        [fraction.real(), field.real() - offset]
    }

    /// The same with `m` as near to one as it can be.
    pub(super) fn split(self) -> [Self; 2] {
        self.split_from(FRAC_1_SQRT_2)
    }

    /// `result` with the sign of `self`, except that a zero, an infinity or a NaN stays as it is.
    pub(super) fn unless_special(self, result: Self) -> Self {
        let magnitude = self.abs();
        (magnitude.above(0.0) & magnitude.below(f64::INFINITY))
            .select(result.with_sign_of(self), self)
    }

    pub(super) fn frexp(self) -> [Self; 2] {
        let magnitude = self.abs();
        let [fraction, exponent] = magnitude.split_from(0.5);
        let is_ordinary = magnitude.above(0.0) & magnitude.below(f64::INFINITY);
        [self.unless_special(fraction), is_ordinary.select(exponent, 0.0)]
    }

    /// `count` is a whole `double`.
    pub(super) fn ldexp(self, count: Self) -> Self {
        let count = if self.is_float() { count.to_float() } else { count };
        let [fraction, exponent] = self.abs().split();
        let exponent = (exponent + count).within(self.exponent_limit()).exponent_near(1.0);
        self.unless_special(exponent.scale(fraction))
    }
}
