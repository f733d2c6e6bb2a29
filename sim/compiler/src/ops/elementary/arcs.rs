//! The inverse trigonometric functions, each some quarter turns and a small odd series.

use std::f64::consts::FRAC_PI_4;

use super::coefficients::{ASIN, ATAN, HALF_PI};
use super::real::Real;

impl Real<'_> {
    /// `quarters * pi/2 + self`.
    fn past_quarters(self, quarters: Self) -> Self {
        let [high, low, _] = self.own(HALF_PI);
        quarters.fma(high, quarters.fma(low, self))
    }

    pub(super) fn atan(self) -> Self {
        let x = self.abs();
        let is_steep = x.above(1.0);
        let slope = is_steep.select(x.under(-1.0), x);
        let angle = x.equals(1.0).select(FRAC_PI_4, slope.odd_series(ATAN));
        angle.past_quarters(is_steep.select(1.0, 0.0)).with_sign_of(self)
    }

    pub(super) fn atan2(self, x: Self) -> Self {
        let (rise, run, is_left) = (self.abs(), x.abs(), x.has_sign_bit());
        let is_steep = rise.above(run);
        let slope = is_steep.select(run, rise) / is_steep.select(rise, run);
        // Two zeros and two infinities, which have no quotient, are among these.
        let diagonal = run.equals(0.0).select(0.0, FRAC_PI_4);
        let angle = rise.equals(run).select(diagonal, slope.odd_series(ATAN));
        let quarters = is_steep.select(1.0, is_left.select(2.0, 0.0));
        (is_steep ^ is_left).select(-angle, angle).past_quarters(quarters).with_sign_of(self)
    }

    /// `quarters * pi/2` and, up to a half, `asin(near)`. Beyond that it adds `acos |x|`, which is
    /// `2 asin(sqrt((1 - |x|) / 2))`, with the sign of `far`.
    fn arcsine(self, [near, far]: [Self; 2], quarters: [Self; 2]) -> Self {
        let (x, [high, low, _]) = (self.abs(), self.own(HALF_PI));
        let is_near = x.below(0.5);
        let square = is_near.select(x * x, x.fma(-0.5, 0.5));
        let first = is_near.select(near, (square.sqrt() * 2.0).with_sign_of(far));
        let quarters = is_near.select(quarters[0], quarters[1]);
        let [sum, error] = quarters.exact_fma(high, first);
        sum + (first * square).fma(square.polynomial(ASIN), quarters.fma(low, error))
    }

    pub(super) fn asin(self) -> Self {
        let [zero, one, down] = [0.0, 1.0, -1.0].map(|value| self.constant(value));
        self.arcsine([self.abs(), down], [zero, one]).with_sign_of(self)
    }

    pub(super) fn acos(self) -> Self {
        self.arcsine([-self, self], [self.constant(1.0), self.below(0.0).select(2.0, 0.0)])
    }
}
