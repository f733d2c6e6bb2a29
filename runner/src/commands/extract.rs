//! `zesim extract`.

use crate::console;
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use zesim_conformance::notice::{Notice, counted};
use zesim_conformance::output;
use zesim_offload::{ArchiveWriter, DeviceImage, Entry, Kind, Target};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("destination").required(true))]
pub struct Args {
    /// An object, archive, executable, library, bundle, SYCLBIN or bare image
    file: PathBuf,
    /// Only this target's images, such as spir64, sycl-spir64-unknown-unknown or pvc
    #[arg(long)]
    target: Option<String>,
    /// Write one file for each image into this folder
    #[arg(short, long, value_name = "DIR", group = "destination")]
    output: Option<PathBuf>,
    /// Write one target's images as a device-only static library
    #[arg(long, value_name = "OUT.a", group = "destination")]
    archive: Option<PathBuf>,
    /// Write the SPIR-V that a native binary embeds, instead of the binary
    #[arg(long)]
    embedded_spirv: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (count, destination) = match (&args.output, &args.archive) {
        (Some(folder), _) => (to_folder(&args, folder)?, folder),
        (_, Some(archive)) => (to_archive(&args, archive)?, archive),
        (None, None) => unreachable!("clap requires a destination"),
    };
    let wrote = format!("wrote {} to {}", counted(count, "image"), destination.display());
    match count {
        0 => console::warn(format!("{} holds no device images", args.file.display())),
        _ => console::tell(Notice::Progress(wrote)),
    }
    Ok(ExitCode::SUCCESS)
}

/// Hands the wanted images to `write` with their file names, and returns how many there were.
fn each_image(
    args: &Args,
    mut write: impl FnMut(&str, &DeviceImage) -> Result<()>,
) -> Result<usize> {
    let wanted = Target::parse(args.target.as_deref().unwrap_or_default());
    let (mut count, mut position) = (0, 0);
    let mut others = BTreeMap::new();
    zesim_offload::walk(&args.file, |entry| {
        let Entry::Image(mut image) = entry else { return anyhow::Ok(()) };
        position += 1;
        if !image.target.matches(&wanted) {
            others.insert(image.target.to_string(), image.target);
            return Ok(());
        }
        if args.embedded_spirv && image.kind == Kind::Native {
            (image.data, image.kind) = (image.spirv()?.to_vec(), Kind::Spirv);
        }
        count += 1;
        write(&file_name(position, &image), &image)
    })?;
    if let (Some(wanted), 0, false) = (&args.target, count, others.is_empty()) {
        let error = Target::not_among(wanted, others.values());
        return Err(error).context(args.file.display().to_string());
    }
    Ok(count)
}

/// The position keeps names apart and in order, and is the same whichever target is chosen. The
/// rest comes from the file, so it is cut down to one short, harmless path component.
fn file_name(position: usize, image: &DeviceImage) -> String {
    let source = image.origin.member().unwrap_or(&image.origin.file);
    let source = source.rsplit(['/', '\\']).next().unwrap_or(source);
    let stem = source.split('.').find(|part| !part.is_empty()).unwrap_or_default();
    let target = &image.target;
    let parts = [stem, &target.offload, target.architecture(), target.device().unwrap_or_default()];
    let mut name = format!("{position:05}");
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        name.push('-');
        let part = &part[..part.floor_char_boundary(48)];
        name.extend(part.chars().map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }));
    }
    name + match image.kind {
        Kind::Spirv => ".spv",
        Kind::LlvmBc => ".bc",
        Kind::Native => ".bin",
    }
}

/// Images go to a hidden folder first, and move into place once the whole input has been read.
fn to_folder(args: &Args, folder: &Path) -> Result<usize> {
    let cannot_write = || format!("cannot write to {}", folder.display());
    let absolute = std::path::absolute(folder).with_context(cannot_write)?;
    let nearest = absolute.ancestors().find(|path| path.exists()).unwrap_or(&absolute);
    ensure!(nearest.is_dir(), "{}: {} is not a folder", cannot_write(), nearest.display());
    let mut staging = tempfile::Builder::new();
    let staging = staging.prefix(".zesim-").permissions(Permissions::from_mode(0o777));
    let staging = staging.tempdir_in(nearest).with_context(cannot_write)?;

    let mut staged = Vec::new();
    let count = each_image(args, |name, image| {
        let path = folder.join(name);
        if nearest == absolute && path.symlink_metadata().is_ok() {
            let is_same = path.is_file() && fs::read(&path).is_ok_and(|old| old == image.data);
            ensure!(is_same, "{} exists already; remove it, or use another folder", path.display());
            return Ok(());
        }
        staged.push(name.to_owned());
        fs::write(staging.path().join(name), &image.data).with_context(cannot_write)
    })?;

    let publish = || {
        if absolute.parent() == Some(nearest) {
            return fs::rename(staging.path(), folder);
        }
        fs::create_dir_all(folder)?;
        staged.iter().try_for_each(|name| fs::rename(staging.path().join(name), folder.join(name)))
    };
    publish().with_context(cannot_write)?;
    Ok(count)
}

fn to_archive(args: &Args, path: &Path) -> Result<usize> {
    let cannot_write = || format!("cannot write {}", path.display());
    if fs::canonicalize(path)
        .is_ok_and(|path| fs::canonicalize(&args.file).is_ok_and(|input| input == path))
    {
        bail!("{} is the input, and would lose its host code", path.display());
    }
    let mut archive = ArchiveWriter::new(tempfile::tempfile().with_context(cannot_write)?);
    let mut targets = BTreeMap::new();
    let count = each_image(args, |name, image| {
        targets.insert(image.target.to_string(), image.target.clone());
        archive.add(name, &image.data).with_context(cannot_write)
    })?;
    // A member is a bare image, so nothing could tell two targets apart again.
    Target::only_one(targets.values()).with_context(|| args.file.display().to_string())?;
    output::write_with(path, |file| archive.finish(file))?;
    Ok(count)
}
