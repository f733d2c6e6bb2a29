//! Sets how the library is linked, and tells the `zesim` command's build where it will be.

use std::fs::File;
use std::path::PathBuf;

fn main() {
    // Keeps the library mapped when the loader closes it, since its threads may still be running.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
    announce_library();
}

/// Cargo puts a workspace's cdylib in `deps` under its plain name. `cargo check` never links it,
/// so an empty file stands there until the linker replaces it.
fn announce_library() {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let profile_dir = out_dir.ancestors().nth(3).expect("OUT_DIR is inside the target folder");
    let library = profile_dir.join("deps/libze_sim.so");
    if library.exists() || File::create_new(&library).is_ok() {
        println!("cargo::metadata=library={}", library.display());
    }
}
