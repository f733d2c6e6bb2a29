//! Reads and writes numbers whose type another instruction gives.

use crate::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NumberType {
    Integer { bits: u32, signed: bool },
    Float(FloatFormat),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FloatFormat {
    exponent_bits: u32,
    fraction_bits: u32,
}

const HALF: FloatFormat = FloatFormat { exponent_bits: 5, fraction_bits: 10 };
const BFLOAT: FloatFormat = FloatFormat { exponent_bits: 8, fraction_bits: 7 };
const SINGLE: FloatFormat = FloatFormat { exponent_bits: 8, fraction_bits: 23 };
const DOUBLE: FloatFormat = FloatFormat { exponent_bits: 11, fraction_bits: 52 };

impl NumberType {
    pub const WORD: Self = Self::Integer { bits: 32, signed: false };
    pub const FLOAT: Self = Self::Float(SINGLE);

    /// The type that an instruction declares, if its values have a spelling.
    pub fn declared_by(op: Op, operands: &[u32]) -> Option<Self> {
        const BFLOAT16: u32 = spirv::FPEncoding::BFloat16KHR as u32;
        match (op, operands) {
            (Op::TypeInt, &[bits @ 1..=64, sign]) => {
                Some(Self::Integer { bits, signed: sign != 0 })
            }
            (Op::TypeFloat, [16]) => Some(Self::Float(HALF)),
            (Op::TypeFloat, [16, BFLOAT16]) => Some(Self::Float(BFLOAT)),
            (Op::TypeFloat, [32]) => Some(Self::Float(SINGLE)),
            (Op::TypeFloat, [64]) => Some(Self::Float(DOUBLE)),
            _ => None,
        }
    }

    fn bits(self) -> u32 {
        match self {
            Self::Integer { bits, .. } => bits,
            Self::Float(format) => 1 + format.exponent_bits + format.fraction_bits,
        }
    }

    /// Appends the words of the number in `text`.
    pub fn parse(self, text: &str, words: &mut Vec<u32>) -> Result<(), String> {
        let (value, what) = match self {
            Self::Integer { bits, signed } => (parse_integer(text, bits, signed), "integer"),
            Self::Float(format) => (format.parse(text), "floating-point number"),
        };
        let value = value.ok_or_else(|| format!("`{text}` is not a {}-bit {what}", self.bits()))?;
        words.push(value as u32);
        if self.bits() > 32 {
            words.push((value >> 32) as u32);
        }
        Ok(())
    }

    /// Text that parses to exactly these words, if there is any.
    pub fn print(self, words: &[u32]) -> Option<String> {
        let value = words.iter().rev().fold(0u64, |high, &word| high << 32 | u64::from(word));
        let text = match self {
            Self::Integer { bits, signed: true } => sign_extend(value, bits).to_string(),
            Self::Integer { .. } => value.to_string(),
            Self::Float(format) => format.print(value),
        };
        let mut parsed = Vec::new();
        (self.parse(&text, &mut parsed).is_ok() && parsed == words).then_some(text)
    }
}

fn sign_extend(value: u64, bits: u32) -> i64 {
    (value as i64) << (64 - bits) >> (64 - bits)
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

/// Kernels have only unsigned types, so a negative number is taken as its two's complement.
fn parse_integer(text: &str, bits: u32, signed: bool) -> Option<u64> {
    let (negative, digits) = split_sign(text);
    let magnitude = match strip_hex_prefix(digits) {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let (magnitude, mask) = (magnitude.ok()?, u64::MAX >> (64 - bits));
    if magnitude > if negative { 1 << (bits - 1) } else { mask } {
        return None;
    }
    let value = if negative { magnitude.wrapping_neg() & mask } else { magnitude };
    Some(if signed { sign_extend(value, bits) as u64 } else { value })
}

impl FloatFormat {
    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn parse(self, text: &str) -> Option<u64> {
        let (negative, digits) = split_sign(text);
        let magnitude = match strip_hex_prefix(digits) {
            Some(hex) => self.parse_hex(hex)?,
            None if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
                self.parse_decimal(digits)?
            }
            None => return None,
        };
        Some(u64::from(negative) << (self.exponent_bits + self.fraction_bits) | magnitude)
    }

    fn parse_decimal(self, digits: &str) -> Option<u64> {
        if self == DOUBLE {
            return digits.parse::<f64>().ok().filter(|value| value.is_finite()).map(f64::to_bits);
        }
        let single = digits.parse::<f32>().ok().filter(|value| value.is_finite())?;
        if self == SINGLE || single == 0.0 {
            return Some(single.to_bits().into());
        }
        // As in `spirv-as`, a narrower type takes the single's value rounded toward zero.
        let double = f64::from(single).to_bits();
        let exponent = (double >> 52) as i64 - DOUBLE.bias();
        let significand = 1 << 52 | double & ((1 << 52) - 1);
        (exponent <= self.bias()).then(|| self.encode(significand.into(), exponent - 52))?
    }

    fn parse_hex(self, text: &str) -> Option<u64> {
        let (digits, exponent) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
        let exponent = i64::from(exponent.parse::<i32>().ok()?);
        self.encode(significand, exponent - 4 * fraction.len() as i64)
    }

    /// Encodes `significand * 2^scale`, rounding toward zero. The exponent just past the largest
    /// finite one spells the infinities and NaNs.
    fn encode(self, significand: u128, scale: i64) -> Option<u64> {
        let Some(top) = significand.checked_ilog2() else { return Some(0) };
        let biased = (i64::from(top) + scale + self.bias()).max(1);
        if biased >= 1 << self.exponent_bits {
            return None;
        }
        let shift = scale - (biased - self.bias() - i64::from(self.fraction_bits));
        let aligned = match u32::try_from(shift) {
            Ok(left) => significand << left,
            Err(_) => significand.unbounded_shr(u32::try_from(-shift).unwrap_or(u32::MAX)),
        };
        // A normal number's leading one carries into the exponent field.
        Some(((biased as u64 - 1) << self.fraction_bits) + aligned as u64)
    }

    fn print(self, bits: u64) -> String {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match self {
            SINGLE if single.is_normal() || single == 0.0 => format!("{single:?}"),
            DOUBLE if double.is_normal() || double == 0.0 => format!("{double:?}"),
            _ => self.print_hex(bits),
        }
    }

    fn print_hex(self, bits: u64) -> String {
        let sign =
            if bits >> (self.exponent_bits + self.fraction_bits) & 1 == 1 { "-" } else { "" };
        let biased = (bits >> self.fraction_bits & ((1 << self.exponent_bits) - 1)) as i64;
        let mut fraction = bits & ((1 << self.fraction_bits) - 1);
        let mut exponent = biased - self.bias();
        if biased == 0 {
            let Some(top) = fraction.checked_ilog2() else { return format!("{sign}0x0p+0") };
            let shift = self.fraction_bits - top;
            fraction = (fraction << shift) & ((1 << self.fraction_bits) - 1);
            exponent += 1 - i64::from(shift);
        }
        let digits = format!(".{:016x}", fraction << (64 - self.fraction_bits));
        format!("{sign}0x1{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}
