//! What the writers make reads back, and what they cannot make is refused.

use crate::craft::{self, SYCL_ID};
use crate::{assert_mentions, corpus_file, payloads};
use object::{Object, ObjectSection, ObjectSymbol};
use rstest::rstest;
use zesim_offload::{WrapKind, bundle, images_in, wrap};

#[test]
fn bundling_adds_sized_sections_and_keeps_the_others() {
    let host = corpus_file("icpx/bc_a1.o");
    let fat = bundle("a1.o", &host, &[("openmp-spir64", b"odd")]).unwrap();
    let (before, after) =
        (object::File::parse(&*host).unwrap(), object::File::parse(&*fat).unwrap());
    for (old, new) in before.sections().zip(after.sections()) {
        assert_eq!(old.name(), new.name());
        assert!(new.data().unwrap().starts_with(old.data().unwrap()));
    }
    let sizes = after.section_by_name("__CLANG_OFFLOAD_BUNDLE_SIZE__openmp-spir64").unwrap();
    assert_eq!(sizes.data().unwrap(), 3_u64.to_le_bytes());
    assert_eq!(payloads(&fat), [payloads(&host).remove(0), b"odd".to_vec()]);
}

#[test]
fn bundling_can_pass_the_count_of_sections_that_the_elf_header_holds() {
    let host = craft::elf(&vec![(".text.f", &b"code"[..]); 0xff00 - 6]);
    assert_eq!(payloads(&bundle("many.o", &host, &[(SYCL_ID, b"image")]).unwrap()), [b"image"]);
}

#[rstest]
#[case("icpx/host_only.o", &["spir64"], "not a device's bundle ID")]
#[case("icpx/host_only.o", &["host-x86_64-unknown-linux-gnu"], "not a device's bundle ID")]
#[case("icpx/host_only.o", &["sycl-spir 64"], "is not a target")]
#[case("icpx/host_only.o", &["sycl-spir64", SYCL_ID], "given twice")]
#[case("icpx/bc_a1.o", &["sycl-spir64"], "already holds an image")]
#[case("linked/libjit.so", &[SYCL_ID], "not a 64-bit ELF object")]
#[case("coff/bc_a1.obj", &[SYCL_ID], "not a 64-bit ELF object")]
fn bundling_refuses(#[case] host: &str, #[case] ids: &[&str], #[case] cause: &str) {
    let images: Vec<_> = ids.iter().map(|&id| (id, &b"image"[..])).collect();
    assert_mentions(&bundle(host, &corpus_file(host), &images).unwrap_err().to_string(), &[cause]);
}

#[rstest]
fn wrapped_images_read_back_once_each(
    #[values(WrapKind::Sections, WrapKind::OpenMp, WrapKind::Sycl)] kind: WrapKind,
) {
    let spirv = corpus_file("bare/main.spv");
    let images = [("spir64", spirv.as_slice()), ("spir64_gen", b"opaque code")];
    let found = images_in("test", &wrap(kind, &images).unwrap()).unwrap();
    assert!(found.iter().map(|image| (&*image.target.triple, &*image.data)).eq(images));
    let registered: &[&str] = if kind == WrapKind::Sycl { &["chain"] } else { &[] };
    assert_eq!(found[0].entries, registered);
}

#[rstest]
fn a_wrapped_target_may_be_a_whole_bundle_id(
    #[values(WrapKind::Sections, WrapKind::OpenMp, WrapKind::Sycl)] kind: WrapKind,
) {
    let found = images_in("test", &wrap(kind, &[(SYCL_ID, b"code")]).unwrap()).unwrap();
    assert_eq!(found[0].target.to_string(), "sycl-spir64");
}

#[test]
fn kind_sections_marks_both_ends_and_refuses_a_repeated_target() {
    let bytes = wrap(WrapKind::Sections, &[("a-b", b"seven b")]).unwrap();
    let object = object::File::parse(&*bytes).unwrap();
    let section = object.section_by_name(".omp_offloading.a-b").unwrap();
    for (name, offset) in [(".omp_offloading.img_start.a-b", 0), (".omp_offloading.img_end.a-b", 7)]
    {
        let symbol = object.symbol_by_name(name).unwrap();
        assert_eq!((symbol.section_index(), symbol.address()), (Some(section.index()), offset));
        assert!(symbol.is_global());
    }
    let repeated = wrap(WrapKind::Sections, &[("a", b"1"), ("b", b"2"), ("a", b"3")]);
    assert_mentions(&repeated.unwrap_err().to_string(), &["`a` is repeated"]);
}
