//! Exponential and hyperbolic functions, from `e^x = 2^k e^r` with `|r|` at most `ln 2 / 2`.

use std::f64::consts;

use super::coefficients::{EXP, EXP2, EXPM1, LN_2, LN_10, SINH, TANH};
use super::real::Real;
use super::scaling::Exponent;

impl<'a> Real<'a> {
    /// Past this, `e^x` has long been zero or infinite.
    fn exp_limit(self) -> f64 {
        self.exponent_limit() * consts::LN_2
    }

    /// `k`, and `r` as an exact part and a small rest, for the argument `self + low`.
    pub(super) fn reduce_by_ln2(self, low: Option<Self>) -> (Exponent<'a>, [Self; 2]) {
        let ([ln2, ln2_low], k) = (self.own(LN_2), self.exponent_near(consts::LOG2_E));
        let rest = low.map_or_else(|| k.value * -ln2_low, |low| k.value.fma(-ln2_low, low));
        (k, [k.value.fma(-ln2, self), rest])
    }

    /// `e^r` for a reduced argument.
    pub(super) fn exp_near_zero(self) -> Self {
        self.polynomial(EXP).fma(self, 1.0).fma(self, 1.0)
    }

    /// The same as a sum of two parts, which has a few more bits.
    fn long_exp_near_zero([exact, rest]: [Self; 2]) -> [Self; 2] {
        let [r, r_low] = exact.exact_sum(rest);
        let [linear, error] = r.constant(1.0).exact_sum(r);
        [linear, (r * r).fma(r.polynomial(EXPM1), r_low.fma(linear, error))]
    }

    /// `k` and `e^r`.
    fn exp_in_parts(self) -> (Exponent<'a>, Self) {
        let ([ln2, ln2_low], k) = (self.own(LN_2), self.exponent_near(consts::LOG2_E));
        (k, k.value.fma(-ln2_low, k.value.fma(-ln2, self)).exp_near_zero())
    }

    /// `e^x` where that is known to be a normal number.
    pub(super) fn moderate_exp(self) -> Self {
        let (k, fraction) = self.exp_in_parts();
        fraction * k.power()
    }

    /// `e^(self + low)`, close enough to be exact where the type can hold the result.
    pub(super) fn long_exp(self, low: Self) -> Self {
        let low = self.abs().below(self.exp_limit()).select(low, 0.0);
        let (k, r) = self.within(self.exp_limit()).reduce_by_ln2(Some(low));
        let [linear, rest] = Self::long_exp_near_zero(r);
        k.scale(linear + rest)
    }

    pub(super) fn exp(self) -> Self {
        let (k, fraction) = self.within(self.exp_limit()).exp_in_parts();
        k.scale(fraction)
    }

    pub(super) fn exp2(self) -> Self {
        let x = self.within(self.exponent_limit());
        let k = x.exponent_near(1.0);
        let r = x - k.value;
        k.scale(r.polynomial(EXP2).fma(r, 1.0))
    }

    pub(super) fn exp10(self) -> Self {
        let [high, low] = self.long_product(LN_10);
        high.long_exp(low)
    }

    pub(super) fn expm1(self) -> Self {
        // Below -40 the result is -1. It is 2^k (e^r - 2^-k), where a tiny 2^-k need not be right.
        let (k, r) = self.at_least(-40.0).at_most(self.exp_limit()).reduce_by_ln2(None);
        let [linear, rest] = Self::long_exp_near_zero(r);
        let one = k.value.at_most(100.0).exponent_near(-1.0).power();
        k.scale(linear - one + rest).with_sign_of(self)
    }

    /// `e^|x| / 2`, which is finite for longer than `e^|x|`.
    fn half_exp_of_magnitude(self) -> Self {
        let (k, fraction) = self.abs().at_most(self.exp_limit()).exp_in_parts();
        k.scale(fraction * 0.5)
    }

    pub(super) fn cosh(self) -> Self {
        let half = self.half_exp_of_magnitude();
        half + half.under(0.25)
    }

    pub(super) fn sinh(self) -> Self {
        let (x, half) = (self.abs(), self.half_exp_of_magnitude());
        x.below(1.0).select(x.odd_series(SINH), half - half.under(0.25)).with_sign_of(self)
    }

    pub(super) fn tanh(self) -> Self {
        // From 20 on, the result is 1.
        let x = self.abs().at_most(20.0);
        let large = ((x + x).moderate_exp() + 1.0).under(-2.0) + 1.0;
        x.below(0.625).select(x.odd_series(TANH), large).with_sign_of(self)
    }
}
