//! Makes a fat object: a host object with a bundle section and a size section for each target.
//!
//! The new sections and a new section table go after the host object's bytes. Nothing in it moves,
//! so sections that we know nothing about stay valid.

use super::{check_image, refuse};
use crate::Origin;
use crate::error::Result;
use crate::format::bytes::pad;
use crate::format::magic::{BUNDLE_PREFIX, BUNDLE_SIZE_PREFIX};
use crate::format::sections::Sections;
use crate::region::{Budget, Region, Tables};
use crate::target::Target;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{Architecture, Endian, Endianness, Object, ObjectKind, U16, U32, U64, pod};
use std::borrow::Cow;

/// Adds `images`, each a bundle ID and its bytes, to the ELF object `host`, which errors call `name`.
pub fn bundle(name: &str, host: &[u8], images: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    let (origin, budget) = (Origin::new(name), Budget::for_size(host.len() as u64));
    let region = Region::of_memory(host, &origin, &budget);
    let unsuitable =
        || refuse(format!("{name} is not a 64-bit ELF object, such as `cc -c` writes"));
    if !host.starts_with(&elf::ELFMAG) {
        return unsuitable();
    }
    let tables = Tables::new(region);
    let Sections { file: object::File::Elf64(file), sections } = Sections::read(region, &tables)?
    else {
        return unsuitable();
    };
    if file.kind() != ObjectKind::Relocatable || sections.is_empty() {
        return unsuitable();
    }

    let held =
        sections.iter().filter_map(|section| section.name.strip_prefix(BUNDLE_PREFIX.as_bytes()));
    let held: Vec<_> = held.map(String::from_utf8_lossy).collect();
    check_ids(name, &held, images)?;
    let mut entries = images.to_vec();
    let host_id = host_id(file.architecture());
    if !held.iter().any(|id| id.starts_with("host-")) {
        // The host's entry is a placeholder: its code is the file itself.
        entries.push((host_id, &[0]));
    }
    let mut fat = Appender::new(region, host, &file)?;
    for (id, image) in entries {
        fat.add(&format!("{BUNDLE_PREFIX}{id}"), image);
        fat.add(&format!("{BUNDLE_SIZE_PREFIX}{id}"), &file.endian().write_u64(image.len() as u64));
    }
    Ok(fat.finish())
}

fn host_id(architecture: Architecture) -> &'static str {
    match architecture {
        Architecture::Aarch64 => "host-aarch64-unknown-linux-gnu",
        Architecture::PowerPc64 => "host-powerpc64le-unknown-linux-gnu",
        Architecture::Riscv64 => "host-riscv64-unknown-linux-gnu",
        _ => "host-x86_64-unknown-linux-gnu",
    }
}

fn check_ids(name: &str, held: &[Cow<str>], images: &[(&str, &[u8])]) -> Result<()> {
    for (index, &(id, image)) in images.iter().enumerate() {
        check_image(id, image)?;
        let target = Target::parse(id);
        if matches!(target.offload.as_str(), "" | "host") || !target.is_known() {
            return refuse(format!(
                "`{id}` is not a device's bundle ID: write an offload kind (sycl, openmp, hip or \
                 cuda) and a triple, as in sycl-spir64-unknown-unknown"
            ));
        }
        let is_same = |other: &&str| Target::parse(other).is_same(&target);
        if let Some(other) = held.iter().map(Cow::as_ref).find(is_same) {
            return refuse(format!("{name} already holds an image for `{other}`"));
        }
        if images[..index].iter().map(|image| image.0).any(|other| is_same(&other)) {
            return refuse(format!(
                "the target `{id}` is given twice; an object holds one image for each"
            ));
        }
    }
    Ok(())
}

struct Appender {
    bytes: Vec<u8>,
    endian: Endianness,
    header: FileHeader64<Endianness>,
    sections: Vec<SectionHeader64<Endianness>>,
    names: Vec<u8>,
    names_index: usize,
}

impl Appender {
    fn new<'t>(
        region: Region,
        host: &[u8],
        file: &ElfFile64<'t, Endianness, &'t Tables<'t>>,
    ) -> Result<Self> {
        let (endian, header) = (file.endian(), *file.elf_header());
        let damaged = |error| region.error(0, format!("damaged object: {error}"));
        let table = file.elf_section_table();
        let names_index = header.section_strings_index(endian, host).map_err(damaged)?;
        let names = table.section(names_index).and_then(|names| names.data(endian, host));
        Ok(Self {
            bytes: host.to_vec(),
            endian,
            header,
            sections: table.iter().copied().collect(),
            names: names.map_err(damaged)?.to_vec(),
            names_index: names_index.0,
        })
    }

    /// An excluded section survives `ld -r`, and a final link drops it.
    fn add(&mut self, name: &str, data: &[u8]) {
        let endian = self.endian;
        self.sections.push(SectionHeader64 {
            sh_name: U32::new(endian, self.names.len() as u32),
            sh_type: U32::new(endian, elf::SHT_PROGBITS),
            sh_flags: U64::new(endian, elf::SHF_EXCLUDE),
            sh_addr: U64::default(),
            sh_offset: U64::new(endian, self.bytes.len() as u64),
            sh_size: U64::new(endian, data.len() as u64),
            sh_link: U32::default(),
            sh_info: U32::default(),
            sh_addralign: U64::new(endian, 1),
            sh_entsize: U64::default(),
        });
        self.names.extend(name.bytes().chain([0]));
        self.bytes.extend(data);
    }

    fn finish(self) -> Vec<u8> {
        let Self { mut bytes, endian, mut header, mut sections, names, names_index } = self;
        sections[names_index].sh_offset = U64::new(endian, bytes.len() as u64);
        sections[names_index].sh_size = U64::new(endian, names.len() as u64);
        bytes.extend(names);
        pad(&mut bytes, 8);

        // A count that does not fit the file header stands in the null section.
        let count = sections.len();
        let fits = count < usize::from(elf::SHN_LORESERVE);
        header.e_shnum = U16::new(endian, if fits { count as u16 } else { 0 });
        sections[0].sh_size = U64::new(endian, if fits { 0 } else { count as u64 });
        header.e_shoff = U64::new(endian, bytes.len() as u64);
        bytes.extend(pod::bytes_of_slice(&sections));
        bytes[..size_of_val(&header)].copy_from_slice(pod::bytes_of(&header));
        bytes
    }
}
