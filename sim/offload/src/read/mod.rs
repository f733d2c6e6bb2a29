//! Walks a file's containers. Each format's module finds its parts and hands them back to
//! [`Walker::contents`] or [`Walker::payload`], which is why formats nest in any order.

mod archive;
mod bundle;
mod compressed;
mod host;
mod memory;
mod offload_binary;
mod signature;
mod split;
mod thin;
mod wrapped;

use crate::bitcode;
use crate::error::{Cause, Error, Result};
use crate::intel;
use crate::limits::{ENTRY_COST, MAX_DEPTH, MAX_READ};
use crate::properties::PropertySets;
use crate::region::{Budget, Region};
use crate::syclbin::Layout;
use crate::target::Target;
use crate::{DeviceImage, Entry, Foreign, Origin, Symbols};
use rustc_hash::FxHashSet;
use signature::Signature;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Hands each member, image and foreign section of a file to `visit`, one at a time.
pub fn walk<E: From<Error>>(
    path: &Path,
    mut visit: impl FnMut(Entry) -> Result<(), E>,
) -> Result<(), E> {
    let mut failure = None;
    let mut stop_on_failure = |entry| {
        visit(entry).map_err(|error| {
            failure = Some(error);
            Cause::Stopped.into()
        })
    };
    let outcome = Walker::new(&mut stop_on_failure).file(path);
    failure.map_or(outcome.map_err(E::from), Err)
}

/// All the images in a file.
pub fn images(path: &Path) -> Result<Vec<DeviceImage>> {
    collect(|walker| walker.file(path))
}

/// All the images in `bytes`, which errors call `name`.
pub fn images_in(name: &str, bytes: &[u8]) -> Result<Vec<DeviceImage>> {
    collect(|walker| walker.memory(&Origin::new(name), bytes))
}

fn collect(walk: impl FnOnce(&mut Walker) -> Result<()>) -> Result<Vec<DeviceImage>> {
    let mut images = Vec::new();
    walk(&mut Walker::new(&mut |entry| {
        if let Entry::Image(image) = entry {
            images.push(*image);
        }
        Ok(())
    }))?;
    Ok(images)
}

/// What the containers around some bytes say about them.
#[derive(Clone, Default)]
pub(crate) struct Label {
    /// `None` unless a container has declared the bytes to be device code.
    container: Option<&'static str>,
    target: Target,
    is_wrapped: bool,
    compression: Option<&'static str>,
    properties: PropertySets,
    entries: Vec<String>,
}

impl Label {
    /// The label of an image in `container`, which itself has this label.
    fn inside(&self, container: &'static str, target: Target) -> Self {
        let target =
            if target.is_known() || !self.target.is_known() { target } else { self.target.clone() };
        Self {
            container: Some(container),
            target,
            is_wrapped: self.is_wrapped,
            compression: self.compression,
            ..Self::default()
        }
    }

    /// The label of host code in a container that has this label.
    fn host(&self) -> Self {
        Self { compression: self.compression, ..Self::default() }
    }

    fn wrapped(self) -> Self {
        Self { is_wrapped: true, ..self }
    }

    fn cost(&self) -> u64 {
        let sets = self.properties.iter().map(|(_, set)| set.len() + 1);
        (self.target.triple.len() + 256 * (self.entries.len() + sets.sum::<usize>())) as u64
    }
}

pub(crate) struct Walker<'v> {
    visit: &'v mut dyn FnMut(Entry) -> Result<()>,
    /// If set, receives what each host object defines (`exports`) and needs (`imports`).
    pub host_symbols: Option<Vec<(Origin, Symbols)>>,
    /// Where a thin archive's members are; `None` for input from memory.
    folder: Option<PathBuf>,
    /// The thin members opened so far, by device and inode.
    opened: FxHashSet<(u64, u64)>,
    depth: usize,
    inflated: u64,
    images: usize,
}

impl<'v> Walker<'v> {
    pub fn new(visit: &'v mut dyn FnMut(Entry) -> Result<()>) -> Self {
        let opened = FxHashSet::default();
        Self { visit, host_symbols: None, folder: None, opened, depth: 0, inflated: 0, images: 0 }
    }

    pub fn file(&mut self, path: &Path) -> Result<()> {
        let origin = Origin::new(path.display().to_string());
        let unreadable = |error| Cause::Unreadable { file: origin.file.clone(), error };
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        self.folder = path.parent().map(Path::to_owned);
        if metadata.is_file() {
            let budget = Budget::for_size(metadata.len());
            return self.top(Region::of_file(&file, metadata.len(), &origin, &budget));
        }
        let mut piped = Vec::new();
        file.take(MAX_READ + 1).read_to_end(&mut piped).map_err(unreadable)?;
        if piped.len() as u64 > MAX_READ {
            let problem = format!("input from a pipe exceeds the limit of {MAX_READ} bytes");
            return Err(Cause::Unusable { image: origin.file, problem }.into());
        }
        self.memory(&origin, &piped)
    }

    pub fn memory(&mut self, origin: &Origin, bytes: &[u8]) -> Result<()> {
        self.top(Region::of_memory(bytes, origin, &Budget::for_size(bytes.len() as u64)))
    }

    fn top(&mut self, file: Region) -> Result<()> {
        file.buffered(|file| match Signature::of(file)? {
            Signature::Unknown if file.is_empty() => Err(file.error(0, "the file is empty")),
            Signature::Unknown => Err(file.error(
                0,
                "this is not SPIR-V, bitcode, an ELF or COFF object, an archive or an offload container",
            )),
            _ => self.contents(file, &Label::default()),
        })
    }

    /// Reads a file, member or section that may hold several things, one after another.
    fn contents(&mut self, region: Region, label: &Label) -> Result<()> {
        region.buffered(|mut rest| {
            let mut format = Signature::of(rest)?;
            while !rest.is_empty() {
                let used = self.item(rest, format, label, split::length(rest, format)?)?;
                rest = split::skip_padding(rest.skip(used))?;
                format = Signature::of(rest)?;
                if format == Signature::Unknown && !rest.is_empty() {
                    let problem = format!("{} bytes of unknown data follow an image", rest.len);
                    return Err(rest.error(0, problem));
                }
            }
            Ok(())
        })
    }

    /// Reads bytes whose extent a container has given: one image, or further containers.
    fn payload(&mut self, region: Region, label: &Label) -> Result<()> {
        match Signature::of(region)? {
            _ if region.is_empty() => Ok(()),
            Signature::Bundle | Signature::CompressedBundle | Signature::OffloadBinary => {
                self.contents(region, label)
            }
            format => self.item(region, format, label, region.len).map(drop),
        }
    }

    /// Reads what `rest` starts with, and returns its length. That is `len`, except for the
    /// containers whose headers give their own.
    fn item(&mut self, rest: Region, format: Signature, label: &Label, len: u64) -> Result<u64> {
        let region = rest.take(len);
        let whole = |outcome: Result<()>| outcome.map(|()| len);
        match format {
            Signature::Bitcode if label.container.is_none() => {
                whole(self.bare_bitcode(region, label))
            }
            Signature::Spirv | Signature::Bitcode | Signature::Native => {
                whole(self.image(region, label))
            }
            Signature::Archive if intel::is_fat_binary(region)? => whole(self.image(region, label)),
            Signature::Archive => {
                whole(self.nested(region, |walker| walker.archive(region, label)))
            }
            Signature::ThinArchive => {
                whole(self.nested(region, |walker| walker.thin_archive(region, label)))
            }
            Signature::Object => whole(self.nested(region, |walker| walker.object(region, label))),
            Signature::Syclbin => whole(self.syclbin(&Layout::version_1(region)?, label)),
            Signature::Bundle => self.nested(rest, |walker| walker.bundle(rest, label)),
            Signature::CompressedBundle => {
                self.nested(rest, |walker| walker.compressed_bundle(rest, label))
            }
            Signature::OffloadBinary => {
                self.nested(rest, |walker| walker.offload_binary(rest, label))
            }
            Signature::CudaFatBinary => whole(self.foreign(region, "CUDA fat binary")),
            Signature::Unknown if label.container.is_some() => whole(self.image(region, label)),
            Signature::Unknown => Ok(len),
        }
    }

    fn nested<T>(&mut self, at: Region, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(
                at.error(0, format!("containers nest deeper than the limit of {MAX_DEPTH}"))
            );
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    /// Bitcode in no container is device code only if it says so: `-flto` makes host objects of it.
    fn bare_bitcode(&mut self, region: Region, label: &Label) -> Result<()> {
        let bitcode = bitcode::read(region)?;
        if bitcode.triple.starts_with("spir") || Target::parse(&bitcode.triple).is_foreign() {
            return self.image(region, label);
        }
        if let Some(hosts) = &mut self.host_symbols {
            hosts.push((region.origin.clone(), bitcode.symbols));
        }
        self.foreign(region, &format!("LLVM bitcode for {}", bitcode.triple))
    }

    fn syclbin(&mut self, layout: &Layout, outer: &Label) -> Result<()> {
        for module in &layout.modules {
            for image in module.ir.iter().chain(&module.native) {
                let target =
                    Target { arch: image.arch.clone(), ..Target::new("sycl", &image.target) };
                let mut label = outer.inside(layout.container, target);
                label.properties = PropertySets::read(module.properties)?;
                self.nested(image.code, |walker| walker.payload(image.code, &label))?;
            }
        }
        Ok(())
    }

    fn image(&mut self, region: Region, label: &Label) -> Result<()> {
        region.charge(label.cost())?;
        let bare = DeviceImage::bare(region.origin.clone(), region.bytes()?.into_owned());
        let Label { container, target, is_wrapped, compression, properties, entries } =
            label.clone();
        let (offset, container) = (region.start, container.unwrap_or(bare.container));
        let image = DeviceImage {
            offset,
            target,
            container,
            is_wrapped,
            compression,
            properties,
            entries,
            ..bare
        };
        self.images += 1;
        self.report(region, Entry::Image(Box::new(image)))
    }

    fn foreign(&mut self, region: Region, description: &str) -> Result<()> {
        let (origin, description) = (region.origin.clone(), description.to_owned());
        self.report(region, Entry::Foreign(Foreign { origin, description, size: region.len }))
    }

    fn report(&mut self, region: Region, entry: Entry) -> Result<()> {
        let members = region.origin.members.iter().map(|member| &member.name);
        let names: usize = members.chain(&region.origin.section).map(String::len).sum();
        region.charge(ENTRY_COST + names as u64)?;
        (self.visit)(entry)
    }
}
