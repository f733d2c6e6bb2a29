//! The crate against real files, and against files built here from the formats' descriptions.

mod corpus;
mod craft;
mod damage;
mod formats;
mod generated;
mod packing;
mod selection;

use std::path::{Path, PathBuf};

fn corpus_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cases/inputs/containers").join(name)
}

fn corpus_file(name: &str) -> Vec<u8> {
    std::fs::read(corpus_path(name)).unwrap()
}

/// The manifest's entries: each has a `file` and its `images`.
fn manifest() -> Vec<serde_json::Value> {
    serde_json::from_slice(&corpus_file("manifest.json")).unwrap()
}

/// The bytes of each image in `file`.
fn payloads(file: &[u8]) -> Vec<Vec<u8>> {
    let images = zesim_offload::images_in("test", file).unwrap_or_else(|error| panic!("{error}"));
    images.into_iter().map(|image| image.data).collect()
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}
