//! Logarithms, from `x = 2^k (1 + f)` and `1 + f = (1 + s) / (1 - s)`.

use std::f64::consts;

use super::coefficients::{DOUBLE_POW_LOG, LN_2, LOG, LOG2_E, LOG10_2, LOG10_E, TWO_THIRDS};
use super::real::Real;

impl Real<'_> {
    /// `result` for a positive, finite number, and for any other its logarithm.
    pub(super) fn log_or_special(self, result: Self) -> Self {
        let special = self.equals(0.0).select(f64::NEG_INFINITY, f64::NAN);
        self.above(0.0).select(self.below(f64::INFINITY).select(result, self), special)
    }

    /// `ln(1 + f) - f`. As `2 s = f - s f`, the error in `s` touches only this smaller part.
    fn log_excess(self) -> Self {
        let s = self / (self + 2.0);
        let square = s * s;
        s * square.fma(square.polynomial(LOG), -self)
    }

    /// `k`, `f` and `ln(1 + f) - f`.
    fn log_in_parts(self) -> [Self; 3] {
        let [fraction, k] = self.split();
        let f = fraction - 1.0;
        [k, f, f.log_excess()]
    }

    /// `k * unit + high + low`, with one rounding that matters.
    fn log_sum(k: Self, [unit, unit_low]: [f64; 2], [high, low]: [Self; 2]) -> Self {
        let [sum, error] = k.exact_fma(unit, high);
        sum + (k.fma(unit_low, low) + error)
    }

    pub(super) fn log(self) -> Self {
        let [k, f, excess] = self.log_in_parts();
        self.log_or_special(Self::log_sum(k, self.own(LN_2), [f, excess]))
    }

    pub(super) fn log2(self) -> Self {
        let [k, f, excess] = self.log_in_parts();
        let [high, low] = f.long_product(LOG2_E);
        let [sum, error] = k.exact_sum(high);
        self.log_or_special(sum + (excess.fma(consts::LOG2_E, low) + error))
    }

    pub(super) fn log10(self) -> Self {
        let [k, f, excess] = self.log_in_parts();
        let [high, low] = f.long_product(LOG10_E);
        let low = excess.fma(consts::LOG10_E, low);
        self.log_or_special(Self::log_sum(k, self.own(LOG10_2), [high, low]))
    }

    pub(super) fn log1p(self) -> Self {
        let sum = self + 1.0;
        let [fraction, k] = sum.split();
        let is_small = k.equals(0.0);
        let f = is_small.select(self, fraction - 1.0);
        let lost = is_small.select(0.0, (self - (sum - 1.0)) / sum);
        let result = Self::log_sum(k, self.own(LN_2), [f, f.log_excess() + lost]);
        sum.log_or_special(result.with_sign_of(self))
    }

    /// The `native_` forms spend nothing on rounding errors.
    pub(super) fn native_log(self) -> Self {
        let [k, f, excess] = self.log_in_parts();
        self.log_or_special(k.fma(consts::LN_2, f + excess))
    }

    pub(super) fn native_log2(self) -> Self {
        let [k, f, excess] = self.log_in_parts();
        self.log_or_special((f + excess).fma(consts::LOG2_E, k))
    }

    pub(super) fn native_log10(self) -> Self {
        let [k, f, excess] = self.log_in_parts();
        self.log_or_special((f + excess).fma(consts::LOG10_E, k * consts::LOG10_2))
    }

    /// The logarithm of a `double` as a sum of two parts, to about 64 bits.
    pub(super) fn long_log(self) -> [Self; 2] {
        let [fraction, k] = self.split();
        let f = fraction - 1.0;
        let [divisor, divisor_low] = self.constant(2.0).exact_sum(f);
        let inverse = divisor.under(1.0);
        let s = f * inverse;
        let s_low = (-s).fma(divisor_low, (-s).fma(divisor, f)) * inverse;

        // The series after its first term is s^3 (2/3 + s^2 P(s^2)).
        let [square, square_low] = s.exact_product(s);
        let [cube, cube_low] = square.exact_product(s);
        let [two_thirds, two_thirds_low] = self.own(TWO_THIRDS);
        let later = square.evaluate(DOUBLE_POW_LOG);
        let factor = square.fma(later, two_thirds);
        let factor_low = square.fma(later, -factor + two_thirds) + two_thirds_low;
        let [rest, rest_low] = cube.exact_product(factor);
        let rest_low = square_low.fma(s, cube_low).fma(factor, cube.fma(factor_low, rest_low));

        // The series' slope, 2 / (1 - s^2), carries `s_low` into it.
        let slope = square.fma(square, square).fma(2.0, 2.0);
        let [series, series_low] = (s + s).exact_sum(rest);
        let [ln2, ln2_low] = self.own(LN_2);
        let [sum, error] = k.exact_fma(ln2, series);
        [self.log_or_special(sum), k.fma(ln2_low, s_low.fma(slope, rest_low) + series_low) + error]
    }
}
