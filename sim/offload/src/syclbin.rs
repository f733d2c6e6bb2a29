//! SYCLBIN: a SYCL kernel bundle in a file.

use crate::error::Result;
use crate::format::bytes;
use crate::format::offload_binary::{self, OffloadBinary, OffloadEntry};
use crate::limits::ENTRY_COST;
use crate::properties::{Property, PropertySets};
use crate::region::{Budget, Record, Region};
use crate::{Origin, Printable};

pub(crate) const MAGIC: &[u8] = b"IBYS";
const HEADER_SIZE: u64 = 56;
const ROW_SIZE: u64 = 32;
/// The image kind of the OffloadBinary around a version 1 file.
const IMAGE_KIND: u16 = 6;

const GLOBAL_SET: &str = "SYCLBIN/global metadata";
const IR_SET: &str = "SYCLBIN/ir module metadata";
const NATIVE_SET: &str = "SYCLBIN/native device code image metadata";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Syclbin {
    pub state: State,
    pub modules: Vec<AbstractModule>,
}

/// The kernel bundle state that the file was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Input = 0,
    Object = 1,
    Executable = 2,
}

/// Images that hold the same kernels and symbols, which `properties` lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AbstractModule {
    pub properties: PropertySets,
    /// DPC++ also files native code here, so go by [`crate::Kind::of`].
    pub ir: Vec<SyclbinImage>,
    pub native: Vec<SyclbinImage>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SyclbinImage {
    pub target: String,
    /// The device that a native image is for.
    pub arch: Option<String>,
    pub data: Vec<u8>,
}

impl Syclbin {
    /// Reads version 1 or 2. Errors call the file `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let (origin, budget) = (Origin::new(name), Budget::for_size(bytes.len() as u64));
        let file = Region::of_memory(bytes, &origin, &budget);
        let layout = if file.starts_with(MAGIC)? {
            Some(Layout::version_1(file)?)
        } else if file.starts_with(&offload_binary::MAGIC)? {
            Layout::in_binary(&OffloadBinary::read(file)?)?
        } else {
            None
        };
        let layout = layout.ok_or_else(|| file.error(0, "this is not a SYCLBIN file"))?;
        let modules = layout.modules.into_iter().map(ModuleLayout::load).collect::<Result<_>>()?;
        Ok(Self { state: layout.state, modules })
    }

    /// Writes version 1, the one that DPC++ 2025.3 reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut tables = ByteTables::default();
        let mut global = PropertySets::default();
        global.insert(GLOBAL_SET, "state", Property::Number(self.state as u32));
        let global = tables.add_metadata(&global);

        let (mut modules, mut ir, mut native) = (Vec::new(), Vec::new(), Vec::new());
        for module in &self.modules {
            let counts = [module.ir.len(), ir.len(), module.native.len(), native.len()];
            let counts = counts.map(|count| (count as u32).to_le_bytes());
            modules
                .push([&tables.add_metadata(&module.properties), counts.as_flattened()].concat());
            ir.extend(module.ir.iter().map(|image| tables.add_image(IR_SET, image)));
            native.extend(module.native.iter().map(|image| tables.add_image(NATIVE_SET, image)));
        }

        let mut file = MAGIC.to_vec();
        for field in [1, modules.len(), ir.len(), native.len(), 0] {
            file.extend((field as u32).to_le_bytes());
        }
        file.extend(bytes::words(&[tables.metadata.len() as u64, tables.binaries.len() as u64]));
        file.extend(global);
        file.extend([modules, ir, native].concat().concat());
        for table in [tables.metadata, tables.binaries] {
            file.extend(table);
            bytes::pad(&mut file, 8);
        }
        offload_binary::write(IMAGE_KIND, offload_binary::SYCL, &[], &file).0
    }
}

#[derive(Default)]
struct ByteTables {
    metadata: Vec<u8>,
    binaries: Vec<u8>,
}

impl ByteTables {
    /// Returns the offset and size, as stored.
    fn add(table: &mut Vec<u8>, bytes: &[u8]) -> Vec<u8> {
        let range = bytes::words(&[table.len() as u64, bytes.len() as u64]);
        table.extend(bytes);
        range
    }

    fn add_metadata(&mut self, sets: &PropertySets) -> Vec<u8> {
        Self::add(&mut self.metadata, sets.to_text().as_bytes())
    }

    /// Returns the image's row.
    fn add_image(&mut self, set: &str, image: &SyclbinImage) -> Vec<u8> {
        let mut sets = PropertySets::default();
        if set == IR_SET {
            sets.insert(set, "type", Property::Number(0));
        }
        if let Some(arch) = &image.arch {
            sets.insert(set, "arch", Property::Bytes(arch.clone().into()));
        }
        sets.insert(set, "target", Property::Bytes(image.target.clone().into()));
        [self.add_metadata(&sets), Self::add(&mut self.binaries, &image.data)].concat()
    }
}

/// Where a SYCLBIN's parts lie.
pub(crate) struct Layout<'a> {
    pub container: &'static str,
    state: State,
    pub modules: Vec<ModuleLayout<'a>>,
}

pub(crate) struct ModuleLayout<'a> {
    pub properties: Region<'a>,
    pub ir: Vec<ImageLayout<'a>>,
    pub native: Vec<ImageLayout<'a>>,
}

pub(crate) struct ImageLayout<'a> {
    pub target: String,
    pub arch: Option<String>,
    pub code: Region<'a>,
}

impl ModuleLayout<'_> {
    fn load(self) -> Result<AbstractModule> {
        let load = |ImageLayout { target, arch, code }| {
            Ok(SyclbinImage { target, arch, data: code.bytes()?.into_owned() })
        };
        Ok(AbstractModule {
            properties: PropertySets::read(self.properties)?,
            ir: self.ir.into_iter().map(load).collect::<Result<_>>()?,
            native: self.native.into_iter().map(load).collect::<Result<_>>()?,
        })
    }
}

impl<'a> Layout<'a> {
    /// The SYCLBIN that `binary` is or holds, if any.
    pub fn in_binary(binary: &OffloadBinary<'a>) -> Result<Option<Self>> {
        match binary.entries.as_slice() {
            [first, ..] if first.image.starts_with(MAGIC)? => {
                Self::version_1(first.image).map(Some)
            }
            entries if entries.iter().any(|entry| entry.string("role").is_some()) => {
                Self::version_2(binary).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn version_1(file: Region<'a>) -> Result<Self> {
        let header = file.record(0, HEADER_SIZE, "the SYCLBIN header")?;
        if header.u32(4) != 1 {
            return Err(file.error(4, format!("SYCLBIN version {} is unknown", header.u32(4))));
        }
        let mut end = HEADER_SIZE;
        let mut next = |len, what| {
            let part = file.slice(end.next_multiple_of(8), len, what)?;
            end = part.start - file.start + len;
            Ok::<_, crate::Error>(part)
        };
        let rows = |at| u64::from(header.u32(at)) * ROW_SIZE;
        let module_rows = next(rows(8), "the module table")?;
        let ir_rows = next(rows(12), "the IR table")?;
        let native_rows = next(rows(16), "the native image table")?;
        let metadata = next(header.u64(24), "the metadata table")?;
        let binaries = match header.u64(32) {
            0 => file.take(0),
            len => next(len, "the binary table")?,
        };

        let text = |row: &Record, at| metadata.slice(row.u64(at), row.u64(at + 8), "the metadata");
        let images = |rows: Region<'a>, set, count: u32, first: u32| -> Result<Vec<_>> {
            let first = u64::from(first) * ROW_SIZE;
            let rows = rows.table(first, count.into(), ROW_SIZE, "a module's list of images")?;
            let image = |row: Region| {
                row.charge(ENTRY_COST)?;
                let row = row.record(0, ROW_SIZE, "an image")?;
                let sets = PropertySets::read(text(&row, 0)?)?;
                let code = binaries.slice(row.u64(16), row.u64(24), "the image")?;
                let target = sets.text(set, "target").unwrap_or_default();
                Ok(ImageLayout { target, arch: sets.text(set, "arch"), code })
            };
            rows.chunks(ROW_SIZE).map(image).collect()
        };
        let module = |row: Region| {
            let row = row.record(0, ROW_SIZE, "a module")?;
            Ok(ModuleLayout {
                properties: text(&row, 0)?,
                ir: images(ir_rows, IR_SET, row.u32(16), row.u32(20))?,
                native: images(native_rows, NATIVE_SET, row.u32(24), row.u32(28))?,
            })
        };
        Ok(Self {
            container: "syclbin-v1",
            state: state(text(&header, 40)?)?,
            modules: module_rows.chunks(ROW_SIZE).map(module).collect::<Result<_>>()?,
        })
    }

    /// Version 2 has no header of its own: each entry of the OffloadBinary has a role.
    fn version_2(binary: &OffloadBinary<'a>) -> Result<Self> {
        let role = |entry: &OffloadEntry| entry.string("role").unwrap_or_default().to_owned();
        let count = binary.entries.iter().filter(|entry| role(entry) == "am_metadata").count();
        let empty = binary.whole.take(0);
        let blank = |_| ModuleLayout { properties: empty, ir: Vec::new(), native: Vec::new() };
        let mut modules: Vec<_> = (0..count).map(blank).collect();
        let mut found_state = None;
        for entry in &binary.entries {
            let role = role(entry);
            if role == "global_metadata" {
                found_state = Some(state(entry.image)?);
                continue;
            }
            let index = entry.string("am_index").and_then(|index| index.parse::<usize>().ok());
            let module = index.and_then(|index| modules.get_mut(index)).ok_or_else(|| {
                entry.image.error(0, format!("`am_index` names none of the {count} modules"))
            })?;
            match role.as_str() {
                "am_metadata" => module.properties = entry.image,
                "ir" => module.ir.push(version_2_image(entry, IR_SET)?),
                "native" => module.native.push(version_2_image(entry, NATIVE_SET)?),
                other => {
                    let problem = format!("the SYCLBIN role `{}` is unknown", Printable(other));
                    return Err(entry.image.error(0, problem));
                }
            }
        }
        let state = found_state.ok_or_else(|| empty.error(0, "there is no global metadata"))?;
        Ok(Self { container: "syclbin-v2", state, modules })
    }
}

fn version_2_image<'a>(entry: &OffloadEntry<'a>, set: &str) -> Result<ImageLayout<'a>> {
    let len = entry.image.record(0, 8, "the metadata's size")?.u64(0);
    let sets = PropertySets::read(entry.image.slice(8, len, "the metadata")?)?;
    let text = |string, key| entry.string(string).map(str::to_owned).or(sets.text(set, key));
    let target = text("triple", "target").unwrap_or_default();
    Ok(ImageLayout { target, arch: text("arch", "arch"), code: entry.image.skip(8 + len) })
}

fn state(metadata: Region) -> Result<State> {
    match PropertySets::read(metadata)?.get(GLOBAL_SET, "state") {
        Some(Property::Number(0)) => Ok(State::Input),
        Some(Property::Number(1)) => Ok(State::Object),
        Some(Property::Number(2)) => Ok(State::Executable),
        _ => Err(metadata.error(0, "the SYCLBIN's state is not input, object or executable")),
    }
}
