//! Which members reach the device link. Bitcode needs a translator, so it is tested with the tools.

use crate::craft::{self, SYCL_ID};
use crate::{assert_mentions, corpus_file, corpus_path};
use rstest::rstest;
use zesim_offload::{Input, Request, Selection, bundle, select};

fn request(files: &[&str]) -> Request {
    let inputs = files.iter().map(|name| Input::File(corpus_path(name))).collect();
    Request { inputs, ..Request::default() }
}

fn selected(request: &Request) -> Selection {
    select(request).unwrap_or_else(|error| panic!("{error}"))
}

#[rstest]
#[case(&["icpx/spv_main.o", "archive/gnu_spv.a"], &["a1.o", "a2.o"])]
#[case(&["icpx/spv_main.o", "archive/reversed_spv.a"], &["a2.o", "a1.o"])]
#[case(&["icpx/spv_devref.o", "archive/gnu_spv.a"], &["a1.o", "a2.o"])]
#[case(&["icpx/spv_devref.o", "archive/reversed_spv.a"], &["a2.o", "a1.o"])]
#[case(&["archive/reversed_spv.a", "icpx/spv_devref.o"], &["a2.o", "a1.o"])]
#[case(&["icpx/spv_main.o", "icpx/spv_a1.o", "archive/gnu_spv.a"], &["a2.o"])]
#[case(&["icpx/spv_main.o", "archive/gnu_spv.a", "archive/reversed_spv.a"], &["a1.o", "a2.o"])]
#[case(&["bundler/llvm22_main.o", "archive/bsd.a"], &["a1.o", "a2.o"])]
#[case(&["bare/main.spv", "archive/duplicate_names.a"], &["same.o", "same.o"])]
#[case(&["bare/a1.spv", "archive/thin.a"], &["../bundler/llvm15_a2.o"])]
#[case(&["icpx/spv_a2.o", "archive/empty.a", "archive/host_only.a"], &[])]
fn members_are_taken_to_a_fixed_point(#[case] files: &[&str], #[case] members: &[&str]) {
    assert_eq!(selected(&request(files)).members, members);
}

#[test]
fn a_partial_link_gives_each_of_its_images() {
    let names: Vec<_> = selected(&request(&["partial/sized.o"]))
        .images
        .into_iter()
        .map(|image| image.name)
        .collect();
    let file = corpus_path("partial/sized.o");
    assert_eq!(names, [0, 1, 2].map(|index| format!("{}[{index}]", file.display())));
}

#[test]
fn a_kernel_that_is_left_out_gets_a_warning_with_the_remedy() {
    let mut request = request(&["icpx/spv_main.o", "archive/gnu_spv.a"]);
    let [warning] = selected(&request).warnings.try_into().unwrap();
    assert_mentions(&warning, &["gnu_spv.a(inlib.o)", "_ZTS5InLib", "--whole-archive"]);
    request.whole_archive = true;
    let whole = selected(&request);
    assert_eq!(whole.members, ["a1.o", "a2.o", "unused.o", "inlib.o"]);
    assert!(whole.warnings.is_empty());
}

/// A host object that refers to `inlib(int*)`.
fn caller_of_inlib(weak: bool) -> tempfile::NamedTempFile {
    use object::write::{Object, Symbol, SymbolSection};
    use object::{Architecture, BinaryFormat, Endianness, SymbolFlags, SymbolKind, SymbolScope};
    let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    object.add_symbol(Symbol {
        name: "_Z5inlibPi".into(),
        value: 0,
        size: 0,
        kind: SymbolKind::Text,
        scope: SymbolScope::Dynamic,
        weak,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    });
    saved(&object.write().unwrap())
}

fn saved(bytes: &[u8]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

#[rstest]
#[case(false, &["a1.o", "a2.o", "inlib.o"], 0)]
#[case(true, &["a1.o", "a2.o"], 1)]
fn a_host_reference_takes_a_member_unless_it_is_weak(
    #[case] weak: bool,
    #[case] members: &[&str],
    #[case] warnings: usize,
) {
    let caller = caller_of_inlib(weak);
    let mut request = request(&["icpx/spv_main.o", "archive/gnu_spv.a"]);
    request.inputs.push(Input::File(caller.path().into()));
    let selection = selected(&request);
    assert_eq!(selection.members, members);
    assert_eq!(selection.warnings.len(), warnings);
}

#[rstest]
#[case("a2", &["`a2(int)` (_Z2a2i) is defined in", "device code of", "(a1.o) needs", "devref.o is an input"])]
#[case("_Z2a1i", &["(a1.o) is taken because the device code of", "devref.o needs `a1(int)`"])]
#[case("unused.o", &["(unused.o) is left out"])]
#[case("inlib(int*)", &["(inlib.o) is taken by -u _ZTS5InLib"])]
fn why_gives_the_chain_back_to_an_input(#[case] asked: &str, #[case] expected: &[&str]) {
    let mut request = request(&["icpx/spv_devref.o", "archive/gnu_spv.a"]);
    request.undefined.push("_ZTS5InLib".into());
    let selection = selected(&request);
    assert_mentions(&selection.why(asked).unwrap(), expected);
    assert_eq!(selection.why("nothing"), None);
}

#[test]
fn libraries_are_found_by_name_or_by_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(corpus_path("archive/gnu_spv.a"), folder.path().join("libabc.a")).unwrap();
    let with = |library: &str| {
        let mut request = request(&["icpx/spv_main.o"]);
        request.inputs.push(Input::Library(library.into()));
        request.library_dirs = vec![corpus_path("archive"), folder.path().into()];
        select(&request)
    };
    assert_eq!(with("abc").unwrap().members, ["a1.o", "a2.o"]);
    assert_eq!(with(":reversed_spv.a").unwrap().members, ["a2.o", "a1.o"]);
    assert_mentions(&with("xyz").unwrap_err().to_string(), &["-lxyz", "libxyz.a", "archive"]);
}

#[test]
fn several_targets_need_a_choice_and_each_listed_one_will_do() {
    let ids = [SYCL_ID, "sycl-spir64_gen-unknown-unknown", "sycl-spir64_gen-unknown-unknown-pvc"];
    let images = ["bare/a1.spv", "bare/a2.spv", "bare/main.spv"].map(corpus_file);
    let entries: Vec<_> = ids.into_iter().zip(images.iter().map(Vec::as_slice)).collect();
    let file = saved(&craft::bundle(&entries));
    let with = |target: Option<&str>| {
        let (inputs, target) = (vec![Input::File(file.path().into())], target.map(Into::into));
        select(&Request { inputs, target, ..Request::default() })
    };
    assert_mentions(&with(None).unwrap_err().to_string(), &["--target", &ids.join(", ")]);
    assert_mentions(&with(Some("cuda")).unwrap_err().to_string(), &["`cuda`", &ids.join(", ")]);
    for (id, image) in entries {
        let [only] = with(Some(id)).unwrap().images.try_into().unwrap();
        assert_eq!(only.image.data, image);
    }
}

#[test]
fn another_vendors_target_needs_no_choice() {
    let cubin: (_, &[u8]) = ("cuda-nvptx64-nvidia-cuda--sm_80", b"cubin");
    let fat = saved(&bundle("a2.o", &corpus_file("icpx/spv_a2.o"), &[cubin]).unwrap());
    let inputs = vec![Input::File(fat.path().into())];
    let [only] = selected(&Request { inputs, ..Request::default() }).images.try_into().unwrap();
    assert_eq!(only.image.target.triple, "spir64-unknown-unknown");
}

#[test]
fn an_input_with_kernels_for_other_targets_only_gets_a_warning() {
    let mut request = request(&["icpx/spv_inlib.o", "partial/llvm15.o"]);
    request.target = Some("openmp".into());
    let [warning] = selected(&request).warnings.try_into().unwrap();
    assert_mentions(&warning, &["spv_inlib.o", "_ZTS5InLib", "only has code for sycl-spir64"]);
}

#[test]
fn bitcode_that_stays_out_needs_no_translator() {
    let mut request = request(&["partial/spv.o", "archive/gnu_bc.a"]);
    request.llvm_spirv = Some("no-such-translator".into());
    assert_mentions(&selected(&request).warnings[0], &["inlib.o", "_ZTS5InLib"]);
    request.whole_archive = true;
    assert_mentions(&select(&request).unwrap_err().to_string(), &["a1.o", "no-such-translator"]);
}
