//! Finds where an image ends when others may follow it, as in the output of `ld -r`.
//!
//! It steps through each image's structure: a magic number can also occur inside one.

use super::signature::Signature;
use crate::error::Result;
use crate::format::magic::{BITCODE_MAGIC, SPIRV_MAGIC};
use crate::region::Region;

/// The length of the image that `rest` starts with; all of `rest` if its format does not tell.
pub(super) fn length(rest: Region, format: Signature) -> Result<u64> {
    match format {
        Signature::Spirv if rest.starts_with(&SPIRV_MAGIC)? => {
            rest.slice(0, 20, "the SPIR-V header")?;
            step(rest, 20, "a SPIR-V instruction", |word, _| u64::from(word >> 16) * 4)
        }
        Signature::Bitcode => step(rest, 4, "a bitcode block", |word, words| match word & 3 {
            1 => 8 + u64::from(words) * 4,
            _ => 0,
        }),
        Signature::Native | Signature::Object => elf_length(rest),
        _ => Ok(rest.len),
    }
}

/// Steps over items from `start`. `size` gets an item's first two words, and gives 0 if none
/// starts there.
fn step(rest: Region, start: u64, item: &str, size: impl Fn(u32, u32) -> u64) -> Result<u64> {
    let (mut offset, mut window_size) = (start, 4096);
    while offset < rest.len {
        let window = rest.skip(offset).take(window_size).bytes()?;
        let is_last = window.len() as u64 == rest.len - offset;
        let mut at = 0;
        while at < window.len() && (is_last || at + 8 <= window.len()) {
            let here = offset + at as u64;
            let word = |at: usize| window.get(at..).and_then(<[u8]>::first_chunk).copied();
            let number = |at| word(at).map_or(0, u32::from_le_bytes);
            // Darwin pads archive members with newlines.
            let padded = window.len() - at < 8 && window[at..].iter().all(|&byte| byte == b'\n');
            let size = size(number(at), number(at + 4));
            if size == 0 || padded || word(at).is_some_and(starts_another) {
                return Ok(here);
            }
            if size > rest.len - here {
                rest.slice(here, size, item)?;
            }
            at += size as usize;
        }
        offset += at as u64;
        window_size = (window_size * 2).min(1 << 20);
    }
    Ok(offset)
}

/// None of these is an instruction or a block that a compiler writes.
fn starts_another(word: [u8; 4]) -> bool {
    matches!(word, SPIRV_MAGIC | BITCODE_MAGIC | crate::format::offload_binary::MAGIC)
        || matches!(&word, b"\x7fELF" | b"CCOB" | b"__CL" | b"!<ar")
}

/// An ELF64 file ends after its section table or its last section, if something known follows.
fn elf_length(rest: Region) -> Result<u64> {
    const NO_BITS: u32 = 8;
    if rest.origin.section.is_none() || rest.len < 64 || !rest.starts_with(b"\x7fELF\x02\x01")? {
        return Ok(rest.len);
    }
    let header = rest.record(0, 64, "the ELF header")?;
    let table = rest.table(header.u64(40), header.u16(60).into(), 64, "the section table")?;
    let mut end = (header.u64(40) + table.len).max(64);
    for section in table.chunks(64) {
        let section = section.record(0, 64, "a section header")?;
        if section.u32(4) != NO_BITS {
            end = end.max(section.u64(24).saturating_add(section.u64(32)));
        }
    }
    // `ocloc` pads its files to eight bytes.
    for end in [end, end.min(rest.len).next_multiple_of(8)] {
        if Signature::of(rest.skip(end))? != Signature::Unknown {
            return Ok(end);
        }
    }
    Ok(rest.len)
}

/// Skips the bytes that align one item after another.
pub(super) fn skip_padding(rest: Region) -> Result<Region> {
    let padding = rest.until(|byte| byte != 0 && byte != b'\n')?;
    Ok(rest.skip(padding.map_or(rest.len, |padding| padding.len)))
}
