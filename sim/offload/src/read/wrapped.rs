//! Images that a wrapper has embedded for the SYCL or OpenMP runtime.
//!
//! Symbols go with `strip`, section names vary and `.tgtimg` lies about sizes. What always remains
//! is the descriptor that the runtime itself is given, so look for that.

use super::compressed::ZSTD_MAGIC;
use super::memory::Memory;
use super::signature::Signature;
use super::{Label, Walker};
use crate::error::Result;
use crate::format::sections::Sections;
use crate::limits::ENTRY_COST;
use crate::properties::{Property, PropertySets};
use crate::region::Region;
use crate::target::Target;

/// The images that a file's descriptors list.
pub(super) struct Described<'a> {
    memory: Memory<'a>,
    images: Vec<Listed<'a>>,
}

struct Listed<'a> {
    code: Region<'a>,
    /// `None` for OpenMP, which stores nothing else about an image.
    sycl: Option<SyclRecord<'a>>,
}

/// Addresses from a SYCL image record.
struct SyclRecord<'a> {
    at: Region<'a>,
    target: u64,
    entries: [u64; 2],
    property_sets: [u64; 2],
}

pub(super) fn find<'a>(file: Region<'a>, object: &Sections<'a, '_>) -> Result<Described<'a>> {
    const CHUNK: u64 = 1 << 16;
    let memory = Memory::of(file, object)?;
    let mut images = Vec::new();
    for span in memory.spans.iter().filter(|span| span.may_hold_pointers) {
        let misalignment = span.address.wrapping_neg() % 8;
        for offset in (misalignment..span.data.len).step_by(CHUNK as usize) {
            let chunk = span.data.skip(offset).take(CHUNK + 24);
            for descriptor in memory.words(span.address + offset, chunk)?.windows(4) {
                let &[head @ 1..=0xffff_ffff, table, begin, end] = descriptor else {
                    continue;
                };
                if table % 8 != 0 || memory.from(table).is_none() {
                    continue;
                }
                if head & 0xffff == 1 && head >> 16 != 0 {
                    images.extend(sycl_images(&memory, table, head >> 16)?);
                } else if head <= 0xffff {
                    images.extend(openmp_images(&memory, table, head, [begin, end])?);
                }
            }
        }
    }
    Ok(Described { memory, images })
}

/// The images of a SYCL descriptor. Once its first record looks right, damage is an error.
fn sycl_images<'a>(memory: &Memory<'a>, table: u64, count: u64) -> Result<Vec<Listed<'a>>> {
    let Some(rest) = memory.from(table).filter(|rest| rest.len >= 80) else {
        return Ok(Vec::new());
    };
    let first = memory.words(table, rest.take(16))?;
    // Version 3 dropped the two manifest pointers.
    let size = match first[0].to_le_bytes() {
        _ if memory.from(first[1]).is_none() => return Ok(Vec::new()),
        [2, 0, 4, ..] => 96,
        [3, 0, 4, ..] => 80,
        _ => return Ok(Vec::new()),
    };
    let records = rest.table(0, count, size, &format!("a table of {count} SYCL images"))?;
    let image = |at: Region<'a>| {
        at.charge(ENTRY_COST)?;
        let words = memory.words(table + (at.start - records.start), at)?;
        let pair =
            |from_end: usize| [words[words.len() - from_end], words[words.len() - from_end + 1]];
        let code = range(memory, pair(6), "the image", at)?;
        let record = SyclRecord { at, target: words[1], entries: pair(4), property_sets: pair(2) };
        Ok(Listed { code, sycl: Some(record) })
    };
    records.chunks(size).map(image).collect()
}

/// The images of an OpenMP descriptor. It has no magic, so every record must repeat the
/// descriptor's `entries` and point at something that we know.
fn openmp_images<'a>(
    memory: &Memory<'a>,
    table: u64,
    count: u64,
    entries: [u64; 2],
) -> Result<Vec<Listed<'a>>> {
    let Some(records) = memory.from(table).filter(|rest| rest.len >= count * 32) else {
        return Ok(Vec::new());
    };
    let mut images = Vec::new();
    for at in records.take(count * 32).chunks(32) {
        let words = memory.words(table + (at.start - records.start), at)?;
        let code = memory.from(words[0]).filter(|_| words[2..] == entries && words[0] < words[1]);
        match code.filter(|code| words[1] - words[0] <= code.len) {
            Some(code) if Signature::of(code)? != Signature::Unknown => {
                at.charge(ENTRY_COST)?;
                images.push(Listed { code: code.take(words[1] - words[0]), sycl: None });
            }
            _ => return Ok(Vec::new()),
        }
    }
    Ok(images)
}

fn range<'a>(memory: &Memory<'a>, range: [u64; 2], what: &str, at: Region) -> Result<Region<'a>> {
    let len = range[1].checked_sub(range[0]);
    let len = len.ok_or_else(|| at.error(0, format!("{what} ends before it begins")))?;
    memory.slice(range[0], len, what, at)
}

impl Described<'_> {
    pub fn has_image_in(&self, section: Region) -> Result<bool> {
        section.charge(self.images.len() as u64)?;
        Ok(self.images.iter().any(|image| section.contains(image.code)))
    }

    /// For a section that lists its images itself, so that each is counted once.
    pub fn forget_images_in(&mut self, section: Region) -> Result<()> {
        section.charge(self.images.len() as u64)?;
        self.images.retain(|image| image.sycl.is_some() || !section.contains(image.code));
        Ok(())
    }

    fn string(&self, address: u64, what: &str, at: Region) -> Result<String> {
        self.memory.slice(address, 1, what, at)?;
        self.memory.from(address).map_or(Ok(String::new()), |text| text.c_string(0, what))
    }

    /// The words of the table between two addresses, and where it lies.
    fn table(&self, ends: [u64; 2], what: &str, at: Region) -> Result<(Vec<u64>, Region<'_>)> {
        let table = range(&self.memory, ends, what, at)?;
        Ok((self.memory.words(ends[0], table)?, table))
    }

    fn entries(&self, record: &SyclRecord) -> Result<Vec<String>> {
        let (words, at) = self.table(record.entries, "the table of entries", record.at)?;
        // The newer, longer entry has a small version and kind where the older has its name.
        let is_new = words.get(1).is_some_and(|&word| word & 0xffff_ffff == 8 << 16 | 1);
        let (size, name) = if is_new { (7, 3) } else { (4, 1) };
        words
            .chunks_exact(size)
            .map(|entry| self.string(entry[name], "an entry's name", at))
            .collect()
    }

    fn property_sets(&self, record: &SyclRecord) -> Result<PropertySets> {
        let (words, at) =
            self.table(record.property_sets, "the table of property sets", record.at)?;
        let set = |&[name, begin, end]: &[u64; 3]| {
            let (words, table) = self.table([begin, end], "a property set", at)?;
            let properties = words.as_chunks().0.iter().map(|row| self.property(row, table));
            Ok((self.string(name, "a set's name", at)?, properties.collect::<Result<_>>()?))
        };
        words.as_chunks().0.iter().map(set).collect::<Result<_>>().map(PropertySets)
    }

    fn property(&self, row: &[u64; 4], at: Region) -> Result<(String, Property)> {
        let &[name, value, kind, size] = row;
        let value = match kind as u32 {
            1 => Property::Number(size as u32),
            _ => {
                let stored = self.memory.slice(value, size, "a property's value", at)?.bytes()?;
                Property::from_stored(&stored).unwrap_or_else(|| Property::Bytes(stored.into()))
            }
        };
        Ok((self.string(name, "a property's name", at)?, value))
    }
}

impl Walker<'_> {
    pub(super) fn wrapped(&mut self, described: &Described, outer: &Label) -> Result<()> {
        let outer = outer.clone().wrapped();
        for Listed { code, sycl } in &described.images {
            let Some(record) = sycl else {
                self.payload(*code, &outer.inside("openmp-wrapper", Target::new("openmp", "")))?;
                continue;
            };
            let target = described.string(record.target, "the image's target", record.at)?;
            let label = Label {
                properties: described.property_sets(record)?,
                entries: described.entries(record)?,
                ..outer.inside("sycl-wrapper", Target::stored("sycl", &target))
            };
            if code.starts_with(ZSTD_MAGIC)? {
                self.compressed_image(*code, &label)?;
            } else {
                self.payload(*code, &label)?;
            }
        }
        Ok(())
    }
}
