//! Embeds device images in a new x86-64 ELF object.

use super::{check_image, refuse};
use crate::error::Result;
use crate::format::magic::WRAPPER_PREFIX;
use crate::format::{magic, offload_binary};
use crate::{DeviceImage, Kind, Origin};
use object::write::{
    Object, Relocation, SectionId, StandardSection, Symbol, SymbolId, SymbolSection,
};
use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionFlags, SectionKind};
use object::{SymbolFlags, SymbolKind, SymbolScope, elf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrapKind {
    /// A section for each target, between a start and an end symbol.
    Sections,
    /// A descriptor for `__tgt_register_lib`.
    OpenMp,
    /// A descriptor for `__sycl_register_lib`.
    Sycl,
}

/// An object that holds `images`, each a target and its bytes.
pub fn wrap(kind: WrapKind, images: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    images.iter().try_for_each(|&(target, image)| check_image(target, image))?;
    let mut wrapper = Wrapper::new();
    match kind {
        WrapKind::Sections => wrapper.sections(images)?,
        WrapKind::OpenMp => wrapper.openmp(images),
        WrapKind::Sycl => wrapper.sycl(images)?,
    }
    wrapper.object.write().or_else(|error| refuse(format!("cannot lay out the object: {error}")))
}

/// Eight bytes of a table.
#[derive(Clone, Copy)]
enum Word {
    Number(u64),
    /// A symbol's address plus an offset.
    Pointer(SymbolId, u64),
}

const NULL: Word = Word::Number(0);

struct Wrapper {
    object: Object<'static>,
}

impl Wrapper {
    fn new() -> Self {
        let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        // Without this note, linkers make the program's stack executable.
        object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
        Self { object }
    }

    fn sections(&mut self, images: &[(&str, &[u8])]) -> Result<()> {
        for (index, &(target, image)) in images.iter().enumerate() {
            if images[..index].iter().any(|earlier| earlier.0 == target) {
                return refuse(format!(
                    "the target `{target}` is repeated; kind `sections` holds one image for each"
                ));
            }
            let section =
                self.section(&format!("{WRAPPER_PREFIX}{target}"), elf::SHT_PROGBITS, false);
            self.object.append_section_data(section, image, 16);
            for (end, value) in [("start", 0), ("end", image.len() as u64)] {
                let name = format!("{WRAPPER_PREFIX}img_{end}.{target}");
                self.symbol(&name, SymbolSection::Section(section), value, SymbolScope::Dynamic);
            }
        }
        Ok(())
    }

    /// The descriptor has no field for a target. As LLVM does, keep each image in an OffloadBinary
    /// that has one, and point at the image inside it.
    fn openmp(&mut self, images: &[(&str, &[u8])]) {
        const SHT_LLVM_OFFLOADING: elf::SectionType = elf::SectionType(0x6fff_4c0b);
        // The linker collects the host's entries in this section. Ours makes sure that it exists.
        let entries = "omp_offloading_entries";
        let section = self.section(entries, elf::SHT_PROGBITS, true);
        self.object.append_section_data(section, &[], 8);
        // lld's `--gc-sections` does not count its start and stop symbols as uses of it.
        let (text, used) =
            (self.object.section_id(StandardSection::Text), self.object.section_symbol(section));
        self.relocate(text, 0, elf::R_X86_64_NONE, used, 0);
        let [first, last] = ["start", "stop"].map(|end| {
            let name = format!("__{end}_{entries}");
            Word::Pointer(self.symbol(&name, SymbolSection::Undefined, 0, SymbolScope::Linkage), 0)
        });

        let section = self.section(offload_binary::SECTION, SHT_LLVM_OFFLOADING, false);
        let base = self.object.section_symbol(section);
        let mut records = Vec::new();
        for &(target, image) in images {
            let kind = if Kind::of(image) == Kind::LlvmBc { 2 } else { 1 };
            let (binary, inside) =
                offload_binary::write(kind, offload_binary::OPENMP, &[["triple", target]], image);
            let start = self.object.append_section_data(section, &binary, 8) + inside;
            let end = start + image.len() as u64;
            records.extend([Word::Pointer(base, start), Word::Pointer(base, end), first, last]);
        }
        let [records, _] = self.table(&records);
        self.register("__tgt", &[Word::Number(images.len() as u64), records, first, last]);
    }

    fn sycl(&mut self, images: &[(&str, &[u8])]) -> Result<()> {
        if images.len() > usize::from(u16::MAX) {
            return refuse(format!("a SYCL descriptor holds at most {} images", u16::MAX));
        }
        let (mut records, mut extents) = (Vec::new(), Vec::new());
        let mut sections = rustc_hash::FxHashMap::default();
        for (index, &(target, image)) in images.iter().enumerate() {
            let name = format!("{}sycl-{target}", magic::BUNDLE_PREFIX);
            let section = *sections
                .entry(target)
                .or_insert_with(|| self.section(&name, elf::SHT_PROGBITS, false));
            let code = self.data(section, image, 16);
            let origin = Origin::new(format!("image {} (for {target})", index + 1));
            records.extend(self.sycl_record(
                target,
                &DeviceImage::bare(origin, image.to_vec()),
                code,
            )?);
            extents.extend([code[0], Word::Number(image.len() as u64)]);
        }
        // `clang-offload-extract` finds the images by this table.
        let section = self.section(".tgtimg", elf::SHT_PROGBITS, true);
        self.table_in(section, &extents);
        let [records, _] = self.table(&records);
        let version_and_count = Word::Number(1 | (images.len() as u64) << 16);
        self.register("__sycl", &[version_and_count, records, NULL, NULL]);
        Ok(())
    }

    /// A version 2 image record. The runtime finds a kernel's image by its entries.
    fn sycl_record(
        &mut self,
        target: &str,
        image: &DeviceImage,
        code: [Word; 2],
    ) -> Result<Vec<Word>> {
        let format: u64 = match image.kind {
            Kind::Native => 1,
            Kind::Spirv => 2,
            Kind::LlvmBc => 3,
        };
        let mut entries = Vec::new();
        for kernel in image.symbols()?.kernels {
            entries.extend([NULL, self.string(&kernel), NULL, NULL]);
        }
        let version_kind_format = Word::Number(2 | 4 << 16 | format << 24);
        let no_options = self.string("");
        let start = [version_kind_format, self.string(target), no_options, no_options];
        let (manifest, property_sets) = ([NULL; 2], [NULL; 2]);
        Ok([&start[..], &manifest, &code, &self.table(&entries), &property_sets].concat())
    }

    /// A constructor and a destructor that hand `descriptor` to the runtime. Their priority puts
    /// them outside the program's own, which may already launch kernels.
    fn register(&mut self, runtime: &str, descriptor: &[Word]) {
        // endbr64; lea descriptor(%rip), %rdi; jmp function
        const CODE: [u8; 16] =
            [0xf3, 0x0f, 0x1e, 0xfa, 0x48, 0x8d, 0x3d, 0, 0, 0, 0, 0xe9, 0, 0, 0, 0];
        let [Word::Pointer(tables, descriptor), _] = self.table(descriptor) else { return };
        let text = self.object.section_id(StandardSection::Text);
        for (verb, array, array_type) in [
            ("register", ".init_array.00101", elf::SHT_INIT_ARRAY),
            ("unregister", ".fini_array.00101", elf::SHT_FINI_ARRAY),
        ] {
            let name = format!("{runtime}_{verb}_lib");
            let function = self.symbol(&name, SymbolSection::Undefined, 0, SymbolScope::Dynamic);
            let start = self.object.append_section_data(text, &CODE, 16);
            self.relocate(text, start + 7, elf::R_X86_64_PC32, tables, descriptor as i64 - 4);
            self.relocate(text, start + 12, elf::R_X86_64_PLT32, function, -4);
            let (array, text) =
                (self.section(array, array_type, true), self.object.section_symbol(text));
            self.table_in(array, &[Word::Pointer(text, start)]);
        }
    }

    fn section(&mut self, name: &str, sh_type: elf::SectionType, writable: bool) -> SectionId {
        let section = self.object.add_section(Vec::new(), name.into(), SectionKind::Data);
        let sh_flags = if writable { elf::SHF_ALLOC | elf::SHF_WRITE } else { elf::SHF_ALLOC };
        self.object.section_mut(section).flags = SectionFlags::Elf { sh_type, sh_flags };
        section
    }

    fn symbol(
        &mut self,
        name: &str,
        section: SymbolSection,
        value: u64,
        scope: SymbolScope,
    ) -> SymbolId {
        let (name, kind, flags) = (name.into(), SymbolKind::Data, SymbolFlags::None);
        self.object.add_symbol(Symbol {
            name,
            value,
            size: 0,
            kind,
            scope,
            weak: false,
            section,
            flags,
        })
    }

    /// Appends `bytes`, and returns pointers to their begin and end.
    fn data(&mut self, section: SectionId, bytes: &[u8], alignment: u64) -> [Word; 2] {
        let start = self.object.append_section_data(section, bytes, alignment);
        let base = self.object.section_symbol(section);
        [start, start + bytes.len() as u64].map(|offset| Word::Pointer(base, offset))
    }

    fn string(&mut self, text: &str) -> Word {
        let section = self.object.section_id(StandardSection::ReadOnlyData);
        self.data(section, format!("{text}\0").as_bytes(), 1)[0]
    }

    fn table(&mut self, words: &[Word]) -> [Word; 2] {
        let section = self.object.section_id(StandardSection::ReadOnlyDataWithRel);
        self.table_in(section, words)
    }

    fn table_in(&mut self, section: SectionId, words: &[Word]) -> [Word; 2] {
        let start = self.object.append_section_data(section, &[], 8);
        let mut bytes = Vec::new();
        for &word in words {
            let number = match word {
                Word::Number(number) => number,
                Word::Pointer(symbol, offset) => {
                    let at = start + bytes.len() as u64;
                    self.relocate(section, at, elf::R_X86_64_64, symbol, offset as i64);
                    0
                }
            };
            bytes.extend(number.to_le_bytes());
        }
        self.data(section, &bytes, 8)
    }

    fn relocate(
        &mut self,
        section: SectionId,
        offset: u64,
        r_type: elf::RelocationType,
        symbol: SymbolId,
        addend: i64,
    ) {
        let relocation =
            Relocation { offset, symbol, addend, flags: RelocationFlags::Elf { r_type } };
        let added = self.object.add_relocation(section, relocation);
        added.expect("x86-64 relocations carry their addend, so none is refused");
    }
}
