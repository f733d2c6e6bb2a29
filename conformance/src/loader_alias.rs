//! A library with no code, which lends another one a name.
//!
//! `dlopen` gives a loaded library whose `SONAME` is what it was asked for, even if that is a full
//! path, and `dlsym` then searches what that library needs.

use object::elf::*;

const HEADER: u64 = 64;
const SEGMENT: u64 = 56;
const SYMBOL: u64 = 24;

/// The file of an x86-64 library called `name` that needs `real`.
pub fn library(name: &[u8], real: &[u8]) -> Vec<u8> {
    let strings = [b"\0", name, b"\0", real, b"\0"].concat();
    let symbols_at = HEADER + 3 * SEGMENT;
    let strings_at = symbols_at + SYMBOL;
    let dynamic_at = (strings_at + strings.len() as u64).next_multiple_of(8);
    let dynamic = [
        (DT_SONAME, 1),
        (DT_NEEDED, name.len() as u64 + 2),
        (DT_STRTAB, strings_at),
        (DT_STRSZ, strings.len() as u64),
        (DT_SYMTAB, symbols_at),
        (DT_SYMENT, SYMBOL),
        (DT_NULL, 0),
    ];
    let dynamic_size = 16 * dynamic.len() as u64;

    let mut file = b"\x7fELF\x02\x01\x01".to_vec();
    file.resize(16, 0);
    file.extend([ET_DYN.0, EM_X86_64.0, 1, 0].map(u16::to_le_bytes).concat());
    // No entry and no sections; the segments follow the header.
    file.extend([0, HEADER, 0].map(u64::to_le_bytes).concat());
    file.extend([0, 0, HEADER as u16, SEGMENT as u16, 3, 0, 0, 0].map(u16::to_le_bytes).concat());
    let segments = [
        (PT_LOAD, 0, dynamic_at + dynamic_size, 4096),
        (PT_DYNAMIC, dynamic_at, dynamic_size, 8),
        (PT_GNU_STACK, 0, 0, 16),
    ];
    for (kind, at, size, alignment) in segments {
        file.extend([kind.0, PF_R.0 | PF_W.0].map(u32::to_le_bytes).concat());
        file.extend([at, at, at, size, size, alignment].map(u64::to_le_bytes).concat());
    }
    file.resize(strings_at as usize, 0);
    file.extend(strings);
    file.resize(dynamic_at as usize, 0);
    for (tag, value) in dynamic {
        file.extend([tag.0 as u64, value].map(u64::to_le_bytes).concat());
    }
    file
}
