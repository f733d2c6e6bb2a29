//! Seeded random cases: programs that are split over many modules, with known answers.
//!
//! `program` makes one, `assembly` writes it as SPIR-V text, `evaluate` computes its results without
//! a linker or a driver, and `routes` and `planted` write the steps that take it to a driver.

mod assembly;
mod evaluate;
mod files;
mod planted;
mod program;
mod routes;

use crate::output;
use anyhow::{Context, Result};
use fastrand::Rng;
use program::Program;
use routes::Script;
use sha2::{Digest, Sha256};
use std::fs;
use std::path::Path;

/// Writes case number `index` of `seed` into `folder`, and its inputs below that.
pub fn write_case(folder: &Path, seed: u64, index: u32) -> Result<()> {
    let name = format!("seed-{seed}-{index:05}");
    let digest = Sha256::digest(&name);
    let mut rng = Rng::with_seed(digest.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    let program = Program::random(&mut rng);
    let mut script = Script::new(&program, rng);
    script.take_every_route(planted::sometimes);
    let mut case = script.into_case()?;
    case.search = vec![Path::new("inputs").join(&name)];

    let inputs = folder.join(&case.search[0]);
    fs::create_dir_all(&inputs).with_context(|| format!("cannot create {}", inputs.display()))?;
    files::write(&program, &inputs)?;
    // The case comes last, so that one which exists is whole.
    output::write(&folder.join(format!("{name}.yaml")), case.to_yaml())
}
