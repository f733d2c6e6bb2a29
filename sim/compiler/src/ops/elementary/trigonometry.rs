//! Sines, cosines and tangents, from `|x| = k pi/2 + r` with `|r|` at most about `pi/4`.

use std::f64::consts::FRAC_2_PI;

use spirv::FPRoundingMode::RTE;

use super::coefficients::{COS, HALF_PI, PI, SIN, TAN};
use super::real::{Bits, ByType, Real};
use zesim_contract::Routine;

/// Up to here, three parts of `pi/2` leave all of `r`'s bits right. Beyond, the host takes over.
const REDUCIBLE: ByType<f64> = ByType { float: (1u64 << 19) as f64, double: (1u64 << 45) as f64 };

/// An angle, by the sine and cosine of `r` and the low bits of `k`.
#[derive(Clone, Copy)]
struct Angle<'a> {
    quarters: Bits<'a>,
    sine: Real<'a>,
    cosine: Real<'a>,
}

impl<'a> Angle<'a> {
    fn new(quarters: Bits<'a>, r: Real<'a>) -> Self {
        let square = r * r;
        Self { quarters, sine: r.odd_series(SIN), cosine: square.fma(square.polynomial(COS), 1.0) }
    }

    fn sin(self) -> Real<'a> {
        let in_first_half = self.quarters.is_odd().select(self.cosine, self.sine);
        in_first_half.flipped_by(self.quarters << (self.sine.width() - 2))
    }

    fn cos(self) -> Real<'a> {
        Self { quarters: self.quarters + 1u64, ..self }.sin()
    }
}

impl<'a> Real<'a> {
    /// The whole number nearest to `self * factor`, and its low bits.
    fn quarters(self, factor: f64) -> (Self, Bits<'a>) {
        let sum = self.fma(factor, self.rounder());
        (sum - self.rounder(), sum.bits())
    }

    /// The angle of `|x|` radians.
    fn radians(self) -> Angle<'a> {
        let x = self.abs();
        let (k, quarters) = x.quarters(FRAC_2_PI);
        Angle::new(quarters, self.own(HALF_PI).iter().fold(x, |r, &part| k.fma(-part, r)))
    }

    /// The angle of `|x|` half turns, whose reduction is exact.
    fn half_turns(self) -> Angle<'a> {
        let x = self.abs();
        let x = (x * 0.5).integral(RTE).fma(-2.0, x);
        let ((k, quarters), [pi, pi_low]) = (x.quarters(2.0), self.own(PI));
        let r = k.fma(-0.5, x);
        Angle::new(quarters, r.fma(pi, r * pi_low))
    }

    fn if_reducible(self, result: Self, function: Routine) -> Self {
        result.unless(self.abs().above(self.own(REDUCIBLE)), &|| self.on_host(function))
    }

    fn sin_of(self, angle: Angle<'a>) -> Self {
        self.if_reducible(angle.sin().flipped_by(self.bits()), Routine::Sin)
    }

    fn cos_of(self, angle: Angle<'a>) -> Self {
        self.if_reducible(angle.cos(), Routine::Cos)
    }

    pub(super) fn sin(self) -> Self {
        self.sin_of(self.radians())
    }

    pub(super) fn cos(self) -> Self {
        self.cos_of(self.radians())
    }

    pub(super) fn sincos(self) -> [Self; 2] {
        let angle = self.radians();
        [self.sin_of(angle), self.cos_of(angle)]
    }

    /// Adding zero, here and in `cospi`, gives the zeros the signs that OpenCL asks for.
    pub(super) fn sinpi(self) -> Self {
        (self.half_turns().sin() + 0.0).flipped_by(self.bits())
    }

    pub(super) fn cospi(self) -> Self {
        self.half_turns().cos() + 0.0
    }

    pub(super) fn tan(self) -> Self {
        // The tangent magnifies errors, so `r` and the series keep what their roundings lose.
        let (x, [first, second, third]) = (self.abs(), self.own(HALF_PI));
        let (k, quarters) = x.quarters(FRAC_2_PI);
        let [middle, middle_low] = k.exact_product(-second);
        let [r, r_low] = k.fma(-first, x).exact_sum(middle);
        let [r, r_low] = r.exact_sum(r_low + k.fma(-third, middle_low));
        let square = r * r;
        let rest = (r * square).fma(square.polynomial(TAN), r_low.fma(square, r_low));
        let [tangent, low] = r.exact_sum(rest);
        let turned = tangent.under(-1.0);
        let turned = turned.fma(low, turned.fma(tangent, 1.0)).fma(turned, turned);
        let result = quarters.is_odd().select(turned, tangent).flipped_by(self.bits());
        self.if_reducible(result, Routine::Tan)
    }
}
