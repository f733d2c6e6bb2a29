//! Dot and cross products, lengths and directions.

use smallvec::smallvec;

use super::call::{Call, Lowered, require};
use super::emitter::Emitter;
use super::integer::Sign;
use super::{Components, Mismatch, Operand, Scalar};
use crate::ir::{FloatCC, Value};

impl Emitter<'_> {
    fn dot(self, x: &[Value], y: &[Value]) -> Value {
        let first = self.fmul(x[0], y[0]);
        x.iter().zip(y).skip(1).fold(first, |sum, (&x, &y)| self.fadd(sum, self.fmul(x, y)))
    }

    /// Scales a widened vector so that its squares fit in a `double`, and returns the factor too.
    fn rescale(self, vector: &[Value]) -> (Components, Value) {
        let e = self.double();
        if self.scalar != Scalar::Double {
            return (vector.into(), e.real(1.0));
        }
        let power = |exponent| e.real(2f64.powi(exponent));
        let largest = vector.iter().fold(e.real(0.0), |largest, &x| e.fmax(largest, e.fabs(x)));
        let factor = e.select(e.below(largest, power(-400)), power(600), power(0));
        let factor = e.select(e.below(power(400), largest), power(-600), factor);
        (vector.iter().map(|&x| e.fmul(x, factor)).collect(), factor)
    }

    fn length(self, vector: &[Value]) -> Value {
        let (scaled, factor) = self.rescale(vector);
        self.narrow(self.fdiv(self.sqrt(self.dot(&scaled, &scaled)), factor))
    }

    /// Beside an infinite component, the finite ones count as zero.
    fn direction(self, vector: &[Value]) -> Components {
        let e = self.double();
        let is_infinite = vector.iter().map(|&x| e.is_unbounded(x)).reduce(|x, y| e.bor(x, y));
        let limit =
            |x| e.select(e.is_unbounded(x), e.fcopysign(e.real(1.0), x), e.fmul(x, e.real(0.0)));
        let bounded = |&x| is_infinite.map_or(x, |is_infinite| e.select(is_infinite, limit(x), x));
        let (scaled, _) = self.rescale(&vector.iter().map(bounded).collect::<Components>());
        let length = e.sqrt(e.dot(&scaled, &scaled));
        let length = e.select(e.fcmp(FloatCC::Equal, length, e.real(0.0)), e.real(1.0), length);
        scaled.iter().map(|&x| self.narrow(e.fdiv(x, length))).collect()
    }
}

impl<'a> Call<'a> {
    /// `N` floating-point vectors of one type, with each component converted.
    fn vectors<const N: usize>(
        &self,
        convert: fn(Emitter<'a>, Value) -> Value,
    ) -> Result<(Emitter<'a>, [Components; N]), Mismatch> {
        let (e, operands) = (self.floats(self.uniform::<N>()?.scalar)?, self.operands::<N>()?);
        let components = operands[0].components.len();
        require(
            operands.iter().all(|x| x.components.len() == components),
            "vectors of one length",
        )?;
        Ok((e, operands.each_ref().map(|x| x.components.iter().map(|&x| convert(e, x)).collect())))
    }

    pub(super) fn dot(&self) -> Lowered {
        let (e, [x, y]) = self.vectors(Emitter::enter)?;
        Ok(smallvec![e.leave(e.dot(&x, &y))])
    }

    pub(super) fn cross(&self) -> Lowered {
        let (e, [x, y]) = self.vectors(Emitter::widen)?;
        require(matches!(x.len(), 3 | 4), "vectors of 3 or 4 components")?;
        let minor = |i: usize, j: usize| e.fsub(e.fmul(x[i], y[j]), e.fmul(x[j], y[i]));
        let product = [minor(1, 2), minor(2, 0), minor(0, 1), e.double().real(0.0)];
        Ok(product[..x.len()].iter().map(|&x| e.narrow(x)).collect())
    }

    pub(super) fn length(&self) -> Lowered {
        let (e, [x]) = self.vectors(Emitter::widen)?;
        Ok(smallvec![e.length(&x)])
    }

    pub(super) fn distance(&self) -> Lowered {
        let (e, [x, y]) = self.vectors(Emitter::widen)?;
        let difference: Components = x.iter().zip(&y).map(|(&x, &y)| e.fsub(x, y)).collect();
        Ok(smallvec![e.length(&difference)])
    }

    pub(super) fn normalize(&self) -> Lowered {
        let (e, [x]) = self.vectors(Emitter::widen)?;
        Ok(e.direction(&x))
    }

    /// An integer vector's components in the result's type. A scalar packs four bytes.
    fn components(&self, sign: Sign, vector: &Operand) -> Lowered {
        let (e, result) = (self.ints(vector.scalar)?, self.ints(self.result()?.scalar)?.scalar);
        let byte = e.of(Scalar::Int(8));
        Ok(match vector.components[..] {
            [packed] => (0..4)
                .map(|index| {
                    byte.extend(sign, byte.resize(e.ushr(packed, e.int(8 * index))), result)
                })
                .collect(),
            _ => vector.components.iter().map(|&x| e.extend(sign, x, result)).collect(),
        })
    }

    pub(super) fn integer_dot(&self, x_sign: Sign, y_sign: Sign) -> Lowered {
        let ([x, y], e) = (self.operands()?, self.ints(self.result()?.scalar)?);
        let (x, y) = (self.components(x_sign, x)?, self.components(y_sign, y)?);
        require(x.len() == y.len(), "vectors of one length")?;
        let sum = x.iter().zip(&y).fold(e.int(0), |sum, (&x, &y)| e.iadd(sum, e.imul(x, y)));
        Ok(smallvec![e.wrap(sum)])
    }

    /// Only the addition of the third operand saturates.
    pub(super) fn accumulate_dot(&self, x_sign: Sign, y_sign: Sign) -> Lowered {
        let ([_, _, total], e) = (self.operands()?, self.ints(self.result()?.scalar)?);
        require(total.scalar == e.scalar, "an accumulator of the result's type")?;
        let dot = self.first(2).integer_dot(x_sign, y_sign)?;
        let sign = if x_sign == y_sign { x_sign } else { Sign::Signed };
        Ok(smallvec![e.wrap(e.add_saturating(sign, [dot[0], total.component(0)]))])
    }
}
