//! What is listed of each thing in a file.

use serde::Serialize;
use sha2::{Digest, Sha256};
use zesim_offload::{DeviceImage, Foreign, Origin, Symbols};

/// What is kept of an entry once its bytes are gone.
pub enum Row {
    Member(Origin),
    Image(Box<ImageRow>),
    Foreign(ForeignRow),
}

pub fn images(rows: &[Row]) -> impl Iterator<Item = &ImageRow> {
    rows.iter().filter_map(|row| if let Row::Image(image) = row { Some(&**image) } else { None })
}

pub fn foreign(rows: &[Row]) -> impl Iterator<Item = &ForeignRow> {
    rows.iter().filter_map(|row| if let Row::Foreign(found) = row { Some(found) } else { None })
}

#[derive(Serialize)]
pub struct Place {
    pub member: Option<String>,
    pub member_index: Option<usize>,
    pub section: Option<String>,
    /// With every enclosing archive, as in `outer.a(inner.a(a1.o))`.
    pub origin: String,
    #[serde(skip)]
    pub depth: usize,
}

impl Place {
    pub fn new(origin: Origin) -> Self {
        Self {
            member: origin.member().map(str::to_owned),
            member_index: origin.members.last().map(|member| member.index),
            origin: origin.to_string(),
            depth: origin.members.len(),
            section: origin.section,
        }
    }
}

#[derive(Serialize)]
pub struct ImageRow {
    #[serde(flatten)]
    pub place: Place,
    pub container: &'static str,
    pub compressed: Option<&'static str>,
    pub offload: String,
    pub target: String,
    pub arch: Option<String>,
    pub kind: &'static str,
    pub size: usize,
    pub sha256: String,
    pub kernels: Vec<String>,
    pub exports: Vec<String>,
    pub imports: Vec<String>,
    pub property_sets: Vec<String>,
    pub native: Option<NativeRow>,
    /// Why the names could not be read. One bad image should not hide the others.
    pub problem: Option<String>,
    #[serde(skip)]
    pub is_foreign: bool,
}

/// What one of Intel's native binaries says about itself.
#[derive(Serialize)]
pub struct NativeRow {
    pub devices: Vec<String>,
    pub build_flags: Option<String>,
    pub spirv_size: Option<usize>,
    pub spirv_sha256: Option<String>,
}

impl ImageRow {
    pub fn new(image: DeviceImage, with_hashes: bool) -> Self {
        let hash =
            |data| if with_hashes { hex::encode(Sha256::digest(data)) } else { String::new() };
        let symbols = image.symbols();
        let problem = symbols.as_ref().err().map(ToString::to_string);
        let Symbols { kernels, exports, imports } = symbols.unwrap_or_default();
        let native = image.intel_binary().unwrap_or_default().map(|binary| NativeRow {
            devices: binary.devices,
            build_flags: binary.build_flags,
            spirv_size: binary.spirv.map(<[u8]>::len),
            spirv_sha256: binary.spirv.map(hash),
        });
        let target = match &native {
            Some(native) if !image.target.is_known() => native.devices.join(","),
            _ => image.target.triple.clone(),
        };
        Self {
            container: image.container,
            compressed: image.compression,
            is_foreign: image.target.is_foreign(),
            kind: image.kind.name(),
            size: image.data.len(),
            sha256: hash(&image.data),
            property_sets: image.properties.iter().map(|(name, _)| name.to_owned()).collect(),
            offload: image.target.offload,
            arch: image.target.arch,
            place: Place::new(image.origin),
            target,
            kernels,
            exports,
            imports,
            native,
            problem,
        }
    }
}

#[derive(Serialize)]
pub struct ForeignRow {
    #[serde(flatten)]
    pub place: Place,
    pub description: String,
    pub size: u64,
}

impl ForeignRow {
    pub fn new(Foreign { origin, description, size }: Foreign) -> Self {
        Self { place: Place::new(origin), description, size }
    }
}
