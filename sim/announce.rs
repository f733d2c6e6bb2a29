//! For build scripts: tells the `zesim` command's build where a library will be.

use std::fs::File;
use std::path::PathBuf;

/// Cargo puts a workspace's cdylib in `deps` under its plain name. `cargo check` never links it,
/// so an empty file stands there until the linker replaces it.
pub fn library(name: &str) {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let profile_dir = out_dir.ancestors().nth(3).expect("OUT_DIR is inside the target folder");
    let library = profile_dir.join("deps").join(name);
    if library.exists() || File::create_new(&library).is_ok() {
        println!("cargo::metadata=library={}", library.display());
    }
}
