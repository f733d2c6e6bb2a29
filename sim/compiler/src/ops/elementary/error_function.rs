//! The error function and its complement.

use super::coefficients::{ERF, ERF_TAIL, ERFC};
use super::real::{ByType, Real};

/// From here on, `erf` rounds to one.
const SATURATED: ByType<f64> = ByType { float: 4.0, double: 6.0 };

/// From here on, `erfc` rounds to zero.
const VANISHED: ByType<f64> = ByType { float: 10.5, double: 27.5 };

impl Real<'_> {
    pub(super) fn erf(self) -> Self {
        let x = self.abs().at_most(self.own(SATURATED));
        let small = x.fma((x * x).polynomial(ERF), x);
        let large = self.constant(1.0) - (x - 1.0).polynomial(ERF_TAIL).moderate_exp();
        x.below(1.0).select(small, large).with_sign_of(self)
    }

    pub(super) fn erfc(self) -> Self {
        let x = self.abs().at_most(self.own(VANISHED));
        let [exponent, exponent_low] = (-x).exact_product(x);
        let (k, [r, r_low]) = exponent.reduce_by_ln2(Some(exponent_low));
        let bell = (r + r_low).exp_near_zero();
        let t = x / (x + 3.0);
        let excess = t * t.fma(2.0, -1.0).polynomial(ERFC);
        let tail = k.scale(bell.fma(excess, bell) / x.fma(2.0, 1.0));
        self.below(0.0).select(self.constant(2.0) - tail, tail)
    }
}
