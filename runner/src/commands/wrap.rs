//! `zesim wrap`.

use super::bundle::{NamedImage, pack};
use std::path::PathBuf;
use std::process::ExitCode;
use zesim_offload::{Target, WrapKind};

#[derive(clap::Args)]
pub struct Args {
    /// How the program will find the images
    #[arg(long)]
    kind: Kind,
    /// A target and its image, such as spir64=linked.spv
    #[arg(value_name = "TARGET=IMAGE", required = true)]
    images: Vec<NamedImage>,
    /// The x86-64 ELF object to write
    #[arg(short, long, value_name = "OUT.o")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A section for each target, between a start and an end symbol
    Sections,
    /// A descriptor that a constructor hands to __tgt_register_lib
    Openmp,
    /// A descriptor that a constructor hands to __sycl_register_lib
    Sycl,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let kind = match args.kind {
        Kind::Sections => WrapKind::Sections,
        Kind::Openmp => WrapKind::OpenMp,
        Kind::Sycl => WrapKind::Sycl,
    };
    for NamedImage { target, .. } in args.images.iter().filter(|_| kind == WrapKind::Sycl) {
        let parsed = Target::parse(target);
        if parsed.is_known() && parsed.architecture() != target {
            crate::console::warn(format!(
                "DPC++'s runtime will not use an image for `{target}`; it looks for a bare \
                 architecture, such as `{}`",
                parsed.architecture()
            ));
        }
    }
    pack(&args.images, &args.output, |images| zesim_offload::wrap(kind, images))
}
