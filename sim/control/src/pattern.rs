//! The bytes that new memory is filled with.

use std::fmt;
use std::str::FromStr;

const LONGEST: usize = 16;

/// As text, a number in hex: `0x7fc00000` makes each float a NaN. Empty leaves the zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern(pub Vec<u8>);

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.strip_prefix("0x").unwrap_or(text);
        let suits = |bytes: &Vec<u8>| {
            text.is_empty() || bytes.len().is_power_of_two() && bytes.len() <= LONGEST
        };
        let bytes = hex::decode(digits).ok().filter(suits);
        let bytes =
            bytes.ok_or(format!("`{text}` is not 1, 2, 4, 8 or 16 bytes in hex, as in 0xa5"))?;
        Ok(Self(bytes.into_iter().rev().collect()))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().rev().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_little_endian_number() {
        let pattern: Pattern = "0x7FC00000".parse().unwrap();
        assert_eq!(pattern.0, f32::NAN.to_le_bytes());
        assert_eq!(pattern.to_string(), "7fc00000");
        for bad in ["0x", "a", "aabbcc", "zz", "é", &"00".repeat(32)] {
            assert!(bad.parse::<Pattern>().unwrap_err().contains(bad));
        }
    }
}
