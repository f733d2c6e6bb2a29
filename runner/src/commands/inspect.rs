//! `zesim inspect`.

mod rows;
mod tree;

use anyhow::Result;
use rows::{ForeignRow, ImageRow, Row, foreign, images};
use serde::Serialize;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use zesim_offload::Entry;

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

#[derive(Serialize)]
struct Listing<'a> {
    version: u32,
    file: &'a str,
    images: Vec<&'a ImageRow>,
    foreign: Vec<&'a ForeignRow>,
}
