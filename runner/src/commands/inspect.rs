//! `zesim inspect`.

mod tree;

use anyhow::Result;
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use zesim_offload::{Entry, Foreign, Image, Origin, Symbols};

#[derive(clap::Args)]
pub struct Args {
    /// An object, archive, executable, library, bundle, SYCLBIN or bare image
    file: PathBuf,
    /// Print JSON instead of a tree
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut rows = Vec::new();
    zesim_offload::walk(&args.file, |entry| {
        rows.push(match entry {
            Entry::Member(origin) => Row::Member(origin),
            Entry::Image(image) => Row::Image(Box::new(ImageRow::new(*image, args.json))),
            Entry::Foreign(foreign) => Row::Foreign(ForeignRow::new(foreign)),
        });
        anyhow::Ok(())
    })?;

    let file = args.file.display().to_string();
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        let (images, foreign) = (images(&rows).collect(), foreign(&rows).collect());
        let listing = Listing { version: 1, file: &file, images, foreign };
        serde_json::to_writer_pretty(&mut out, &listing).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        tree::write(&mut out, &file, &rows)?;
    }
    out.flush()?;
    let problems: Vec<_> = images(&rows).filter_map(|image| image.problem.as_ref()).collect();
    problems.iter().for_each(crate::console::error);
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What is kept of an entry once its bytes are gone.
enum Row {
    Member(Origin),
    Image(Box<ImageRow>),
    Foreign(ForeignRow),
}

fn images(rows: &[Row]) -> impl Iterator<Item = &ImageRow> {
    rows.iter().filter_map(|row| if let Row::Image(image) = row { Some(&**image) } else { None })
}

fn foreign(rows: &[Row]) -> impl Iterator<Item = &ForeignRow> {
    rows.iter().filter_map(|row| if let Row::Foreign(found) = row { Some(found) } else { None })
}

#[derive(Serialize)]
struct Listing<'a> {
    version: u32,
    file: &'a str,
    images: Vec<&'a ImageRow>,
    foreign: Vec<&'a ForeignRow>,
}

#[derive(Serialize)]
struct Place {
    member: Option<String>,
    member_index: Option<usize>,
    section: Option<String>,
    /// With every enclosing archive, as in `outer.a(inner.a(a1.o))`.
    origin: String,
    #[serde(skip)]
    depth: usize,
}

impl Place {
    fn new(origin: Origin) -> Self {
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
struct ImageRow {
    #[serde(flatten)]
    place: Place,
    container: &'static str,
    compressed: Option<&'static str>,
    offload: String,
    target: String,
    arch: Option<String>,
    kind: &'static str,
    size: usize,
    sha256: String,
    kernels: Vec<String>,
    exports: Vec<String>,
    imports: Vec<String>,
    property_sets: Vec<String>,
    native: Option<NativeRow>,
    /// Why the names could not be read. One bad image should not hide the others.
    problem: Option<String>,
    #[serde(skip)]
    is_foreign: bool,
}

/// What one of Intel's native binaries says about itself.
#[derive(Serialize)]
struct NativeRow {
    devices: Vec<String>,
    build_flags: Option<String>,
    spirv_size: Option<usize>,
    spirv_sha256: Option<String>,
}

impl ImageRow {
    fn new(image: Image, with_hashes: bool) -> Self {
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
struct ForeignRow {
    #[serde(flatten)]
    place: Place,
    description: String,
    size: u64,
}

impl ForeignRow {
    fn new(Foreign { origin, description, size }: Foreign) -> Self {
        Self { place: Place::new(origin), description, size }
    }
}
