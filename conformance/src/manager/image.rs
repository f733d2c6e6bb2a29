//! A device image, with what a runtime knows about it without looking at its code.

use super::{DeviceInfo, Format};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use zesim_offload::{Property, PropertySets, Symbols};
use zesim_spirv::{Linkage, Module};

pub type Code = Arc<[u8]>;

/// The bytes of each specialization constant, by id.
pub type Constants = BTreeMap<u32, Vec<u8>>;

const REQUIREMENTS: &str = "SYCL/device requirements";
/// `sycl::aspect::fp64`.
const ASPECT_FP64: u32 = 6;

#[derive(Clone, Debug, Default)]
pub struct RuntimeImage {
    pub name: String,
    pub code: Code,
    pub symbols: Symbols,
    /// What the driver gets as build flags.
    pub flags: String,
    pub constants: Constants,
    /// The ids that [`RuntimeImage::constants`] may have.
    pub spec_ids: BTreeSet<u32>,
    pub needs_fp64: bool,
    /// The architecture of native code. Without one, every device is offered the image.
    pub arch: Option<String>,
}

impl RuntimeImage {
    /// Takes the symbols from the code. Code that does not parse has none: judging it is the
    /// driver's job.
    pub fn new(name: impl Into<String>, code: impl Into<Code>) -> Self {
        let mut image = Self { name: name.into(), code: code.into(), ..Self::default() };
        if let Ok(module) = Module::parse(&image.code) {
            image.symbols = link_symbols(&module);
            image.spec_ids = module.spec_constant_sizes().into_keys().collect();
        }
        image
    }

    /// Applies the property sets of an image that a compiler embedded in a program.
    pub fn embedded(mut self, properties: &PropertySets) -> Self {
        self.describe(properties);
        if let Some(level) = optimisation_flag(properties) {
            // DPC++ writes the space even when nothing comes before it.
            self.flags = format!("{} {level}", self.flags);
        }
        self
    }

    /// Applies the property sets of the SYCLBIN module that holds the image.
    pub fn in_syclbin(mut self, properties: &PropertySets) -> Self {
        self.describe(properties);
        self.symbols = properties.symbols();
        self.flags = join_flags(&self.flags, optimisation_flag(properties).unwrap_or_default());
        self
    }

    fn describe(&mut self, properties: &PropertySets) {
        if let Some(Property::Bytes(aspects)) = properties.get(REQUIREMENTS, "aspects") {
            self.needs_fp64 = aspects.as_chunks().0.contains(&ASPECT_FP64.to_le_bytes());
        }
    }

    /// The property sets that a compiler would write for the image.
    pub fn properties(&self) -> PropertySets {
        let mut properties = PropertySets::from_symbols(&Symbols {
            imports: self.dependencies().map(str::to_owned).collect(),
            ..self.symbols.clone()
        });
        if self.needs_fp64 {
            let aspects = Property::Bytes(ASPECT_FP64.to_le_bytes().to_vec());
            properties.insert(REQUIREMENTS, "aspects", aspects);
        }
        properties
    }

    /// A runtime goes by the content, whatever the image's slot says.
    pub fn format(&self) -> Format {
        let magic = zesim_spirv::spirv::MAGIC_NUMBER.to_le_bytes();
        if self.code.starts_with(&magic) { Format::Spirv } else { Format::Native }
    }

    pub fn suits(&self, device: &DeviceInfo) -> bool {
        let matches = |arch: &str| zesim_abi::ip_version(arch) == Some(device.ip_version);
        (device.fp64 || !self.needs_fp64) && self.arch.as_deref().is_none_or(matches)
    }

    /// The imports that another image must export. Names with `__` are the implementation's.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        self.symbols.imports.iter().map(String::as_str).filter(|name| !name.starts_with("__"))
    }

    pub fn exports(&self, symbol: &str) -> bool {
        self.symbols.exports.iter().any(|export| export == symbol)
    }

    /// Whether the two are copies of one source, as told by a shared export or kernel.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.symbols.exports.iter().any(|export| other.exports(export))
            || self.symbols.kernels.iter().any(|kernel| other.symbols.kernels.contains(kernel))
    }
}

/// Compilers list neither kernels nor link-once copies as exports, since images may share them.
fn link_symbols(module: &Module) -> Symbols {
    let kernels: Vec<_> = module.kernels().map(|kernel| kernel.name.to_owned()).collect();
    let exports = module.exports().filter(|symbol| symbol.linkage == Linkage::Export);
    let exports = exports.map(|symbol| symbol.name.to_owned());
    Symbols {
        exports: exports.filter(|name| !kernels.contains(name)).collect(),
        imports: module.imports().map(|symbol| symbol.name.to_owned()).collect(),
        kernels,
    }
}

fn optimisation_flag(properties: &PropertySets) -> Option<&'static str> {
    match properties.get("SYCL/misc properties", "optLevel")? {
        Property::Number(0) => Some("-ze-opt-disable"),
        _ => Some("-ze-opt-level=2"),
    }
}

pub(super) fn join_flags(first: &str, second: &str) -> String {
    let space = if first.is_empty() || second.is_empty() { "" } else { " " };
    format!("{first}{space}{second}")
}
