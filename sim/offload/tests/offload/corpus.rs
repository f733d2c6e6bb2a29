//! Files from real toolchains, against what the real extractors found in them.

use crate::{corpus_file, corpus_path, manifest};
use rstest::rstest;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use zesim_offload::{DeviceImage, Kind, Property, State, Syclbin, images};

fn describe(image: &DeviceImage) -> Value {
    json!({
        "member": image.origin.member(),
        "member_index": image.origin.members.last().map(|member| member.index),
        "offload": Some(&image.target.offload).filter(|offload| !offload.is_empty()),
        "target": image.target.triple,
        "arch": image.target.arch,
        "kind": image.kind.name(),
        "size": image.data.len(),
        "sha256": hex::encode(Sha256::digest(&image.data)),
    })
}

#[test]
fn every_file_yields_exactly_the_images_of_the_manifest() {
    let files = manifest();
    assert_eq!(files.len(), 127);
    for file in files {
        let name = file["file"].as_str().unwrap();
        let found = images(&corpus_path(name)).unwrap_or_else(|error| panic!("{error}"));
        let expected = file["images"].as_array().unwrap();
        assert_eq!(found.len(), expected.len(), "{name}");
        for (image, expected) in found.iter().zip(expected) {
            for (key, value) in describe(image).as_object().unwrap() {
                assert_eq!(*value, expected[key], "{name}: {key}");
            }
            // The manifest has these from the property sets; we read them from the code.
            let symbols = image.symbols().unwrap_or_else(|error| panic!("{error}"));
            let lists = [symbols.kernels, symbols.exports, symbols.imports];
            for (key, names) in ["kernels", "exports", "imports"].into_iter().zip(lists) {
                assert!(expected.get(key).is_none_or(|all| *all == json!(names)), "{name}: {key}");
            }
        }
    }
}

fn only_image(name: &str) -> DeviceImage {
    let [image] = images(&corpus_path(name)).unwrap().try_into().unwrap();
    image
}

#[rstest]
#[case("main", &["_ZTS4Fill", "_ZTS5Chain"], &[], &["_Z2a1i"])]
#[case("a1", &[], &["_Z2a1i"], &["_Z2a2i"])]
#[case("a2", &[], &["_Z2a2i"], &[])]
#[case("inlib", &["_ZTS5InLib"], &[], &[])]
#[case("devref", &["_ZTS6DevRef"], &[], &["_Z2a1i"])]
fn bitcode_and_spirv_show_the_names_of_their_source(
    #[case] source: &str,
    #[case] kernels: &[&str],
    #[case] exports: &[&str],
    #[case] imports: &[&str],
    #[values("bc", "new", "spv")] payload: &str,
) {
    let symbols = only_image(&format!("icpx/{payload}_{source}.o")).symbols().unwrap();
    assert_eq!(symbols.kernels, kernels);
    assert_eq!(symbols.exports, exports);
    assert_eq!(symbols.imports, imports);
}

#[rstest]
#[case("linked/app_aot_tgllp", &["tgllp"])]
#[case("linked/libaot_two_devices.so", &["12.0.0", "12.55.8"])]
fn a_native_binary_names_its_devices_and_kernels(#[case] name: &str, #[case] devices: &[&str]) {
    let image = only_image(name);
    let binary = image.intel_binary().unwrap().unwrap();
    assert_eq!(binary.devices, devices);
    assert_eq!(binary.symbols.kernels, ["_ZTS4Fill", "_ZTS5Chain"]);
}

#[test]
fn a_native_binary_embeds_the_spirv_that_it_was_built_from() {
    let both = images(&corpus_path("bundler/llvm22_two_targets.o")).unwrap();
    assert_eq!((both[0].kind, both[1].kind), (Kind::Spirv, Kind::Native));
    assert_eq!(both[1].spirv().unwrap(), both[0].data);
}

#[rstest]
fn property_sets_hold_what_the_source_declares(
    #[values("linked/libprops.so", "syclbin/input_props.syclbin")] name: &str,
) {
    let properties = only_image(name).properties;
    let default = properties.get("SYCL/specialization constants default values", "all");
    assert_eq!(default, Some(&Property::Bytes(42_u32.to_le_bytes().into())));
    let aspects = properties.get("SYCL/device requirements", "aspects");
    assert_eq!(aspects, Some(&Property::Bytes(6_u32.to_le_bytes().into())));
    let dimensions = properties.get("SYCL/device requirements", "work_group_num_dim");
    assert_eq!(dimensions, Some(&Property::Number(1)));
}

#[rstest]
fn a_descriptor_lists_its_kernels(#[values("libjit.so", "libnew_driver.so")] name: &str) {
    let mut entries = only_image(&format!("linked/{name}")).entries;
    entries.sort();
    assert_eq!(entries, ["_ZTS4Fill", "_ZTS5Chain"]);
}

#[test]
fn a_syclbin_keeps_its_state_modules_and_tables() {
    for file in manifest().iter().filter(|file| file["images"][0]["container"] == "syclbin-v1") {
        let name = file["file"].as_str().unwrap();
        let syclbin = Syclbin::parse(name, &corpus_file(name)).unwrap();
        for expected in file["images"].as_array().unwrap() {
            let state = match syclbin.state {
                State::Input => "input",
                State::Object => "object",
                State::Executable => "executable",
            };
            assert_eq!(state, expected["state"], "{name}");
            let module = &syclbin.modules[expected["abstract_module"].as_u64().unwrap() as usize];
            let table = if expected["table"] == "ir" { &module.ir } else { &module.native };
            assert_eq!(table[0].data.len(), expected["size"], "{name}");
            let kernels = module.properties.symbols().kernels;
            assert_eq!(&json!(kernels), expected.get("kernels").unwrap_or(&json!([])), "{name}");
        }
        assert_eq!(Syclbin::parse(name, &syclbin.to_bytes()).unwrap(), syclbin, "{name}");
    }
}
