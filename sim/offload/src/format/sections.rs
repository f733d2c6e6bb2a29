//! The sections of ELF and COFF files.

use crate::Printable;
use crate::error::Result;
use crate::region::{Region, Tables};
use object::{Object, ObjectSection, SectionFlags, elf};

pub(crate) type File<'t> = object::File<'t, &'t Tables<'t>>;

pub(crate) struct Section<'a, 't> {
    /// Not decoded: C++ objects have many long names, and few of them matter.
    pub name: &'t [u8],
    pub index: object::SectionIndex,
    /// 0 in COFF.
    pub elf_type: u32,
    pub is_loaded: bool,
    pub data: Region<'a>,
}

/// An ELF or COFF file, whose sections are known to lie inside it.
pub(crate) struct Sections<'a, 't> {
    pub file: File<'t>,
    pub sections: Vec<Section<'a, 't>>,
}

impl<'a, 't> Sections<'a, 't> {
    pub fn read(region: Region<'a>, tables: &'t Tables<'t>) -> Result<Self> {
        let damaged = |error| explain(region, error);
        let file = File::parse(tables).map_err(damaged)?;
        let mut sections = Vec::with_capacity(file.sections().count());
        for section in file.sections() {
            let name = section.name_bytes().map_err(damaged)?;
            let (offset, len) =
                section.file_range().filter(|range| range.1 > 0).unwrap_or_default();
            let data = region.slice(offset, len, "").or_else(|_| {
                let name = String::from_utf8_lossy(name);
                region.slice(offset, len, &format!("section {}", Printable(&name)))
            })?;
            let (elf_type, is_loaded) = match section.flags() {
                SectionFlags::Elf { sh_type, sh_flags } => {
                    (sh_type.0, sh_flags.0 & elf::SHF_ALLOC.0 != 0)
                }
                _ => (0, false),
            };
            sections.push(Section { name, index: section.index(), elf_type, is_loaded, data });
        }
        Ok(Self { file, sections })
    }
}

/// `object`'s errors have no position, so find it for the usual case: a file cut short.
pub(crate) fn explain(region: Region, error: object::Error) -> crate::Error {
    let cut_short = || -> Result<()> {
        if region.starts_with(b"\x7fELF\x02\x01")? {
            let header = region.record(0, 64, "the ELF header")?;
            region.table(header.u64(40), header.u16(60).into(), 64, "the section table")?;
        }
        Ok(())
    };
    cut_short().err().unwrap_or_else(|| region.error(0, format!("damaged object: {error}")))
}

/// The type and contents of each note in an ELF note section.
pub(crate) fn notes(mut rest: Region) -> Result<Vec<(u32, Region)>> {
    let mut notes = Vec::new();
    while !rest.is_empty() {
        let header = rest.record(0, 12, "a note")?;
        let start = 12 + u64::from(header.u32(0)).next_multiple_of(4);
        let text = rest.slice(start, header.u32(4).into(), "a note")?;
        notes.push((header.u32(8), text));
        rest = rest.skip(start + text.len.next_multiple_of(4));
    }
    Ok(notes)
}
