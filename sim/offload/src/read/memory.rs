//! A 64-bit ELF file as the loader would lay it out, with its pointers relocated.

use crate::error::Result;
use crate::format::sections::Sections;
use crate::limits::READ_COST;
use crate::region::Region;
use object::read::elf::ProgramHeader;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationKind, RelocationTarget};
use object::{ObjectSegment, SectionKind, elf};
use rustc_hash::FxHashMap;

const RELATIVE: [elf::RelocationType; 2] = [elf::R_X86_64_RELATIVE, elf::R_AARCH64_RELATIVE];

#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub address: u64,
    pub data: Region<'a>,
    pub may_hold_pointers: bool,
}

pub(super) struct Memory<'a> {
    pub file: Region<'a>,
    /// Sorted by address.
    pub spans: Vec<Span<'a>>,
    /// The words that relocations fill in, as address and value, sorted.
    pointers: Vec<(u64, u64)>,
}

impl<'a> Memory<'a> {
    /// It is empty for other kinds of file.
    pub fn of(file: Region<'a>, object: &Sections<'a, '_>) -> Result<Self> {
        let mut memory = Self { file, spans: Vec::new(), pointers: Vec::new() };
        match (&object.file, object.file.kind()) {
            _ if !object.file.is_little_endian() => {}
            (object::File::Elf64(_), ObjectKind::Relocatable) => memory.place_sections(object)?,
            (object::File::Elf64(_), _) => memory.place_segments(object)?,
            _ => {}
        }
        memory.pointers.sort_unstable();
        Ok(memory)
    }

    fn place_sections(&mut self, object: &Sections<'a, '_>) -> Result<()> {
        let loaded = || object.sections.iter().filter(|section| section.is_loaded);
        let mut addresses = FxHashMap::default();
        let mut next = 0x1000_u64;
        for section in loaded() {
            addresses.insert(section.index, next);
            next = next.saturating_add((section.data.len + 1).next_multiple_of(16));
        }
        for section in loaded() {
            let (address, known) = (addresses[&section.index], self.pointers.len());
            let Ok(header) = object.file.section_by_index(section.index) else { continue };
            // Code and unwind tables have most of the relocations, and no descriptors.
            let is_data = header.kind() != SectionKind::Text && section.name != b".eh_frame";
            for (offset, relocation) in header.relocations().take_while(|_| is_data) {
                self.file.charge(READ_COST)?;
                if let (RelocationKind::Absolute, 64, RelocationTarget::Symbol(symbol)) =
                    (relocation.kind(), relocation.size(), relocation.target())
                    && let Ok(symbol) = object.file.symbol_by_index(symbol)
                    && let Some(base) = symbol.section_index().and_then(|at| addresses.get(&at))
                {
                    let value = base.wrapping_add(symbol.address());
                    let value = value.wrapping_add_signed(relocation.addend());
                    self.pointers.push((address.wrapping_add(offset), value));
                }
            }
            let may_hold_pointers = self.pointers.len() > known;
            self.spans.push(Span { address, data: section.data, may_hold_pointers });
        }
        Ok(())
    }

    fn place_segments(&mut self, object: &Sections<'a, '_>) -> Result<()> {
        let is_fixed = object.file.kind() == ObjectKind::Executable;
        for segment in object.file.segments().filter(|segment| segment.file_range().1 > 0) {
            let (address, (offset, len)) = (segment.address(), segment.file_range());
            let data = self.file.slice(offset, len, "a loaded segment")?;
            if address.checked_add(len).is_none() {
                return Err(data.error(0, "a segment ends past the last address"));
            }
            // The loader must be able to write a pointer, unless the file's address is fixed.
            let may_hold_pointers = is_fixed || segment.permissions().writable();
            self.spans.push(Span { address, data, may_hold_pointers });
        }
        self.spans.sort_by_key(|span| span.address);

        let object::File::Elf64(file) = &object.file else { return Ok(()) };
        let mut headers = file.elf_program_headers().iter();
        let dynamic = headers.find(|header| header.p_type(file.endian()) == elf::PT_DYNAMIC);
        let (offset, len) =
            dynamic.map(|header| header.file_range(file.endian())).unwrap_or_default();
        if len > 0 {
            self.apply_relocations(self.file.slice(offset, len, "the dynamic segment")?)?;
        }
        Ok(())
    }

    /// RELA keeps a pointer's value in its addend; with RELR the value is already in place.
    fn apply_relocations(&mut self, dynamic: Region) -> Result<()> {
        let tags = words(dynamic)?;
        let tags = tags.as_chunks::<2>().0.iter().take_while(|[tag, _]| *tag != 0);
        let value = |wanted: elf::DynamicTag| {
            tags.clone().find(|[tag, _]| *tag == wanted.0 as u64).map(|[_, value]| *value)
        };
        let (Some(address), Some(len @ 1..)) = (value(elf::DT_RELA), value(elf::DT_RELASZ)) else {
            return Ok(());
        };
        for chunk in self.slice(address, len, "the relocation table", dynamic)?.chunks(24 << 12) {
            for &[at, info, addend] in words(chunk)?.as_chunks().0 {
                if RELATIVE.contains(&elf::RelocationType(info as u32)) {
                    self.pointers.push((at, addend));
                }
            }
        }
        Ok(())
    }

    /// Everything from `address` to the end of its span.
    pub fn from(&self, address: u64) -> Option<Region<'a>> {
        let after = self.spans.partition_point(|span| span.address <= address);
        let span = self.spans[..after].last()?;
        Some(span.data.skip(address - span.address)).filter(|rest| !rest.is_empty())
    }

    /// The `len` bytes at `address`. An error points at `referrer`, which holds that address.
    pub fn slice(
        &self,
        address: u64,
        len: u64,
        what: &str,
        referrer: Region,
    ) -> Result<Region<'a>> {
        match self.from(address) {
            _ if len == 0 => Ok(self.file.take(0)),
            Some(rest) => rest.slice(0, len, what),
            None => Err(referrer.error(0, format!("{what} is at {address:#x}, outside the file"))),
        }
    }

    /// The relocated words of `data`, which lies at `address`.
    pub fn words(&self, address: u64, data: Region) -> Result<Vec<u64>> {
        let mut words = words(data)?;
        let first = self.pointers.partition_point(|&(at, _)| at < address);
        let end = self.pointers.partition_point(|&(at, _)| at < address + words.len() as u64 * 8);
        data.charge((end - first) as u64 * 8)?;
        for &(at, value) in &self.pointers[first..end] {
            words[(at - address) as usize / 8] = value;
        }
        Ok(words)
    }
}

fn words(data: Region) -> Result<Vec<u64>> {
    Ok(data.bytes()?.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect())
}
