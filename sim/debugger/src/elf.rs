//! An ELF file that says where the code is, and holds its symbols and its DWARF.

use std::error::Error;

use gimli::LittleEndian;
use gimli::write::{EndianVec, Sections};
use object::build::elf::{Builder, SectionData};
use object::{Endianness, elf};

use crate::subject::Subject;
use crate::{scopes, unwind};

pub(crate) fn write(subject: &Subject<'_>) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut dwarf = Sections::new(EndianVec::new(LittleEndian));
    scopes::describe(subject).write(&mut dwarf)?;
    unwind::table(subject).write_debug_frame(&mut dwarf.debug_frame)?;

    let mut file = Builder::new(Endianness::Little, true);
    (file.header.e_type, file.header.e_machine) = (elf::ET_EXEC, elf::EM_X86_64);
    let text = file.sections.add();
    (text.name, text.sh_type) = (".text".into(), elf::SHT_NOBITS);
    (text.sh_flags, text.sh_addr) = (elf::SHF_ALLOC | elf::SHF_EXECINSTR, subject.addresses.start);
    text.sh_size = subject.addresses.end - subject.addresses.start;
    text.data = SectionData::UninitializedData(text.sh_size);
    let text = text.id();
    for part in &subject.map.parts {
        let symbol = file.symbols.add();
        (symbol.name, symbol.section) =
            (part.name.replace('\0', "").into_bytes().into(), Some(text));
        symbol.st_info = elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC);
        symbol.st_value = subject.address(part.offsets.start);
        symbol.st_size = part.offsets.len() as u64;
    }

    let mut others = vec![
        (".symtab", elf::SHT_SYMTAB, SectionData::Symbol),
        (".strtab", elf::SHT_STRTAB, SectionData::String),
        (".shstrtab", elf::SHT_STRTAB, SectionData::SectionString),
    ];
    dwarf.for_each(|id, bytes| {
        let data = SectionData::Data(bytes.slice().into());
        others.extend((!bytes.slice().is_empty()).then_some((id.name(), elf::SHT_PROGBITS, data)));
        Ok::<_, gimli::write::Error>(())
    })?;
    for (name, kind, data) in others {
        let section = file.sections.add();
        (section.name, section.sh_type, section.data) = (name.into(), kind, data);
        section.sh_addralign = if kind == elf::SHT_SYMTAB { 8 } else { 1 };
    }
    let mut bytes = Vec::new();
    file.write(&mut bytes)?;
    Ok(bytes)
}
