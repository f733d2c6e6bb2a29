//! Names the libraries for the binary to carry, since `cargo install` installs binaries only.
//!
//! They are ordinary dependencies, and cargo compiles a binary only when its dependencies
//! are linked. That does not hold for a library target, so this package must not get one.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=../cases");
    println!("cargo::rerun-if-env-changed=ZESIM_PREBUILT_DRIVER");
    let driver = env::var("ZESIM_PREBUILT_DRIVER").ok().or_else(|| announced("DEP_ZE_SIM_LIBRARY"));
    let driver = driver.unwrap_or_else(|| build_again("zesim-driver", "libze_sim.so"));
    let driver = std::path::absolute(driver).expect("the driver library has a path");
    println!("cargo::rustc-env=ZESIM_DRIVER_LIBRARY={}", driver.display());
    let relay = announced("DEP_ZE_RELAY_LIBRARY");
    let relay = relay.unwrap_or_else(|| build_again("zesim-relay", "libze_relay.so"));
    println!("cargo::rustc-env=ZESIM_RELAY_LIBRARY={relay}");
}

/// A path that starts with `OUT_DIR`, which cargo rewrites when a target folder is copied or moved.
/// Any other would go on naming the old folder's library.
fn announced(variable: &str) -> Option<String> {
    let library = env::var(variable).ok()?;
    let name = Path::new(&library).file_name()?.display();
    Some(format!("{}/../../../deps/{name}", env::var("OUT_DIR").ok()?))
}

/// For a cargo that lays out its folders in a way that `sim/announce.rs` does not know.
fn build_again(package: &str, file: &str) -> String {
    for input in ["../sim", "../Cargo.toml", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let variable = |name| env::var(name).expect("cargo sets this for build scripts");
    let [folder, target, profile] = ["OUT_DIR", "TARGET", "PROFILE"].map(variable);
    let status = Command::new(variable("CARGO"))
        .args(["build", "--locked", "--package", package])
        .args(["--target-dir", &folder, "--target", &target])
        .args((profile == "release").then_some("--release"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        .status();
    assert!(status.is_ok_and(|status| status.success()), "{package} did not build");
    format!("{folder}/{target}/{profile}/{file}")
}
