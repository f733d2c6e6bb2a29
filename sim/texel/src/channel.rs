//! One channel of a texel, between its stored bits and the 32 that a kernel sees.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Unsigned,
    Signed,
    /// From 0 to 1.
    Normalised,
    /// From -1 to 1.
    SignedNormalised,
    Float,
}

fn largest(width: u32) -> u32 {
    u32::MAX >> (32 - width)
}

fn sign_extended(bits: u32, width: u32) -> i32 {
    ((bits << (32 - width)) as i32) >> (32 - width)
}

impl Number {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Unsigned | Self::Signed)
    }

    pub(crate) fn one(self) -> u32 {
        if self.is_integer() { 1 } else { 1_f32.to_bits() }
    }

    pub(crate) fn decode(self, bits: u32, width: u32) -> u32 {
        let real = match (self, width) {
            (Self::Unsigned, _) | (Self::Float, 32) => return bits,
            (Self::Signed, _) => return sign_extended(bits, width) as u32,
            (Self::Normalised, _) => f64::from(bits) / f64::from(largest(width)),
            (Self::SignedNormalised, _) => {
                (f64::from(sign_extended(bits, width)) / f64::from(largest(width) >> 1)).max(-1.0)
            }
            (Self::Float, 16) => f16::from_bits(bits as u16).into(),
            // The narrower ones are halves without the sign and the last bits.
            (Self::Float, _) => f16::from_bits((bits << (15 - width)) as u16).into(),
        };
        (real as f32).to_bits()
    }

    /// Rounds to the nearest, and saturates.
    pub(crate) fn encode(self, value: u32, width: u32) -> u32 {
        let (real, most) = (f32::from_bits(value), largest(width));
        let scaled = |least: f64, most: u32| {
            (f64::from(real).clamp(least, 1.0) * f64::from(most)).round_ties_even() as i64 as u32
        };
        let bits = match (self, width) {
            (Self::Unsigned, _) => value.min(most),
            (Self::Signed, _) => {
                (value as i32).clamp(!(most >> 1) as i32, (most >> 1) as i32) as u32
            }
            (Self::Normalised, _) => scaled(0.0, most),
            (Self::SignedNormalised, _) => scaled(-1.0, most >> 1),
            (Self::Float, 32) => value,
            (Self::Float, 16) => f16::from_f32(real).to_bits().into(),
            (Self::Float, _) => narrow_float(real, width - 5),
        };
        bits & most
    }
}

/// A float with no sign and five bits of exponent. A finite value stays finite.
fn narrow_float(value: f32, fraction: u32) -> u32 {
    let infinity = 31 << fraction;
    if value.is_nan() || value == f32::INFINITY {
        // As in a half, a NaN becomes quiet and keeps the start of its payload.
        return u32::from(f16::from_f32(value).to_bits() & 0x7fff) >> (10 - fraction);
    }
    let value = value.max(0.0).abs();
    let exponent = ((value.to_bits() >> 23) as i32 - 127).clamp(-14, 16);
    let steps = (f64::from(value) * 2_f64.powi(fraction as i32 - exponent)).round_ties_even();
    (((exponent + 14) as u32) << fraction).saturating_add(steps as u32).min(infinity - 1)
}

pub(crate) fn from_srgb(value: u32) -> u32 {
    let value = f64::from(f32::from_bits(value));
    let linear = if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    (linear as f32).to_bits()
}

pub(crate) fn to_srgb(value: u32) -> u32 {
    let value = f64::from(f32::from_bits(value));
    let stored =
        if value < 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    (stored as f32).to_bits()
}

#[cfg(test)]
mod tests {
    use super::{Number::*, *};
    use rstest::rstest;

    #[rstest]
    #[case(Normalised, 8, 0.5, 128)]
    #[case(Normalised, 8, 7.0, 255)]
    #[case(Normalised, 2, f32::NAN, 0)]
    #[case(Normalised, 32, 1.0, u32::MAX)]
    #[case(SignedNormalised, 8, -3.0, 0x81)]
    #[case(SignedNormalised, 16, 0.25, 8192)]
    #[case(Float, 16, -2.0, 0xc000)]
    #[case(Float, 11, 1.5, 15 << 6 | 32)]
    #[case(Float, 11, 1e30, 30 << 6 | 63)]
    #[case(Float, 10, -1.0, 0)]
    #[case(Float, 10, f32::INFINITY, 31 << 5)]
    #[case(Float, 11, f32::from_bits(0xff80_0001), 31 << 6 | 32)]
    fn reals_round_and_saturate(
        #[case] number: Number,
        #[case] width: u32,
        #[case] value: f32,
        #[case] bits: u32,
    ) {
        assert_eq!(number.encode(value.to_bits(), width), bits);
    }

    #[test]
    fn integers_saturate() {
        assert_eq!([Unsigned.encode(300, 8), Signed.encode(300, 8)], [255, 127]);
        assert_eq!(
            [Signed.encode(-300_i32 as u32, 8), Signed.encode(1 << 31, 32)],
            [0x80, 1 << 31]
        );
        assert_eq!(Signed.decode(0x3ff, 10) as i32, -1);
        assert_eq!(f32::from_bits(SignedNormalised.decode(0x80, 8)), -1.0);
    }

    #[rstest]
    fn every_stored_value_survives_a_read_and_a_write(
        #[values(Unsigned, Signed, Normalised, Float)] number: Number,
        #[values(10, 11, 16)] width: u32,
    ) {
        for bits in 0..=largest(width) {
            let value = number.decode(bits, width);
            let is_nan = number == Float && f32::from_bits(value).is_nan();
            let quiet = u32::from(is_nan) << (width.min(15) - 6);
            assert_eq!(number.encode(value, width), bits | quiet);
        }
    }

    #[test]
    fn srgb_has_its_known_midpoint() {
        // Half of the light is 188 of 255.
        assert_eq!(Normalised.encode(to_srgb(0.5_f32.to_bits()), 8), 188);
        assert!((f32::from_bits(from_srgb(Normalised.decode(188, 8))) - 0.5029).abs() < 1e-4);
    }
}
