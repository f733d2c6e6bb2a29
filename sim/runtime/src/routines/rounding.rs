//! Rounding to a floating-point format in any mode, for the conversions that the host lacks.

use zesim_contract::{FloatFormat, Rounding};

/// The bits of `significand * 2^exponent`, rounded.
pub(super) fn round(
    format: FloatFormat,
    is_negative: bool,
    significand: u64,
    exponent: i64,
    mode: Rounding,
) -> u64 {
    let sign = if is_negative { format.sign_bit() } else { 0 };
    let Some(top_bit) = significand.checked_ilog2() else { return sign };
    let unit = exponent + i64::from(top_bit) - format.fraction_bits.cast_signed();
    let unit = unit.max(format.least_exponent());
    // In units, with 64 bits of fraction. What lies below those only needs to stay nonzero.
    let scaled = u128::from(significand) << (64 + exponent - unit).max(0);
    let is_below_half = 64 + exponent - unit < 0;
    let (whole, fraction) = ((scaled >> 64) as u64, if is_below_half { 1 } else { scaled as u64 });
    let (rounds_away, overflows_to_infinity) = match mode {
        Rounding::TowardZero => (false, false),
        Rounding::Up => (!is_negative && fraction != 0, !is_negative),
        Rounding::Down => (is_negative && fraction != 0, is_negative),
        Rounding::Nearest => (fraction > (1 << 63) - (whole & 1), true),
    };
    // The leading bit of `whole`, and any carry, add to the exponent field.
    let field = (unit - format.least_exponent()).cast_unsigned() << format.fraction_bits;
    let limit = format.infinity() - u64::from(!overflows_to_infinity);
    sign | (field + whole + u64::from(rounds_away)).min(limit)
}

/// The magnitude of a finite number, as a significand and the exponent of its lowest bit.
pub(super) fn split(x: f64) -> (u64, i64) {
    let format = FloatFormat::new(64);
    let fraction = x.to_bits() & (format.least_normal() - 1);
    match x.abs().to_bits() >> format.fraction_bits {
        0 => (fraction, format.least_exponent()),
        field => (fraction | format.least_normal(), format.least_exponent() + field as i64 - 1),
    }
}

/// The bits of `x` in the format of `width` bits.
pub(super) fn from_double(x: f64, width: u64, mode: Rounding) -> u64 {
    let (from, to) = (FloatFormat::new(64), FloatFormat::new(width));
    let fraction = x.to_bits() & (from.least_normal() - 1);
    let sign = if x.is_sign_negative() { to.sign_bit() } else { 0 };
    if x.is_nan() {
        return sign | to.quiet_nan() | (fraction >> (from.fraction_bits - to.fraction_bits));
    }
    if x.is_infinite() {
        return sign | to.infinity();
    }
    let (significand, exponent) = split(x);
    round(to, sign != 0, significand, exponent, mode)
}

pub(super) fn from_signed(x: i64, width: u64, mode: Rounding) -> u64 {
    round(FloatFormat::new(width), x < 0, x.unsigned_abs(), 0, mode)
}

pub(super) fn from_unsigned(x: u64, width: u64, mode: Rounding) -> u64 {
    round(FloatFormat::new(width), false, x, 0, mode)
}
