//! Rounding to a floating-point format in any mode, for the conversions that the host lacks.

use spirv::FPRoundingMode;

/// An IEEE 754 binary format.
#[derive(Clone, Copy)]
pub(super) struct Format {
    width: u64,
    pub(super) fraction_bits: u64,
}

impl Format {
    /// The format of 16, 32 or 64 bits.
    pub(super) fn new(width: u64) -> Self {
        let fraction_bits = match width {
            16 => 10,
            32 => 23,
            _ => 52,
        };
        Self { width, fraction_bits }
    }

    pub(super) fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }

    pub(super) fn least_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    pub(super) fn infinity(self) -> u64 {
        self.sign_bit() - self.least_normal()
    }

    pub(super) fn quiet_nan(self) -> u64 {
        self.infinity() | (self.least_normal() >> 1)
    }

    /// The exponent of the least subnormal number.
    fn least_exponent(self) -> i64 {
        let bias = self.infinity() >> (self.fraction_bits + 1);
        1 - (bias + self.fraction_bits).cast_signed()
    }

    /// The bits of `significand * 2^exponent`, rounded.
    pub(super) fn round(
        self,
        is_negative: bool,
        significand: u64,
        exponent: i64,
        mode: u64,
    ) -> u64 {
        let sign = if is_negative { self.sign_bit() } else { 0 };
        let Some(top_bit) = significand.checked_ilog2() else { return sign };
        let unit = exponent + i64::from(top_bit) - self.fraction_bits.cast_signed();
        let unit = unit.max(self.least_exponent());
        // In units, with 64 bits of fraction. What lies below those only needs to stay nonzero.
        let scaled = u128::from(significand) << (64 + exponent - unit).max(0);
        let is_below_half = 64 + exponent - unit < 0;
        let (whole, fraction) =
            ((scaled >> 64) as u64, if is_below_half { 1 } else { scaled as u64 });
        let (rounds_away, overflows_to_infinity) = match FPRoundingMode::from_u32(mode as u32) {
            Some(FPRoundingMode::RTZ) => (false, false),
            Some(FPRoundingMode::RTP) => (!is_negative && fraction != 0, !is_negative),
            Some(FPRoundingMode::RTN) => (is_negative && fraction != 0, is_negative),
            _ => (fraction > (1 << 63) - (whole & 1), true),
        };
        // The leading bit of `whole`, and any carry, add to the exponent field.
        let field = (unit - self.least_exponent()).cast_unsigned() << self.fraction_bits;
        let limit = self.infinity() - u64::from(!overflows_to_infinity);
        sign | (field + whole + u64::from(rounds_away)).min(limit)
    }
}

/// The magnitude of a finite number, as a significand and the exponent of its lowest bit.
pub(super) fn split(x: f64) -> (u64, i64) {
    let format = Format::new(64);
    let fraction = x.to_bits() & (format.least_normal() - 1);
    match x.abs().to_bits() >> format.fraction_bits {
        0 => (fraction, format.least_exponent()),
        field => (fraction | format.least_normal(), format.least_exponent() + field as i64 - 1),
    }
}

/// The bits of `x` in the format of `width` bits.
pub(super) extern "C" fn from_double(x: f64, width: u64, mode: u64) -> u64 {
    let (from, to) = (Format::new(64), Format::new(width));
    let fraction = x.to_bits() & (from.least_normal() - 1);
    let sign = if x.is_sign_negative() { to.sign_bit() } else { 0 };
    if x.is_nan() {
        return sign | to.quiet_nan() | (fraction >> (from.fraction_bits - to.fraction_bits));
    }
    if x.is_infinite() {
        return sign | to.infinity();
    }
    let (significand, exponent) = split(x);
    to.round(sign != 0, significand, exponent, mode)
}

pub(super) extern "C" fn from_signed(x: i64, width: u64, mode: u64) -> u64 {
    Format::new(width).round(x < 0, x.unsigned_abs(), 0, mode)
}

pub(super) extern "C" fn from_unsigned(x: u64, width: u64, mode: u64) -> u64 {
    Format::new(width).round(false, x, 0, mode)
}
