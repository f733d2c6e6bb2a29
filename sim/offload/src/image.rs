//! What the readers find.

use crate::bitcode;
use crate::error::{Cause, Error, Result};
use crate::intel::IntelBinary;
use crate::properties::PropertySets;
use crate::region::{Budget, Region};
use crate::target::Target;
use std::fmt::{self, Display};
use zesim_control::native;
use zesim_spirv::{Module, is_builtin};

pub(crate) const SPIRV_MAGIC: [u8; 4] = [0x03, 0x02, 0x23, 0x07];
pub(crate) const SWAPPED_SPIRV_MAGIC: [u8; 4] = [0x07, 0x23, 0x02, 0x03];
pub(crate) const BITCODE_MAGIC: [u8; 4] = *b"BC\xc0\xde";
pub(crate) const SIMULATOR_MAGIC: &[u8] = b"ZESIMBIN";

/// One thing in a file. Entries come in the file's order.
#[derive(Debug)]
pub enum Entry {
    /// An archive member starts, whether or not it holds device code.
    Member(Origin),
    Image(Box<Image>),
    Foreign(Foreign),
}

/// Code that is not ours to read, such as a CUDA fat binary.
#[derive(Debug)]
pub struct Foreign {
    pub origin: Origin,
    pub description: String,
    pub size: u64,
}

/// Where something was found. It prints as a linker would: `libabc.a(a1.o)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub file: String,
    /// The archive members around it, outermost first.
    pub members: Vec<Member>,
    /// The innermost section around it.
    pub section: Option<String>,
    /// Whether offsets count in decompressed data.
    pub(crate) inflated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// As stored: it may repeat, and may look like a path.
    pub name: String,
    pub index: usize,
}

impl Origin {
    pub(crate) fn new(file: impl Into<String>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// The innermost archive member's name.
    pub fn member(&self) -> Option<&str> {
        self.members.last().map(|member| member.name.as_str())
    }

    pub(crate) fn in_member(&self, name: &str, index: usize) -> Self {
        let mut origin = self.clone();
        origin.members.push(Member { name: name.to_owned(), index });
        origin
    }

    pub(crate) fn in_section(&self, name: &str) -> Self {
        Self { section: Some(name.to_owned()), ..self.clone() }
    }

    /// All that an error says about the place.
    pub(crate) fn place(&self) -> String {
        let section = self.section.as_ref().map(|name| format!(", section {}", Printable(name)));
        let inflated = if self.inflated { ", once decompressed" } else { "" };
        format!("{self}{}{inflated}", section.unwrap_or_default())
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        self.members.iter().try_for_each(|member| write!(f, "({}", Printable(&member.name)))?;
        f.write_str(&")".repeat(self.members.len()))
    }
}

/// Text from a file, with its control characters escaped so that it cannot drive a terminal.
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c.is_control() {
            true => c.escape_default().fmt(f),
            false => fmt::Write::write_char(f, c),
        })
    }
}

/// What an image is, by its first bytes. Containers have fields for this, which are often wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Spirv,
    LlvmBc,
    /// Anything else: Intel's binaries, the simulator's own, or another device's code.
    Native,
}

impl Kind {
    pub fn of(data: &[u8]) -> Self {
        match data.first_chunk() {
            Some(&SPIRV_MAGIC | &SWAPPED_SPIRV_MAGIC) => Self::Spirv,
            Some(&BITCODE_MAGIC) => Self::LlvmBc,
            _ => Self::Native,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Spirv => "spirv",
            Self::LlvmBc => "llvm-bc",
            Self::Native => "native",
        }
    }
}

/// An image's linkable names, sorted. A kernel is not repeated among the exports, and what the
/// driver supplies is not among the imports.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbols {
    pub kernels: Vec<String>,
    pub exports: Vec<String>,
    pub imports: Vec<String>,
}

impl Symbols {
    pub(crate) fn extend(&mut self, other: Self) {
        self.kernels.extend(other.kernels);
        self.exports.extend(other.exports);
        self.imports.extend(other.imports);
    }

    pub(crate) fn tidied(mut self) -> Self {
        for names in [&mut self.kernels, &mut self.exports, &mut self.imports] {
            names.sort_unstable();
            names.dedup();
        }
        self.exports.retain(|name| self.kernels.binary_search(name).is_err());
        self
    }
}

/// One piece of device code, decompressed.
#[derive(Clone, Debug)]
pub struct Image {
    pub origin: Origin,
    /// Where it starts in its file, or in the decompressed data that holds it.
    pub offset: u64,
    pub target: Target,
    pub kind: Kind,
    /// The innermost container, such as `bundle-section` or `sycl-wrapper`; `bare` if none.
    pub container: &'static str,
    /// `zstd` or `zlib`, if it was stored compressed.
    pub compression: Option<&'static str>,
    /// What a SYCL descriptor or a SYCLBIN module says about it.
    pub properties: PropertySets,
    /// The kernels and exported functions that a SYCL descriptor registers for it.
    pub entries: Vec<String>,
    pub data: Vec<u8>,
}

impl Image {
    /// An image in no container.
    pub(crate) fn bare(origin: Origin, data: Vec<u8>) -> Self {
        Self {
            origin,
            offset: 0,
            target: Target::default(),
            kind: Kind::of(&data),
            container: "bare",
            compression: None,
            properties: PropertySets::default(),
            entries: Vec::new(),
            data,
        }
    }

    /// Reads the names from the code itself. Native code adds those of its property sets, which
    /// are all there is for a format that we cannot read.
    pub fn symbols(&self) -> Result<Symbols> {
        let symbols = match self.kind {
            Kind::Spirv => self.spirv_symbols()?,
            Kind::LlvmBc => {
                let mut symbols = self.read(bitcode::read)?.symbols;
                symbols.imports.retain(|name| !is_builtin(name));
                symbols
            }
            Kind::Native if self.is_simulators() => self.spirv_symbols()?,
            Kind::Native => {
                let mut symbols = self.properties.symbols();
                symbols.extend(self.intel_binary()?.map(|found| found.symbols).unwrap_or_default());
                symbols
            }
        };
        Ok(symbols.tidied())
    }

    /// The image as one of Intel's native binaries, if it is one.
    pub fn intel_binary(&self) -> Result<Option<IntelBinary<'_>>> {
        self.read(|region| IntelBinary::read(region, &self.data))
    }

    /// The image itself if it is SPIR-V, or the SPIR-V that a native binary was built from.
    pub fn spirv(&self) -> Result<&[u8]> {
        match self.kind {
            Kind::Spirv => Ok(&self.data),
            Kind::LlvmBc => Err(self.unusable("this is LLVM bitcode, not SPIR-V")),
            Kind::Native if self.is_simulators() => {
                let binary = native::Binary::parse(&self.data);
                Ok(binary.map_err(|error| self.damaged(error))?.spirv)
            }
            Kind::Native => self.intel_binary()?.and_then(|found| found.spirv).ok_or_else(|| {
                self.unusable(
                    "this is native code, and does not embed the SPIR-V it was built from",
                )
            }),
        }
    }

    fn read<T>(&self, read: impl FnOnce(Region) -> Result<T>) -> Result<T> {
        let budget = Budget::for_size(self.data.len() as u64);
        let mut region = Region::of_memory(&self.data, &self.origin, &budget);
        region.start = self.offset;
        read(region)
    }

    fn is_simulators(&self) -> bool {
        self.data.starts_with(SIMULATOR_MAGIC)
    }

    fn spirv_symbols(&self) -> Result<Symbols> {
        let module = Module::parse(self.spirv()?);
        let module = module.map_err(|error| self.damaged(format!("bad SPIR-V image: {error}")))?;
        let name = |symbol: zesim_spirv::Symbol| symbol.name.to_owned();
        Ok(Symbols {
            kernels: module.kernels().map(|kernel| kernel.name.to_owned()).collect(),
            exports: module.exports().map(name).collect(),
            imports: module.imports().map(name).collect(),
        })
    }

    fn damaged(&self, problem: impl Display) -> Error {
        let problem = problem.to_string();
        Cause::Damaged { place: self.origin.place(), offset: self.offset, problem }.into()
    }

    pub(crate) fn unusable(&self, problem: impl Display) -> Error {
        Cause::Unusable { image: self.origin.to_string(), problem: problem.to_string() }.into()
    }
}
