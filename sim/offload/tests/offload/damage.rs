//! Bad input gets an error that names the file, the member and the offset.

use crate::craft::{self, SYCL_ID, SYCL_SECTION, SYCL_SIZES};
use crate::{assert_mentions, corpus_file};
use rstest::rstest;
use zesim_offload::{images, images_in};

fn error(file: &[u8]) -> String {
    images_in("bad", file).expect_err("the file is refused").to_string()
}

fn patched(name: &str, offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut file = corpus_file(name);
    file[offset..][..bytes.len()].copy_from_slice(bytes);
    file
}

const HUGE: [u8; 8] = (1_u64 << 62).to_le_bytes();

#[rstest]
#[case::empty(Vec::new(), &["bad: offset 0x0: the file is empty"])]
#[case::text(b"int main() {}".to_vec(), &["bad: offset 0x0: this is not SPIR-V"])]
#[case::entry_count(patched("bundler/llvm15.bundle", 24, &HUGE), &["offset 0x20", "bundle entries"])]
#[case::entry_size(patched("bundler/llvm15.bundle", 40, &HUGE), &["a bundled image takes"])]
#[case::id_size(patched("bundler/llvm15.bundle", 48, &HUGE), &["offset 0x38", "a bundle ID"])]
#[case::ccob_version(patched("bundler/intel_v3.ccob", 4, &[9]), &["offset 0x4", "version 9"])]
#[case::ccob_method(patched("bundler/intel_v3.ccob", 6, &[7]), &["offset 0x6", "method 7"])]
#[case::ccob_total(patched("bundler/intel_v3.ccob", 8, &HUGE), &["compressed bundle takes"])]
#[case::ccob_no_total(patched("bundler/intel_v3.ccob", 8, &[0; 8]), &["cannot decompress"])]
#[case::ccob_too_large(patched("bundler/intel_v3.ccob", 16, &HUGE), &["limit of 536870912"])]
#[case::ccob_too_small(patched("bundler/intel_v3.ccob", 16, &[9, 0]), &["the stated 9 bytes"])]
#[case::ccob_hash(patched("bundler/intel_v3.ccob", 24, b"wrong"), &["does not match its hash"])]
#[case::offload_version(patched("offload/llvm22_two.offload", 4, &[3]), &["version 3"])]
#[case::offload_size(patched("offload/llvm22_two.offload", 8, &[0; 8]), &["header takes 32"])]
#[case::offload_strings(patched("offload/llvm22_two.offload", 48, &HUGE), &["the string table"])]
#[case::section_table(patched("icpx/bc_a1.o", 40, &HUGE), &["the section table"])]
#[case::instruction(corpus_file("bare/a1.spv")[..26].to_vec(), &["offset 0x14", "instruction"])]
#[case::bitcode(corpus_file("bare/a2.bc")[..1000].to_vec(), &["a bitcode block"])]
#[case::index(corpus_file("archive/gnu_bc.a")[..80].to_vec(), &["offset 0x44", "index"])]
fn a_lie_or_a_cut_is_named(#[case] file: Vec<u8>, #[case] expected: &[&str]) {
    assert_mentions(&error(&file), expected);
}

#[test]
fn an_error_in_a_member_names_it_and_counts_from_the_start_of_the_file() {
    let member = patched("bundler/llvm15.bundle", 24, &HUGE);
    // The magic, the member's header and its name come first, then 32 bytes of bundle.
    let expected = format!("bad(inner.o): offset {:#x}:", 8 + 60 + 7 + 32);
    assert_mentions(&error(&craft::archive(&[("inner.o", &member)])), &[&expected]);
}

#[test]
fn an_archive_cut_inside_a_member_names_it() {
    let whole = corpus_file("archive/gnu_bc.a");
    assert_mentions(&error(&whole[..whole.len() - 100]), &["bad(inlib.o): offset 0x", "cut short"]);
}

#[test]
fn an_archive_cut_between_members_is_noticed_by_its_index() {
    let (whole, last) = (corpus_file("archive/gnu_spv.a"), corpus_file("icpx/spv_inlib.o"));
    let message = error(&whole[..whole.len() - last.len() - 60]);
    assert_mentions(&message, &["offset 0x243e", "the index lists a member past the end"]);
}

#[rstest]
#[case(&[100])]
#[case(&[329])]
#[case(&[usize::MAX, 329])]
fn a_size_section_must_add_up(#[case] sizes: &[usize]) {
    let (image, sizes) = (corpus_file("bare/a1.spv"), craft::words(sizes));
    let message = error(&craft::elf(&[(SYCL_SECTION, &image), (SYCL_SIZES, &sizes)]));
    assert_mentions(&message, &[SYCL_SECTION, "size section adds up to", "it has 328"]);
}

#[rstest]
#[case::missing("gone.o", "No such file")]
#[case::folder(".", "not a regular file")]
#[case::itself("thin.a", "limit of 16")]
fn a_thin_member_must_be_a_file_that_ends(#[case] member: &str, #[case] cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("thin.a");
    let header = craft::member_header(&format!("{member}/"), 100);
    std::fs::write(&path, format!("!<thin>\n{header}")).unwrap();
    let message = images(&path).unwrap_err().to_string();
    assert_mentions(&message, &[&format!("thin.a({member}"), "offset 0x", cause]);
}

#[test]
fn sixteen_levels_of_nesting_are_read_and_no_more() {
    let wrap = |inner: Vec<u8>, _| craft::archive(&[("inner", &inner)]);
    let deepest = (0..16).fold(corpus_file("bare/a1.spv"), wrap);
    assert_eq!(images_in("deep", &deepest).unwrap().len(), 1);
    assert_mentions(&error(&wrap(deepest, 0)), &["bad(inner(inner", "deeper than the limit of 16"]);
}

#[test]
fn entries_that_share_their_data_cannot_multiply_without_end() {
    let mut file = b"leaf".to_vec();
    for _ in 0..8 {
        let (count, row) = (100, 24 + SYCL_ID.len());
        let entry = [craft::words(&[32 + count * row, file.len(), SYCL_ID.len()]), SYCL_ID.into()];
        let table = entry.concat().repeat(count);
        file = [b"__CLANG_OFFLOAD_BUNDLE__".to_vec(), craft::words(&[count]), table, file].concat();
    }
    assert_mentions(&error(&file), &["expands past the limit"]);
}

#[test]
fn control_characters_in_a_name_are_escaped() {
    let message = error(&craft::archive(&[("\x1b[2J", b"CCOB")]));
    assert_mentions(&message, &["bad(\\u{1b}[2J)"]);
}
