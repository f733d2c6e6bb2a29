//! Intel's native GPU binaries: patch-token containers, zebin, and archives of either.

use crate::error::Result;
use crate::format::archive;
use crate::format::sections::Sections;
use crate::region::{Budget, Region, Tables};
use crate::{Origin, Symbols};
use object::{Object, ObjectSymbol, SymbolKind};

const DEVICE_BINARY_SECTION: u32 = 0xff00_0005;
const BUILD_FLAGS_SECTIONS: [u32; 2] = [0xff00_0006, 0xff00_0014];
const SPIRV_SECTION: u32 = 0xff00_0009;
const ZE_INFO_SECTION: u32 = 0xff00_0011;

const GLOBAL_BUFFER_TOKEN: u32 = 41;
const CONSTANT_BUFFER_TOKEN: u32 = 42;
const SYMBOL_TABLE_TOKEN: u32 = 53;
const RELOCATION_TABLE_TOKEN: u32 = 54;

/// The kernel that only carries a program's exported functions.
const PSEUDO_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

const CORE_FAMILIES: [(u32, &str); 4] = [(12, "skl"), (18, "tgllp"), (3079, "dg2"), (3080, "pvc")];
const PRODUCT_FAMILIES: [(u32, &str); 5] =
    [(18, "skl"), (29, "tgllp"), (1210, "dg1"), (1270, "dg2"), (1271, "pvc")];

/// What an ahead-of-time binary from `ocloc` or Intel's driver says about itself.
#[derive(Debug, Default)]
pub struct IntelBinary<'a> {
    /// The devices that it has code for: names such as `tgllp`, or IP versions such as `12.55.8`.
    pub devices: Vec<String>,
    pub symbols: Symbols,
    /// The SPIR-V that it was built from, unless that was left out.
    pub spirv: Option<&'a [u8]>,
    pub build_flags: Option<String>,
}

/// Whether `head` starts one of Intel's GPU binaries, by its ELF type and machine. The shared object
/// that OpenMP puts around SPIR-V has the same machine, but is only a container.
pub(crate) fn is_intel_elf(head: &[u8]) -> bool {
    const INTEL_GT: u8 = 205;
    matches!(head.get(16..20), Some([0x01..=0x05 | 0x11..=0x13, 0xff, _, _] | [1, 0, INTEL_GT, 0]))
        && head.starts_with(b"\x7fELF")
}

/// Whether `head` starts a program for Intel's CPU runtime, which has the same ELF types.
pub(crate) fn is_cpu_program(head: &[u8]) -> bool {
    const X86: u8 = 3;
    const X86_64: u8 = 62;
    is_intel_elf(head) && matches!(head[18..20], [X86 | X86_64, 0])
}

/// Whether an archive is one binary for several devices, not a static library.
pub(crate) fn is_fat_binary(region: Region) -> Result<bool> {
    let tables = Tables::new(region);
    for member in archive::members(region, &tables)? {
        let archive::Member { name, data, .. } = member?;
        if name.strip_prefix("pad_").is_none_or(|number| number.parse::<u32>().is_err()) {
            let named = name == "generic_ir" || name.starts_with("64.") || name.starts_with("32.");
            return Ok(named && is_intel_elf(&data.take(20).bytes()?));
        }
    }
    Ok(false)
}

impl<'a> IntelBinary<'a> {
    /// Reads `bytes`, or returns `None` if they are not in one of Intel's formats.
    pub fn parse(bytes: &'a [u8]) -> Result<Option<Self>> {
        let (origin, budget) = (Origin::new("native binary"), Budget::for_size(bytes.len() as u64));
        Self::read(Region::of_memory(bytes, &origin, &budget), bytes)
    }

    /// `region` holds `bytes`.
    pub(crate) fn read(region: Region, bytes: &'a [u8]) -> Result<Option<Self>> {
        let mut binary = Self::default();
        let mut spirv = None;
        if is_intel_elf(bytes) && !is_cpu_program(bytes) {
            spirv = binary.add_elf(region)?;
        } else if bytes.starts_with(archive::MAGIC) && is_fat_binary(region)? {
            let tables = Tables::new(region);
            for member in archive::members(region, &tables)? {
                let archive::Member { name, data, .. } = member?;
                if is_intel_elf(&data.take(20).bytes()?) {
                    let known = binary.devices.len();
                    spirv = binary.add_elf(data)?.or(spirv);
                    // The member's name is more exact than the family in its header.
                    if let Some((_, device)) = name.split_once('.') {
                        binary.devices.truncate(known);
                        binary.devices.push(device.to_owned());
                    }
                }
            }
        } else {
            return Ok(None);
        }
        binary.spirv = spirv
            .map(|found| &bytes[(found.start - region.start) as usize..][..found.len as usize]);
        binary.symbols.kernels.retain(|name| name != PSEUDO_KERNEL);
        binary.symbols = binary.symbols.tidied();
        let Symbols { exports, imports, .. } = &mut binary.symbols;
        imports.retain(|name| exports.binary_search(name).is_err() && !is_drivers(name));
        Ok(Some(binary))
    }

    /// Returns the embedded SPIR-V.
    fn add_elf<'r>(&mut self, region: Region<'r>) -> Result<Option<Region<'r>>> {
        let tables = Tables::new(region);
        let Sections { file, sections } = Sections::read(region, &tables)?;
        let mut spirv = None;
        for section in sections {
            match (section.elf_type, section.name) {
                (SPIRV_SECTION, _) => spirv = Some(section.data),
                (DEVICE_BINARY_SECTION, _) => self.add_device_binary(section.data)?,
                (ZE_INFO_SECTION, _) => self.symbols.kernels.extend(kernels(&section.data.text()?)),
                (_, b".note.intelgt.compat") => self.devices.extend(noted_device(section.data)?),
                (kind, name)
                    if BUILD_FLAGS_SECTIONS.contains(&kind) && name.ends_with(b"Options") =>
                {
                    self.build_flags = Some(section.data.text()?.trim_end_matches('\0').to_owned());
                }
                _ => {}
            }
        }
        for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
            let name = symbol.name_bytes().map_err(|error| region.error(0, error))?;
            let name = String::from_utf8_lossy(name).into_owned();
            if symbol.is_undefined() {
                self.symbols.imports.push(name);
            } else if matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Data) {
                self.symbols.exports.push(name);
            }
        }
        Ok(spirv)
    }

    /// The patch-token format: a header, the program's token list, then the kernels.
    fn add_device_binary(&mut self, binary: Region) -> Result<()> {
        let header = binary.record(0, 28, "the device binary's header")?;
        if header.array(0) != *b"CTNI" {
            return Err(binary.error(0, "the device binary does not start with `CTNI`"));
        }
        self.devices.push(family(&CORE_FAMILIES, "core", header.u32(8)));
        let tokens = binary.slice(28, header.u32(24).into(), "the program's token list")?;
        self.add_tokens(tokens)?;

        let mut rest = binary.skip(28 + tokens.len);
        for _ in 0..header.u32(16) {
            let kernel = rest.record(0, 40, "a kernel's header")?;
            let size = |at| u64::from(kernel.u32(at));
            let name = rest.slice(40, size(12), "a kernel's name")?.text()?;
            self.symbols.kernels.push(name.trim_end_matches('\0').to_owned());
            let tokens_at = 40 + size(12) + size(20) + size(24) + size(28) + size(32);
            self.add_tokens(rest.slice(tokens_at, size(16), "a kernel's token list")?)?;
            rest = rest.skip(tokens_at + size(16));
        }
        Ok(())
    }

    fn add_tokens(&mut self, mut tokens: Region) -> Result<()> {
        while !tokens.is_empty() {
            let header = tokens.record(0, 8, "a patch token")?;
            let (id, mut size) = (header.u32(0), u64::from(header.u32(4)));
            if size < 8 {
                return Err(tokens.error(4, format!("a patch token cannot be {size} bytes long")));
            }
            let token = tokens.slice(0, size, "a patch token")?;
            match id {
                SYMBOL_TABLE_TOKEN => self.add_symbols(token, 12)?,
                RELOCATION_TABLE_TOKEN => self.add_symbols(token, 8)?,
                // The contents of a global or a constant buffer follow, outside the token's size.
                GLOBAL_BUFFER_TOKEN => {
                    size += u64::from(token.record(16, 4, "a buffer's size")?.u32(0))
                }
                CONSTANT_BUFFER_TOKEN => {
                    size += u64::from(token.record(12, 4, "a buffer's size")?.u32(0))
                }
                _ => {}
            }
            tokens = tokens.skip(size);
        }
        Ok(())
    }

    /// A table whose entries have a type at the start and a name of 1,024 bytes at `name_at`.
    fn add_symbols(&mut self, token: Region, name_at: u64) -> Result<()> {
        const IMPORT: u32 = 1;
        let (header, size) = (token.record(0, 12, "a symbol table")?, name_at + 1024);
        for entry in token.table(12, header.u32(8).into(), size, "the symbol table")?.chunks(size) {
            let is_import = header.u32(0) == RELOCATION_TABLE_TOKEN
                || entry.record(0, 4, "a symbol")?.u32(0) == IMPORT;
            let list =
                if is_import { &mut self.symbols.imports } else { &mut self.symbols.exports };
            list.push(entry.c_string(name_at, "a symbol's name")?);
        }
        Ok(())
    }
}

/// Whether Intel's driver supplies the symbol when it loads the code.
fn is_drivers(name: &str) -> bool {
    name.is_empty() || name.starts_with("__INTEL_")
}

fn family(names: &[(u32, &str)], what: &str, number: u32) -> String {
    let known = names.iter().find(|entry| entry.0 == number);
    known.map_or_else(|| format!("{what} family {number}"), |entry| entry.1.to_owned())
}

/// The device that zebin's notes name: by product, or else by IP version or core.
fn noted_device(notes: Region) -> Result<Option<String>> {
    let (mut product, mut core, mut version) = (0, 0, 0);
    for (kind, text) in crate::format::sections::notes(notes)? {
        let value = || Ok::<_, crate::Error>(text.record(0, 4, "a note")?.u32(0));
        match kind {
            1 => product = value()?,
            2 => core = value()?,
            6 => version = value()?,
            _ => {}
        }
    }
    let is_named = PRODUCT_FAMILIES.iter().any(|entry| entry.0 == product);
    Ok(match (product, version, core) {
        (_, 1.., _) if !is_named => {
            Some(format!("{}.{}.{}", version >> 22, version >> 14 & 0xff, version & 0x3f))
        }
        (1.., ..) => Some(family(&PRODUCT_FAMILIES, "product", product)),
        (_, _, 1..) => Some(family(&CORE_FAMILIES, "core", core)),
        _ => None,
    })
}

/// The names under `kernels:` in `.ze_info`. Intel's driver reads that with a line-based parser of
/// its own, and its compiler writes nothing fancier.
fn kernels(ze_info: &str) -> Vec<String> {
    let lines = ze_info.lines().skip_while(|line| line.trim_end() != "kernels:").skip(1);
    let mut lines =
        lines.take_while(|line| line.starts_with([' ', '-']) || line.is_empty()).peekable();
    let key_column = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let column = lines.peek().map_or(0, |line| key_column(line));
    lines
        .filter(|line| key_column(line) == column)
        .filter_map(|line| line[column..].strip_prefix("name:"))
        .map(|name| name.trim().trim_matches(['\'', '"']).to_owned())
        .collect()
}
