//! What the readers find.

use crate::bitcode;
use crate::error::{Cause, Error, Result};
use crate::format::magic::{BITCODE_MAGIC, SIMULATOR_MAGIC, SPIRV_MAGIC, SWAPPED_SPIRV_MAGIC};
use crate::intel::{IntelBinary, is_cpu_program};
use crate::properties::PropertySets;
use crate::region::{Budget, Region};
use crate::target::Target;
use crate::{Origin, Symbols};
use std::fmt::Display;
use zesim_control::native;
use zesim_spirv::{Module, is_builtin};

/// One thing in a file. Entries come in the file's order.
#[derive(Debug)]
pub enum Entry {
    /// An archive member starts, whether or not it holds device code.
    Member(Origin),
    Image(Box<DeviceImage>),
    Foreign(Foreign),
}

/// Code that is not ours to read, such as a CUDA fat binary.
#[derive(Debug)]
pub struct Foreign {
    pub origin: Origin,
    pub description: String,
    pub size: u64,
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

/// One piece of device code, decompressed.
#[derive(Clone, Debug)]
pub struct DeviceImage {
    pub origin: Origin,
    /// Where it starts in its file, or in the decompressed data that holds it.
    pub offset: u64,
    pub target: Target,
    pub kind: Kind,
    /// The innermost container, such as `bundle-section` or `sycl-wrapper`; `bare` if none.
    pub container: &'static str,
    /// Whether a wrapper has made it ready for a runtime, which finds it with no symbol's help.
    pub is_wrapped: bool,
    /// `zstd` or `zlib`, if it was stored compressed.
    pub compression: Option<&'static str>,
    /// What a SYCL descriptor or a SYCLBIN module says about it.
    pub properties: PropertySets,
    /// The kernels and exported functions that a SYCL descriptor registers for it.
    pub entries: Vec<String>,
    pub data: Vec<u8>,
}

impl DeviceImage {
    /// An image in no container.
    pub(crate) fn bare(origin: Origin, data: Vec<u8>) -> Self {
        Self {
            origin,
            offset: 0,
            target: Target::default(),
            kind: Kind::of(&data),
            container: "bare",
            is_wrapped: false,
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
            Kind::Native if is_cpu_program(&self.data) => {
                let mut symbols = self.properties.symbols();
                let kernels = self.entries.iter().filter(|name| !symbols.exports.contains(name));
                symbols.kernels.extend(kernels.cloned());
                symbols
            }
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
