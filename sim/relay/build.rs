//! Sets how the library is linked, and tells the `zesim` command's build where it will be.

#[path = "../announce.rs"]
mod announce;

fn main() {
    // Its thread outlives `dlclose`, and a real loader exports the same names.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,-Bsymbolic");
    println!("cargo::rerun-if-changed=build.rs");
    announce::library("libze_relay.so");
}
