//! Polynomials, and sums and products that keep their rounding errors.

use super::real::{ByType, Real, Term};

impl Real<'_> {
    pub(super) fn polynomial(self, coefficients: ByType<&[f64]>) -> Self {
        self.evaluate(self.own(coefficients))
    }

    /// The first coefficient is the constant term.
    pub(super) fn evaluate(self, coefficients: &[f64]) -> Self {
        if coefficients.len() < 8 {
            return self.horner(coefficients.iter());
        }
        // Two chains take half as long as one. The leading terms, which set the error, stay in one.
        let (square, (leading, rest)) =
            (self * self, coefficients.split_at(coefficients.len() / 4));
        let [even, odd] = [0, 1].map(|first| square.horner(rest[first..].iter().step_by(2)));
        leading.iter().rfold(odd.fma(self, even), |sum, &term| sum.fma(self, term))
    }

    fn horner<'c>(self, coefficients: impl DoubleEndedIterator<Item = &'c f64>) -> Self {
        let terms = coefficients.rev().map(|&coefficient| self.constant(coefficient));
        terms.reduce(|sum, term| sum.fma(self, term)).unwrap_or_else(|| self.constant(0.0))
    }

    /// `x + x^3 P(x^2)`.
    pub(super) fn odd_series(self, coefficients: ByType<&[f64]>) -> Self {
        let square = self * self;
        (self * square).fma(square.polynomial(coefficients), self)
    }

    /// The rounded product, and what it lacks.
    pub(super) fn exact_product(self, factor: impl Term) -> [Self; 2] {
        let product = self * factor;
        [product, self.fma(factor, -product)]
    }

    /// The rounded sum, and what it lacks, if `self` is a multiple of the last place of `smaller`.
    pub(super) fn exact_sum(self, smaller: Self) -> [Self; 2] {
        let sum = self + smaller;
        [sum, self - sum + smaller]
    }

    /// The same for `self * factor + smaller`, where `self` is a small whole number.
    pub(super) fn exact_fma(self, factor: f64, smaller: Self) -> [Self; 2] {
        let sum = self.fma(factor, smaller);
        [sum, self.fma(factor, -sum) + smaller]
    }

    /// The product with a constant of two parts, and what it lacks.
    pub(super) fn long_product(self, constant: ByType<[f64; 2]>) -> [Self; 2] {
        let [high, low] = self.own(constant);
        let [product, error] = self.exact_product(high);
        [product, self.fma(low, error)]
    }

    /// Adding this to a small number rounds it to a whole one, which the sum's low bits then hold.
    pub(super) fn rounder(self) -> f64 {
        (3u64 << (self.fraction_bits() - 1)) as f64
    }
}
