//! Powers, roots and remainders.

use spirv::FPRoundingMode::RTZ;

use super::coefficients::{CBRT_GUESS, FLOAT_POW_EXP2, FLOAT_POW_LOG2};
use super::real::Real;
use zesim_contract::Routine;

impl Real<'_> {
    /// `e^(y ln x)`, whose special values are those of `powr`. `y` may be a `double`.
    ///
    /// The exponential magnifies the logarithm's error, so that needs more than the type's bits.
    pub(super) fn powr(self, y: Self) -> Self {
        if self.is_float() {
            return self.float_power(y.to_double());
        }
        let [log, log_low] = self.long_log();
        let [product, error] = y.exact_product(log);
        product.long_exp(y.fma(log_low, error))
    }

    fn float_power(self, y: Self) -> Self {
        let [fraction, k] = self.split();
        let f = (fraction - 1.0).to_double();
        let s = f / (f + 2.0);
        let log2 = s.fma((s * s).evaluate(FLOAT_POW_LOG2), self.log_or_special(k).to_double());
        let product = (y * log2).within(self.exponent_limit());
        let whole = product.exponent_near(1.0);
        let r = product - whole.value;
        (r.evaluate(FLOAT_POW_EXP2).fma(r, 1.0) * whole.power()).to_float()
    }

    /// As on a GPU, the error grows with the result's exponent.
    pub(super) fn native_powr(self, y: Self) -> Self {
        (y * self.native_log2()).exp2()
    }

    /// `y` may be a `double`.
    pub(super) fn pow(self, y: Self) -> Self {
        let (x, half) = (self.abs(), y * 0.5);
        let magnitude = (x.equals(1.0) | y.equals(0.0)).select(1.0, x.powr(y));
        let is_whole = y.integral(RTZ).equals(y).about(self);
        let is_odd = is_whole & !half.integral(RTZ).equals(half);
        let is_complex = self.below(0.0) & x.below(f64::INFINITY) & !is_whole;
        is_complex.select(f64::NAN, is_odd.select(magnitude.with_sign_of(self), magnitude))
    }

    pub(super) fn cbrt(self) -> Self {
        let [fraction, k] = self.abs().split();
        let third = k.exponent_near(1.0 / 3.0);
        // What the thirds leave is -1, 0 or 1, and this parabola is 2^(left / 3) at all three.
        let left = third.value.fma(-3.0, k);
        let (up, down) = (2f64.cbrt(), 0.5f64.cbrt());
        let factor = left.evaluate(&[1.0, (up - down) / 2.0, (up + down) / 2.0 - 1.0]);
        let cube = fraction * left.exponent_near(1.0).power();
        let mut root = fraction.evaluate(CBRT_GUESS) * factor;
        // Each of Newton's steps doubles the accurate bits.
        for _ in 0..if self.is_float() { 1 } else { 2 } {
            let [square, square_low] = root.exact_product(root);
            let excess = square_low.fma(root, square.fma(root, -cube));
            root = (excess / square).fma(-1.0 / 3.0, root);
        }
        self.unless_special(root * third.power())
    }

    pub(super) fn hypot(self, other: Self) -> Self {
        let (x, y) = (self.abs(), other.abs());
        let is_swapped = x.below(y);
        let (large, small) = (is_swapped.select(y, x), is_swapped.select(x, y));
        // Scaling keeps the larger square a normal number.
        let edge = 2f64.powi(3 * self.bias() as i32 / 8);
        let (is_huge, is_tiny) = (large.above(edge), large.below(1.0 / edge));
        let scale = |huge: f64| is_huge.select(huge, is_tiny.select(1.0 / huge, 1.0));
        let inward = scale(1.0 / (edge * edge));
        let (large, small) = (large * inward, small * inward);
        let length = large.fma(large, small * small).sqrt() * scale(edge * edge);
        (x.equals(f64::INFINITY) | y.equals(f64::INFINITY)).select(f64::INFINITY, length)
    }

    /// Exact. The host takes over when the whole quotient does not fit in the type.
    pub(super) fn fmod(self, divisor: Self) -> Self {
        let (x, y) = (self.abs(), divisor.abs());
        let quotient = x / y;
        // Rounding can only have raised the quotient to the next whole number.
        let rest = (-quotient.integral(RTZ)).fma(y, x);
        let rest = rest.below(0.0).select(rest + y, rest).with_sign_of(self);
        let is_usual = quotient.below(self.rounder()) & y.below(f64::INFINITY);
        rest.unless(!is_usual, &|| self.on_host_with(divisor, Routine::Fmod))
    }
}
