//! `zesim bundle`.

use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The host object
    #[arg(value_name = "HOST.o")]
    host: PathBuf,
    /// A bundle ID and its image, such as sycl-spir64-unknown-unknown=kernels.spv
    #[arg(value_name = "ID=IMAGE", required = true)]
    images: Vec<NamedImage>,
    /// The fat object to write
    #[arg(short, long, value_name = "FAT.o")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (name, host) = (args.host.display().to_string(), read(&args.host)?);
    pack(&args.images, &args.output, |images| zesim_offload::bundle(&name, &host, images))
}

/// An argument of the form `TARGET=FILE`.
#[derive(Clone)]
pub struct NamedImage {
    pub target: String,
    path: PathBuf,
}

impl std::str::FromStr for NamedImage {
    type Err = &'static str;

    fn from_str(argument: &str) -> Result<Self, Self::Err> {
        match argument.split_once('=') {
            Some((target, path)) if !target.is_empty() && !path.is_empty() => {
                Ok(Self { target: target.to_owned(), path: path.into() })
            }
            _ => Err("write the target, then `=`, then the image's file"),
        }
    }
}

/// Reads `images`, and writes what `packer` makes of them.
pub fn pack(
    images: &[NamedImage],
    output: &Path,
    packer: impl FnOnce(&[(&str, &[u8])]) -> zesim_offload::Result<Vec<u8>>,
) -> Result<ExitCode> {
    let contents = images.iter().map(|image| read(&image.path)).collect::<Result<Vec<_>>>()?;
    let targets = images.iter().map(|image| image.target.as_str());
    let images: Vec<_> = targets.zip(contents.iter().map(Vec::as_slice)).collect();
    zesim_conformance::output::write(output, packer(&images)?)?;
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
