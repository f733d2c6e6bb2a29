//! Builds the driver library for the binary to carry, since `cargo install` installs binaries only.

use std::env;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=../cases");
    println!("cargo::rerun-if-env-changed=ZESIM_PREBUILT_DRIVER");
    let driver = env::var_os("ZESIM_PREBUILT_DRIVER").map_or_else(build_driver, PathBuf::from);
    println!("cargo::rerun-if-changed={}", driver.display());
    println!("cargo::rustc-env=ZESIM_DRIVER_LIBRARY={}", driver.display());

    // Hashed here, so that no run has to read the whole library to find it in the cache.
    let mut hasher = DefaultHasher::new();
    hasher.write(&std::fs::read(&driver).expect("the driver library is readable"));
    println!("cargo::rustc-env=ZESIM_DRIVER_HASH={:016x}", hasher.finish());
}

fn build_driver() -> PathBuf {
    for input in ["../sim", "../Cargo.toml", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let variable = |name| env::var(name).expect("cargo sets this for build scripts");
    let (profile, out_dir) = (variable("PROFILE"), variable("OUT_DIR"));

    // The outer cargo holds the lock on its own folder. Ours sits outside OUT_DIR so that
    // `check`, `clippy` and `test` share one build.
    let profile_dir = Path::new(&out_dir).ancestors().nth(3);
    let target_dir = profile_dir.expect("OUT_DIR is inside the target folder").join("driver");

    let mut cargo = Command::new(variable("CARGO"));
    cargo
        .args(["build", "--locked", "--package", "zesim-driver", "--target-dir"])
        .arg(&target_dir)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_BUILD_TARGET")
        .env("CARGO_BUILD_BUILD_DIR", &target_dir);
    if profile == "release" {
        cargo.arg("--release");
    }
    let mut built = target_dir;
    let target = variable("TARGET");
    if target != variable("HOST") {
        cargo.args(["--target", &target]);
        built.push(target);
    }
    let status = cargo.status().expect("cargo starts");
    assert!(status.success(), "the driver did not build");
    built.join(profile).join("libze_sim.so")
}
