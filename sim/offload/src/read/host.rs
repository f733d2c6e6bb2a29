//! Host objects, executables and shared libraries: their offload sections and their symbols.

use super::signature::Signature;
use super::{Label, Walker, wrapped};
use crate::Symbols;
use crate::error::Result;
use crate::format::sections::{File, Sections, explain};
use crate::format::{magic, offload_binary};
use crate::region::{Region, Tables};
use crate::target::Target;
use object::{Object, ObjectKind, ObjectSymbol};
use rustc_hash::FxHashMap;

/// Intel's OpenMP images are ELF files with SPIR-V in sections named so.
const OPENMP_SPIRV_PREFIX: &[u8] = b"__openmp_offload_spirv_";

/// What a section's name says that it holds.
enum Role<'n> {
    Bundle {
        id: &'n [u8],
    },
    OffloadBinaries,
    Wrapped {
        target: &'n [u8],
    },
    OpenMpSpirv,
    /// Bundles, if it is not some other vendor's format.
    HipFatBinary,
    Foreign(&'static str),
}

impl<'n> Role<'n> {
    fn of(name: &'n [u8]) -> Option<Self> {
        if let Some(id) = name.strip_prefix(magic::BUNDLE_PREFIX.as_bytes()) {
            return Some(Self::Bundle { id });
        }
        match (name, name.strip_prefix(magic::WRAPPER_PREFIX.as_bytes())) {
            _ if name == offload_binary::SECTION.as_bytes() => Some(Self::OffloadBinaries),
            (b".hip_fatbin", _) => Some(Self::HipFatBinary),
            (b".nv_fatbin" | b"__nv_relfatbin" | b".nv_fatb", _) => {
                Some(Self::Foreign("CUDA fat binary"))
            }
            (_, Some(target)) if target != b"entries" => Some(Self::Wrapped { target }),
            _ => name.starts_with(OPENMP_SPIRV_PREFIX).then_some(Self::OpenMpSpirv),
        }
    }
}

impl Walker<'_> {
    /// Reads an ELF or COFF file. One that a container calls an image, and that holds no other, is
    /// itself the image: native code for some other device.
    pub(super) fn object(&mut self, region: Region, label: &Label) -> Result<()> {
        let tables = Tables::new(region);
        let is_image = label.container.is_some();
        let object = match Sections::read(region, &tables) {
            // The first bytes of an opaque image can look like COFF by chance.
            Err(_) if is_image && !region.starts_with(b"\x7fELF")? => {
                return self.image(region, label);
            }
            object => object?,
        };
        if let (Some(hosts), false) = (&mut self.host_symbols, is_image) {
            hosts.push((region.origin.clone(), host_symbols(region, &object.file)?));
        }
        let images_before = self.images;
        let mut described = wrapped::find(region, &object)?;
        self.sections(&object, &mut described, label)?;
        self.wrapped(&described, label)?;
        if is_image && self.images == images_before {
            self.image(region, label)?;
        }
        Ok(())
    }

    fn sections(
        &mut self,
        object: &Sections,
        described: &mut wrapped::Described,
        outer: &Label,
    ) -> Result<()> {
        let mut size_sections = size_sections(object);
        for section in &object.sections {
            let Some(role) = Role::of(section.name) else { continue };
            let origin = section.data.origin.in_section(&String::from_utf8_lossy(section.name));
            let data = section.data.at(&origin);
            match role {
                // A linked SYCL program names its section like a bundle, but descriptors list it.
                Role::Bundle { .. } if section.is_loaded && described.has_image_in(data)? => {}
                Role::Bundle { id } => {
                    let sizes = size_sections.get_mut(id).and_then(Vec::pop);
                    let sizes = sizes.map(|sizes| (sizes.at(&origin), object.file.endianness()));
                    self.bundle_section(&String::from_utf8_lossy(id), data, sizes, outer)?;
                }
                Role::OffloadBinaries => {
                    if !data.is_empty() && Signature::of(data)? == Signature::Unknown {
                        return Err(data.error(0, "it does not start with an OffloadBinary"));
                    }
                    described.forget_images_in(data)?;
                    self.contents(data, &Label { is_wrapped: section.is_loaded, ..outer.host() })?;
                }
                Role::Wrapped { target } => {
                    described.forget_images_in(data)?;
                    let target = Target::parse(&String::from_utf8_lossy(target));
                    self.payload(data, &outer.inside("sections-wrapper", target).wrapped())?;
                }
                Role::OpenMpSpirv => {
                    let container = outer.container.or(Some("openmp-elf"));
                    self.payload(data, &Label { container, ..outer.clone() })?;
                }
                Role::HipFatBinary => match Signature::of(data)? {
                    Signature::Bundle | Signature::CompressedBundle => {
                        self.contents(data, &outer.host())?
                    }
                    _ => self.foreign(data, "HIP fat binary")?,
                },
                Role::Foreign(description) => self.foreign(data, description)?,
            }
        }
        Ok(())
    }
}

/// The size sections of each bundle ID, last first: `ld -r --unique` leaves several of one name.
fn size_sections<'s, 'a>(object: &'s Sections<'a, '_>) -> FxHashMap<&'s [u8], Vec<Region<'a>>> {
    let mut by_id = FxHashMap::<_, Vec<_>>::default();
    for section in object.sections.iter().rev() {
        if let Some(id) = section.name.strip_prefix(magic::BUNDLE_SIZE_PREFIX.as_bytes()) {
            by_id.entry(id).or_default().push(section.data);
        }
    }
    by_id
}

/// What the host linker sees. A weak reference takes no archive member, so it is no import.
fn host_symbols(region: Region, file: &File) -> Result<Symbols> {
    let table = match file.kind() {
        ObjectKind::Dynamic => file.dynamic_symbols(),
        _ => file.symbols(),
    };
    let mut symbols = Symbols::default();
    for symbol in table.filter(|symbol| symbol.is_global()) {
        let list = match (symbol.is_undefined(), symbol.is_weak()) {
            (true, true) => continue,
            (true, false) => &mut symbols.imports,
            (false, _) => &mut symbols.exports,
        };
        let name = symbol.name_bytes().map_err(|error| explain(region, error))?;
        list.push(String::from_utf8_lossy(name).into_owned());
    }
    Ok(symbols)
}
