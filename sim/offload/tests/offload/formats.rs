//! Layouts that no file in the corpus has.

use crate::craft::{self, SYCL_ID, SYCL_SECTION, SYCL_SIZES};
use crate::{corpus_file, payloads};
use rstest::rstest;
use zesim_offload::{Entry, Kind, State, Syclbin, Target, images_in, walk};

fn a1_and_a2() -> [Vec<u8>; 2] {
    ["bare/a1.spv", "bare/a2.spv"].map(corpus_file)
}

#[test]
fn offload_binary_version_2_has_several_entries() {
    let [a1, a2] = a1_and_a2();
    let file = craft::offload_binary(
        2,
        &[
            (1, &[("note", "no image")], b"metadata"),
            (0, &[("triple", "spir64-unknown-unknown")], &a1),
            (0, &[("triple", "spir64_gen-unknown-unknown"), ("arch", "pvc")], &a2),
        ],
    );
    let targets: Vec<_> =
        images_in("test", &file).unwrap().iter().map(|image| image.target.to_string()).collect();
    assert_eq!(targets, ["sycl-spir64", "sycl-spir64_gen-unknown-unknown-pvc"]);
    assert_eq!(payloads(&file), [a1, a2]);
}

#[test]
fn syclbin_version_2_gives_each_entry_a_role() {
    let [a1, _] = a1_and_a2();
    let with_text =
        |text: &str, code: &[u8]| [&craft::words(&[text.len()]), text.as_bytes(), code].concat();
    let ir = with_text("[SYCLBIN/ir module metadata]\ntype=1|0\n", &a1);
    let native_text = "[SYCLBIN/native device code image metadata]\narch=2|oAAAAAAAAAAdnxGbwB\n";
    let native = with_text(native_text, b"code");
    let file = craft::offload_binary(
        2,
        &[
            (1, &[("role", "global_metadata")], b"[SYCLBIN/global metadata]\nstate=1|1\n"),
            (
                1,
                &[("role", "am_metadata"), ("am_index", "0")],
                b"[SYCL/exported symbols]\na1=1|1\n",
            ),
            (1, &[("role", "am_metadata"), ("am_index", "1")], b"[SYCL/kernel names]\nk=1|1\n"),
            (0, &[("role", "native"), ("am_index", "1"), ("triple", "spir64_gen")], &native),
            (0, &[("role", "ir"), ("am_index", "0"), ("triple", "spir64"), ("ir_type", "0")], &ir),
        ],
    );
    let Syclbin { state, modules } = Syclbin::parse("test", &file).unwrap();
    assert_eq!(state, State::Object);
    assert_eq!(modules[0].properties.symbols().exports, ["a1"]);
    assert_eq!(modules[1].native[0].arch.as_deref(), Some("tgllp"));
    assert_eq!(payloads(&file), [a1, b"code".to_vec()]);
    assert_eq!(images_in("test", &file).unwrap()[1].symbols().unwrap().kernels, ["k"]);
}

#[rstest]
fn compressed_bundles_follow_each_other_although_they_hold_their_magic(
    #[values(1, 2, 3)] version: u16,
    #[values(false, true)] zstd: bool,
    #[values(1, 4096)] alignment: usize,
) {
    let images = [b"one CCOB\x02\0\x01\0 inside".to_vec(), b"another".to_vec()];
    let mut file = Vec::new();
    for image in &images {
        file.extend(craft::compressed(version, zstd, &craft::bundle(&[(SYCL_ID, image)])));
        file.resize(file.len().next_multiple_of(alignment), 0);
    }
    assert_eq!(payloads(&file), images);
    assert_eq!(payloads(&craft::elf(&[(".hip_fatbin", &file)])), images);
}

#[test]
fn a_section_without_sizes_splits_into_spirv_bitcode_and_native_images() {
    let [a1, a2] = a1_and_a2();
    let native = payloads(&corpus_file("linked/app_aot_tgllp")).remove(0);
    let images = [a2, corpus_file("bare/a2.bc"), native.clone(), native, a1];
    assert_eq!(payloads(&craft::elf(&[(SYCL_SECTION, &images.concat())])), images);
}

#[test]
fn a_size_section_separates_any_bytes() {
    let sections = [(SYCL_SECTION, &b"abcdefgh"[..]), (SYCL_SIZES, &craft::words(&[3, 0, 5]))];
    assert_eq!(payloads(&craft::elf(&sections)), [&b"abc"[..], b"defgh"]);
}

#[test]
fn objects_with_and_without_size_sections_can_share_a_partial_link() {
    let images = a1_and_a2();
    let sizes = craft::words(&[images[1].len()]);
    assert_eq!(
        payloads(&craft::elf(&[(SYCL_SECTION, &images.concat()), (SYCL_SIZES, &sizes)])),
        images
    );
}

#[test]
fn darwins_padding_is_not_part_of_a_bare_member() {
    let [a1, a2] = a1_and_a2();
    let padded = [&a2[..], b"\n\n\n\n"].concat();
    assert_eq!(payloads(&craft::archive(&[("a2.spv", &padded), ("a1.spv", &a1)])), [a2, a1]);
}

#[test]
fn a_file_too_large_to_buffer_reads_like_a_small_one() {
    let images = vec![corpus_file("bare/a2.spv"); 4000];
    let long_name = format!(".text.{}", "x".repeat(10_000));
    let object = craft::elf(&[(&long_name, b"code"), (SYCL_SECTION, &images.concat())]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, craft::archive(&[("large.o", &object)])).unwrap();
    let found = zesim_offload::images(file.path()).unwrap();
    assert!(found.iter().map(|image| &image.data).eq(&images));
}

#[test]
fn another_vendors_section_is_listed_and_disturbs_nothing() {
    let [a1, _] = a1_and_a2();
    let cuda = b"\x50\xed\x55\xba\x01\0\x10\0 and so on";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, craft::elf(&[(".nv_fatbin", cuda), (SYCL_SECTION, &a1)])).unwrap();
    let mut entries = Vec::new();
    walk(file.path(), |entry| {
        entries.push(entry);
        Ok::<_, zesim_offload::Error>(())
    })
    .unwrap();
    let [Entry::Foreign(foreign), Entry::Image(image)] = &entries[..] else {
        panic!("{entries:?}")
    };
    assert_eq!((foreign.description.as_str(), foreign.size), ("CUDA fat binary", 18));
    assert_eq!(image.data, a1);
}

#[test]
fn an_elf_image_for_some_other_device_is_native() {
    let code = craft::elf(&[(".text", b"code")]);
    let found =
        images_in("test", &craft::bundle(&[("openmp-x86_64-pc-linux-gnu", &code)])).unwrap();
    assert_eq!((found[0].kind, &found[0].data), (Kind::Native, &code));
}

#[test]
fn the_simulators_binary_is_native_and_shows_its_symbols() {
    let [spirv, _] = &a1_and_a2();
    let found =
        images_in("test", &zesim_control::native::Binary { flags: "", spirv }.to_bytes()).unwrap();
    assert_eq!(found[0].kind, Kind::Native);
    assert_eq!(found[0].symbols().unwrap().exports, ["a1"]);
}

#[rstest]
#[case("sycl-spir64-unknown-unknown", "spir64", true)]
#[case("sycl-spir64-unknown-unknown-sycldevice", "sycl-spir64-unknown-unknown", true)]
#[case("sycl-spir64", "spir64-unknown-unknown", true)]
#[case("sycl-spir64", "sycl", true)]
#[case("sycl-spir64", "openmp-spir64", false)]
#[case("sycl-spir64_gen", "spir64", false)]
#[case("openmp-spirv64-unknown-unknown-unknown-", "openmp-spirv64-unknown-unknown", true)]
#[case("sycl-spir64_gen-unknown-unknown-pvc", "spir64_gen", true)]
#[case("sycl-spir64_gen-unknown-unknown-pvc", "pvc", true)]
#[case("sycl-spir64_gen-unknown-unknown--dg2-g10", "spir64_gen-unknown-unknown-dg2-g10", true)]
#[case("sycl-spir64_gen-unknown-unknown-pvc", "spir64_gen-unknown-unknown-tgllp", false)]
#[case("", "spir64_gen-unknown-unknown-pvc", true)]
fn targets_match_on_kind_architecture_and_device(
    #[case] stored: &str,
    #[case] wanted: &str,
    #[case] expected: bool,
) {
    assert_eq!(Target::parse(stored).matches(&Target::parse(wanted)), expected);
}
