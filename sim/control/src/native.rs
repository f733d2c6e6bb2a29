//! The simulator's native binary.
//!
//! | Bytes | Field, little-endian |
//! |---|---|
//! | 8 | `ZESIMBIN` |
//! | 4 | version |
//! | 4 | length of the flags |
//! | 8 | length of the SPIR-V |
//! | 32 | SHA-256 of the flags and the SPIR-V |
//! | | the build flags, then the linked and specialised SPIR-V |
//!
//! It holds no machine code, so it runs on any host, and a forged one cannot get past the checks
//! on SPIR-V.

use sha2::{Digest, Sha256};

const MAGIC: &[u8; 8] = b"ZESIMBIN";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binary<'a> {
    pub flags: &'a str,
    pub spirv: &'a [u8],
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("it is not a zesim binary")]
    Foreign,
    #[error("the zesim binary is cut short")]
    Cut,
    #[error("the zesim binary has version {0}, but this driver reads {VERSION}; build it again")]
    Version(u32),
    #[error("the zesim binary is damaged: its checksum does not match")]
    Checksum,
}

impl<'a> Binary<'a> {
    /// Padding after the end is ignored, since containers add some.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ParseError> {
        let rest = &mut bytes.strip_prefix(MAGIC).ok_or(ParseError::Foreign)?;
        let version = u32::from_le_bytes(field(rest)?);
        if version != VERSION {
            return Err(ParseError::Version(version));
        }
        let flags_length = u32::from_le_bytes(field(rest)?) as usize;
        let spirv_length = u64::from_le_bytes(field(rest)?) as usize;
        let checksum = field(rest)?;
        let flags = rest.split_off(..flags_length).ok_or(ParseError::Cut)?;
        let spirv = rest.split_off(..spirv_length).ok_or(ParseError::Cut)?;
        let binary = str::from_utf8(flags).ok().map(|flags| Self { flags, spirv });
        binary.filter(|binary| binary.checksum() == checksum).ok_or(ParseError::Checksum)
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let fields: [&[u8]; _] = [
            MAGIC,
            &VERSION.to_le_bytes(),
            &(self.flags.len() as u32).to_le_bytes(),
            &(self.spirv.len() as u64).to_le_bytes(),
            &self.checksum(),
            self.flags.as_bytes(),
            self.spirv,
        ];
        fields.concat()
    }

    fn checksum(self) -> [u8; 32] {
        Sha256::new_with_prefix(self.flags).chain_update(self.spirv).finalize().into()
    }
}

fn field<const SIZE: usize>(rest: &mut &[u8]) -> Result<[u8; SIZE], ParseError> {
    rest.split_off(..SIZE).and_then(|bytes| bytes.try_into().ok()).ok_or(ParseError::Cut)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BINARY: Binary = Binary { flags: "-g", spirv: b"some words" };

    #[test]
    fn a_binary_is_read_back_even_if_padded() {
        let mut bytes = BINARY.to_bytes();
        assert_eq!(Binary::parse(&bytes), Ok(BINARY));
        bytes.extend([0; 3]);
        assert_eq!(Binary::parse(&bytes), Ok(BINARY));
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_noticed() {
        let whole = BINARY.to_bytes();
        for at in 0..whole.len() {
            assert!(Binary::parse(&whole[..at]).is_err(), "cut at {at}");
            let mut changed = whole.clone();
            changed[at] ^= 1;
            assert!(Binary::parse(&changed).is_err(), "changed at {at}");
        }
    }

    #[test]
    fn another_version_is_named() {
        let mut bytes = BINARY.to_bytes();
        bytes[MAGIC.len()] = 2;
        assert_eq!(Binary::parse(&bytes), Err(ParseError::Version(2)));
    }
}
