//! LLVM's OffloadBinary, versions 1 and 2.

use super::bytes::{pad, words};
use crate::error::Result;
use crate::region::Region;
use crate::target::Target;

pub(crate) const MAGIC: [u8; 4] = [0x10, 0xff, 0x10, 0xad];
pub(crate) const SECTION: &str = ".llvm.offloading";
pub(crate) const HEADER_SIZE: u64 = 32;
pub(crate) const ENTRY_SIZE: u64 = 40;

pub(crate) const OPENMP: u16 = 1;
pub(crate) const SYCL: u16 = 8;

pub(crate) struct OffloadBinary<'a> {
    pub whole: Region<'a>,
    pub entries: Vec<OffloadEntry<'a>>,
}

pub(crate) struct OffloadEntry<'a> {
    offload_kind: u16,
    /// Whether the entry only carries strings or metadata.
    pub is_metadata: bool,
    strings: Vec<(String, String)>,
    pub image: Region<'a>,
}

impl<'a> OffloadBinary<'a> {
    /// Reads the binary that `rest` starts with.
    pub fn read(rest: Region<'a>) -> Result<Self> {
        let header = rest.record(0, HEADER_SIZE, "the OffloadBinary header")?;
        let version = header.u32(4);
        let count = match version {
            1 => 1,
            2 => header.u64(24),
            _ => return Err(rest.error(4, format!("OffloadBinary version {version} is unknown"))),
        };
        let whole = rest.slice(0, header.u64(8), "the OffloadBinary")?;
        whole.slice(0, HEADER_SIZE, "the OffloadBinary header")?;
        let table = whole.table(header.u64(16), count, ENTRY_SIZE, "the table of entries")?;
        let entries = table.chunks(ENTRY_SIZE).map(|row| OffloadEntry::read(whole, row, version));
        Ok(Self { whole, entries: entries.collect::<Result<_>>()? })
    }
}

impl<'a> OffloadEntry<'a> {
    fn read(binary: Region<'a>, row: Region, version: u32) -> Result<Self> {
        let entry = row.record(0, ENTRY_SIZE, "an entry")?;
        let string_size = if version == 1 { 16 } else { 24 };
        let table = binary.table(entry.u64(8), entry.u64(16), string_size, "the string table")?;
        let string = |row: Region| {
            let row = row.record(0, string_size, "a string")?;
            let value = match version {
                1 => binary.c_string(row.u64(8), "a value")?,
                _ => binary.slice(row.u64(8), row.u64(16), "a value")?.text()?,
            };
            Ok((binary.c_string(row.u64(0), "a key")?, value))
        };
        Ok(Self {
            offload_kind: entry.u16(2),
            is_metadata: version > 1 && entry.u32(4) & 1 != 0,
            strings: table.chunks(string_size).map(string).collect::<Result<_>>()?,
            image: binary.slice(entry.u64(24), entry.u64(32), "the image")?,
        })
    }

    pub fn string(&self, key: &str) -> Option<&str> {
        let found = self.strings.iter().find(|string| string.0 == key)?;
        Some(found.1.trim_end_matches('\0'))
    }

    pub fn target(&self) -> Target {
        let offload = match self.offload_kind {
            OPENMP => "openmp",
            2 => "cuda",
            // LLVM renumbered HIP without changing the version.
            3 | 4 => "hip",
            SYCL => "sycl",
            _ => "",
        };
        let arch = self.string("arch").map(str::to_owned);
        Target { arch, ..Target::stored(offload, self.string("triple").unwrap_or_default()) }
    }
}

/// A version 1 OffloadBinary, and the offset of `image` in it.
pub(crate) fn write(
    image_kind: u16,
    offload_kind: u16,
    strings: &[[&str; 2]],
    image: &[u8],
) -> (Vec<u8>, u64) {
    let strings_at = HEADER_SIZE + ENTRY_SIZE;
    let text_at = strings_at + 16 * strings.len() as u64;
    let (mut offsets, mut text) = (Vec::new(), Vec::new());
    for string in strings.as_flattened() {
        offsets.push(text_at + text.len() as u64);
        text.extend(string.bytes().chain([0]));
    }
    pad(&mut text, 8);
    let (image_at, len) = (text_at + text.len() as u64, image.len() as u64);
    let magic_and_version = u64::from(u32::from_le_bytes(MAGIC)) | 1 << 32;
    let header = [magic_and_version, (image_at + len).next_multiple_of(8), HEADER_SIZE, ENTRY_SIZE];
    let kinds = u64::from(image_kind) | u64::from(offload_kind) << 16;
    let entry = [kinds, strings_at, strings.len() as u64, image_at, len];
    let mut binary = [&words(&header), &words(&entry), &words(&offsets), &text, image].concat();
    pad(&mut binary, 8);
    (binary, image_at)
}
