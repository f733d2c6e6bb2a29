//! Containers against the real host and offload tools.

mod chain;
mod members;
mod peers;
mod programs;

use crate::tools::{self, ok, zesim};
use libtest_mimic::Trial;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub fn trials() -> Vec<Trial> {
    [chain::trials(), members::trials(), peers::trials(), programs::trials()]
        .into_iter()
        .flatten()
        .collect()
}

fn corpus(name: &str) -> PathBuf {
    tools::repo("cases/inputs/containers").join(name)
}

/// What `zesim inspect --json` lists.
fn inspect(file: &Path) -> Vec<Value> {
    let listing: Value =
        serde_json::from_str(&ok(zesim().args(["inspect", "--json"]).arg(file))).unwrap();
    listing["images"].as_array().unwrap().clone()
}

/// The bytes of the one image in a file of the corpus.
fn payload(name: &str) -> Vec<u8> {
    let [image] = zesim_offload::images(&corpus(name)).unwrap().try_into().unwrap();
    image.data
}
