//! Conversions between `half` and the wider types, to the nearest.

use super::real::Real;
use crate::ir::Value;
use crate::ops::Scalar;
use crate::ops::emitter::Emitter;

const FRACTION_BITS: u64 = 10;
const LEAST_NORMAL: f64 = 1.0 / 16384.0;
/// The power of two whose bits would be those of infinity.
const OVERFLOW: f64 = 65536.0;

impl Emitter<'_> {
    /// The `half` nearest to a value of this type, which is `float` or `double`.
    pub(in crate::ops) fn nearest_half(self, value: Value) -> Value {
        let (x, format) = (Real::enter(self, value), self.of(Scalar::Half).format());
        let (magnitude, dropped) = (x.abs().at_most(OVERFLOW), x.fraction_bits() - FRACTION_BITS);
        let binade = magnitude.at_least(LEAST_NORMAL).bits() & self.format().infinity();
        // This number's last place is that of the `half`, so a sum with it is rounded there.
        let rounder = binade + (dropped << x.fraction_bits());
        let significand = (magnitude + rounder.real()).bits() - rounder;
        let number = ((binade - x.bits_of(LEAST_NORMAL)) >> dropped) + significand;
        let nan = (x.bits() >> dropped) & (format.least_normal() - 1) | format.quiet_nan();
        let sign = (x.bits() >> (x.width() - 16)) & format.sign_bit();
        let bits = x.equals(x).select(number.real(), nan.real()).bits() | sign;
        self.of(Scalar::Int(16)).resize(self.bits(bits.real().leave(self)))
    }

    /// A `half` as a value of this type, which is `float` or `double`.
    pub(in crate::ops) fn extend_half(self, value: Value) -> Value {
        let format = self.of(Scalar::Half).format();
        let held = Real::enter(self, self.reinterpret(self.raw().resize(value)));
        let (places, bits) = (held.fraction_bits(), held.bits());
        let fields = (bits & (format.sign_bit() - 1)) << (places - FRACTION_BITS);
        let normal = (fields + (held.bits_of(LEAST_NORMAL) - (1u64 << places))).real();
        // A subnormal number was given a leading one that it does not have.
        let number = normal.below(LEAST_NORMAL).select(normal.fma(2.0, -LEAST_NORMAL), normal);
        // Doubling this makes a NaN quiet.
        let special = (fields | self.format().infinity()).real();
        let magnitude = normal.below(OVERFLOW).select(number, special + special);
        magnitude.flipped_by(bits << (held.width() - 16)).leave(self)
    }
}
