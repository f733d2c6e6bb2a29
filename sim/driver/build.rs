//! Sets how the library is linked, and tells the `zesim` command's build where it will be.

#[path = "../announce.rs"]
mod announce;

fn main() {
    // Keeps the library mapped when the loader closes it, since its threads may still be running.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
    announce::library("libze_sim.so");
}
