//! Builds containers from the formats' descriptions, without the crate's own writers.

use md5::{Digest, Md5};
use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use std::io::Write;

pub const SYCL_ID: &str = "sycl-spir64-unknown-unknown";
pub const SYCL_SECTION: &str = "__CLANG_OFFLOAD_BUNDLE__sycl-spir64-unknown-unknown";
pub const SYCL_SIZES: &str = "__CLANG_OFFLOAD_BUNDLE_SIZE__sycl-spir64-unknown-unknown";

pub fn words(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u64).to_le_bytes()).collect()
}

pub fn object_in(format: BinaryFormat, sections: &[(&str, &[u8])]) -> Vec<u8> {
    let mut object = Object::new(format, Architecture::X86_64, Endianness::Little);
    for (name, data) in sections {
        let section = object.add_section(Vec::new(), (*name).into(), SectionKind::Other);
        object.append_section_data(section, data, 1);
    }
    object.write().unwrap()
}

pub fn elf(sections: &[(&str, &[u8])]) -> Vec<u8> {
    object_in(BinaryFormat::Elf, sections)
}

pub fn member_header(name: &str, size: usize) -> String {
    format!("{name:<16}{:<32}{size:<10}`\n", 0)
}

/// In the BSD variant, where a name can be anything.
pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"!<arch>\n".to_vec();
    for (name, data) in members {
        file.extend(member_header(&format!("#1/{}", name.len()), name.len() + data.len()).bytes());
        file.extend([name.as_bytes(), data].concat());
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}

pub fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = [b"__CLANG_OFFLOAD_BUNDLE__".to_vec(), words(&[entries.len()])].concat();
    let mut offset = 32 + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    for (id, data) in entries {
        file.extend(words(&[offset, data.len(), id.len()]));
        file.extend(id.bytes());
        offset += data.len();
    }
    entries.iter().for_each(|(_, data)| file.extend(*data));
    file
}

pub fn compressed(version: u16, zstd: bool, raw: &[u8]) -> Vec<u8> {
    let packed = if zstd {
        compress_to_vec(raw, CompressionLevel::Fastest)
    } else {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(raw).unwrap();
        encoder.finish().unwrap()
    };
    let small = |number: usize| (number as u32).to_le_bytes();
    let sizes = match version {
        1 => small(raw.len()).to_vec(),
        2 => [small(24 + packed.len()), small(raw.len())].concat(),
        _ => words(&[32 + packed.len(), raw.len()]),
    };
    let (version, method) = (version.to_le_bytes(), u16::from(zstd).to_le_bytes());
    [&b"CCOB"[..], &version, &method, &sizes, &Md5::digest(raw)[..8], &packed].concat()
}

/// An OffloadBinary entry's flags, strings and image.
pub type OffloadEntry<'a> = (usize, &'a [(&'a str, &'a str)], &'a [u8]);

/// With offload kind SYCL. Version 1 has room for one entry.
pub fn offload_binary(version: usize, entries: &[OffloadEntry]) -> Vec<u8> {
    let (mut table, mut heap) = (Vec::new(), Vec::new());
    let mut store = |bytes: &[u8]| {
        heap.extend(bytes);
        32 + 40 * entries.len() + heap.len() - bytes.len()
    };
    for (flags, strings, image) in entries {
        let mut rows = Vec::new();
        for (key, value) in *strings {
            rows.push(store(format!("{key}\0").as_bytes()));
            if version == 1 {
                rows.push(store(format!("{value}\0").as_bytes()));
            } else {
                rows.extend([store(value.as_bytes()), value.len()]);
            }
        }
        let strings_at = store(&words(&rows));
        table.extend([8 << 16 | flags << 32, strings_at, strings.len(), store(image), image.len()]);
    }
    heap.resize(heap.len().next_multiple_of(8), 0);
    let size = 32 + 40 * entries.len() + heap.len();
    let count_or_size = if version == 1 { 40 } else { entries.len() };
    [words(&[0xad10_ff10 | version << 32, size, 32, count_or_size]), words(&table), heap].concat()
}
