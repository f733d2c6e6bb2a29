//! Dependencies between crates.

use crate::repository::{Package, files, packages};

/// Each crate, with those of ours that it may use. Each uses only crates above it.
const LAYERS: &[(&str, &[&str])] = &[
    ("abi", &[]),
    ("spirv", &[]),
    ("control", &["abi"]),
    ("offload", &["spirv", "control"]),
    ("texel", &[]),
    ("contract", &["spirv", "control"]),
    ("debugger", &["spirv", "contract"]),
    ("compiler", &["spirv", "control", "contract"]),
    ("runtime", &["spirv", "control", "texel", "contract", "debugger"]),
    (
        "core",
        &["spirv", "control", "offload", "texel", "contract", "debugger", "compiler", "runtime"],
    ),
    ("opencl", &["control"]),
    ("driver", &["abi", "control", "texel", "core", "opencl"]),
    ("relay", &["abi", "spirv", "control"]),
    ("reports", &["control"]),
    // It reaches a driver only through the C ABI, so that a case runs on hardware too.
    ("conformance", &["abi", "spirv", "control", "offload", "reports"]),
    ("runner", &["spirv", "control", "offload", "driver", "relay", "reports", "conformance"]),
];

fn source_of(package: &Package) -> String {
    files(package.sources(), "rs").into_iter().map(|(_, text)| text).collect()
}

#[test]
fn each_crate_uses_only_what_its_layer_allows() {
    for package in packages() {
        let name = package.short_name();
        let layer = LAYERS.iter().position(|layer| layer.0 == name);
        let layer = layer.unwrap_or_else(|| panic!("give `{name}` a place in LAYERS"));
        for used in package.needs().filter_map(|it| it.strip_prefix("zesim-")) {
            let is_above = LAYERS[..layer].iter().any(|above| above.0 == used);
            assert!(is_above && LAYERS[layer].1.contains(&used), "{name} must not use {used}");
        }
    }
}

#[test]
fn every_dependency_is_used() {
    let mut unused = Vec::new();
    for package in packages() {
        let source = source_of(&package);
        // The binary carries these two as files.
        let is_carried = |name: &str| ["zesim-driver", "zesim-relay"].contains(&name);
        let is_used = |name: &str| source.contains(&name.replace("md-5", "md5").replace('-', "_"));
        let idle = package.needs().filter(|name| !is_carried(name) && !is_used(name));
        unused.extend(idle.map(|name| format!("{name} in {}", package.short_name())));
    }
    assert_eq!(unused, [""; 0]);
}

#[test]
fn only_the_runner_parses_arguments() {
    for package in packages() {
        let parses = package.needs().any(|name| name == "clap");
        assert_eq!(parses, package.short_name() == "runner", "{}", package.short_name());
    }
}

#[test]
fn what_reads_files_from_outside_forbids_unsafe_code() {
    let safe = ["spirv", "offload", "compiler", "control", "reports"];
    for package in packages().iter().filter(|package| safe.contains(&package.short_name())) {
        assert!(source_of(package).contains("#![forbid(unsafe_code)]"), "{}", package.short_name());
    }
}
