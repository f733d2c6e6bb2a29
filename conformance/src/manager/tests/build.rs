//! The ways in which DPC++ 2025.3 was seen to build and link, one test for each.

use super::Call::*;
use super::*;

const O2: &str = " -ze-opt-level=2";

/// As the compiler embeds it at `-O2`.
fn compiled(name: &str, symbols: &str) -> RuntimeImage {
    spirv(name, symbols).embedded(&opt_level(PropertySets::default(), 2))
}

fn libraries() -> DeviceLibraries {
    let images = [
        ("libsycl-native-bfloat16", "+__devicelib_ConvertFToBF16INTEL"),
        ("libsycl-fallback-bfloat16", "+__devicelib_ConvertFToBF16INTEL"),
        ("libsycl-fallback-cstring", "+__devicelib_memcpy"),
        ("libsycl-fallback-cmath-fp64", "+__devicelib_erf"),
        ("libsycl-fallback-cmath", "+__devicelib_erff"),
        ("libsycl-fallback-cassert", "+__devicelib_assert_fail"),
    ];
    let images = images.map(|(name, symbols)| spirv(name, symbols)).into();
    DeviceLibraries { images, extensions: Vec::new() }
}

fn library(file: &str) -> RuntimeImage {
    spirv(&format!("libsycl-{file}"), "")
}

fn false_error<T>(result: Result<T, Error>) -> Option<(FalseError, Errc)> {
    match result.err()? {
        Error::False { kind, cause } => Some((kind, cause.errc())),
        _ => None,
    }
}

#[rstest]
#[case(2, "", O2)]
#[case(0, "", " -ze-opt-disable")]
#[case::backend_options_come_first(2, "-g", "-g -ze-opt-level=2")]
fn plain_submit(#[case] level: u32, #[case] backend: &str, #[case] flags: &str) {
    let app = RuntimeImage { flags: backend.to_owned(), ..spirv("app", "k") };
    let app = app.embedded(&opt_level(PropertySets::default(), level));
    let mut script = Script::new();
    let module = script.complete(Create::Plain(Format::Spirv, input(&app, flags)));
    assert_eq!(
        script.submit(TODAY, &submission(&[&app])),
        (Ok(vec![(0, module)]), vec![Il, Build])
    );
}

#[test]
fn sycl_build() {
    let app = compiled("app", "k");
    let mut script = Script::new();
    script.complete(plain(&app));
    let build = |manager: &Manager| manager.build(&manager.bundle(&[app], None, &[0]).unwrap());
    assert_eq!(script.run(TODAY, |manager| build(manager).unwrap()).1, [Il, Build]);
}

#[rstest]
#[case::one_image(1, &[Il, Compile, Link])]
#[case::two_ordinary_images(2, &[Il, Compile, Il, Compile, Link, Link])]
fn compile_and_link(#[case] count: usize, #[case] expected: &[Call]) {
    let images = &[compiled("a", "ka"), compiled("b", "kb")][..count];
    let mut script = Script::new();
    let modules: Vec<_> = images.iter().map(|image| (0, script.complete(plain(image)))).collect();
    let (linked, calls) = script.run(TODAY, |manager| {
        let object = manager.compile(&manager.bundle(images, None, &[0])?)?;
        manager.link(&[&object, &object], &[0], LinkKind::Ordinary)
    });
    assert_eq!((linked.unwrap().modules(), &calls[..]), (&modules[..], expected));
}

#[rstest]
#[case::the_driver_cannot_tell(true)]
#[case::through_the_descriptor(false)]
fn forced_link(#[case] bypass_one_input: bool) {
    let app = compiled("app", "k");
    let mut script = Script::new();
    let module = script.complete(if bypass_one_input { plain(&app) } else { descriptor(&[&app]) });
    let outcome = script.submit(Options { bypass_one_input, ..FORCED }, &submission(&[&app]));
    assert_eq!(outcome, (Ok(vec![(0, module)]), vec![Il, Compile, Link]));
}

#[rstest]
#[case::linked_by_the_compiler("k", libraries())]
#[case::no_fallback("k -__devicelib_assert_fail -__devicelib_erff", DeviceLibraries::default())]
#[case::no_device_libraries("k -__assert_fail -erff", libraries())]
fn nothing_is_linked_online(#[case] symbols: &str, #[case] libraries: DeviceLibraries) {
    let app = compiled("app", symbols);
    let mut script = Script::new();
    script.complete(plain(&app));
    assert_eq!(
        script.submit(TODAY, &Submission { libraries, ..submission(&[&app]) }).1,
        [Il, Build]
    );
}

#[test]
fn online_device_libraries_come_first_and_are_compiled_once() {
    let app = compiled("app", "k -__devicelib_erff -__devicelib_assert_fail");
    let (assert, math) = (library("fallback-cassert"), library("fallback-cmath"));
    let create = Create::Program(vec![input(&assert, ""), input(&math, ""), input(&app, O2)]);
    let mut script = Script::new();
    script.complete(create.clone());
    script.complete(create);
    let online = Submission { libraries: libraries(), ..submission(&[&app]) };
    let (first, second) = script.run(TODAY, |manager| {
        manager.submit(&online).unwrap();
        let first = manager.take_trace().calls;
        manager.submit(&online).unwrap();
        first
    });
    assert_eq!(first, [Il, Il, Compile, Il, Compile, Compile, Link]);
    assert_eq!(second, [Il, Compile, Link]);
}

#[rstest]
#[case::fallback("erf", true, "", "", Some("fallback-cmath-fp64"))]
#[case::no_fp64("erf", false, "", "", None)]
#[case::listed_by_the_adapter("assert_fail", true, "cl_intel_devicelib_assert", "", None)]
#[case::listed_by_the_driver(
    "memcpy",
    true,
    "",
    "cl_intel_devicelib_cstring",
    Some("fallback-cstring")
)]
#[case::bfloat16("ConvertFToBF16INTEL", true, "", "", Some("fallback-bfloat16"))]
#[case(
    "ConvertFToBF16INTEL",
    true,
    "",
    "ZE_extension_bfloat16_conversions",
    Some("native-bfloat16")
)]
fn the_device_decides_on_a_library(
    #[case] function: &str,
    #[case] fp64: bool,
    #[case] adapter_extension: &str,
    #[case] driver_extension: &str,
    #[case] file: Option<&str>,
) {
    let app = compiled("app", &format!("k -__devicelib_{function}"));
    let mut device = device("pvc", fp64);
    device.extensions.push(driver_extension.to_owned());
    let mut script = Script::on(vec![device]);
    let create = file.map_or_else(|| plain(&app), |file| descriptor(&[&library(file), &app]));
    let module = script.complete(create);
    let libraries = DeviceLibraries { extensions: vec![adapter_extension.into()], ..libraries() };
    let (modules, _) = script.submit(TODAY, &Submission { libraries, ..submission(&[&app]) });
    assert_eq!(modules, Ok(vec![(0, module)]));
}

#[test]
fn shared_library() {
    let (app, a1, a2) =
        (compiled("app", "k -a1"), compiled("a1", "+a1 -a2"), compiled("a2", "+a2 -a1"));
    let mut script = Script::new();
    script.complete(descriptor(&[&app, &a1, &a2]));
    let shared = Some(vec![compiled("unused", "+other"), a2, a1]);
    let (_, calls) = script.submit(TODAY, &Submission { shared, ..submission(&[&app]) });
    assert_eq!(calls, [Il, Il, Il, Compile, Compile, Compile, Link]);
}

#[test]
fn shared_library_without_the_export() {
    let shared = Some(vec![compiled("a1", "+a1 -a2")]);
    let app = Submission { shared, ..submission(&[&compiled("app", "k -a1")]) };
    assert_eq!(Script::new().submit(TODAY, &app), (Err(Error::MissingExport("a2".into())), vec![]));
}

#[test]
fn aot_image() {
    let app = native("app", "k");
    let mut script = Script::new();
    script.complete(Create::Plain(Format::Native, input(&app, "")));
    assert_eq!(script.submit(TODAY, &submission(&[&app])).1, [Bin, Build]);
}

#[test]
fn a_rejected_aot_image_does_not_fall_back_to_spirv() {
    let registered = [compiled("jit", "k"), native("aot", "k")];
    let rejected = failure("zeModuleCreate", ze_result_t::INVALID_NATIVE_BINARY, "");
    let mut script = Script::new();
    script.answer_create(0, plain(&registered[1]), Err(rejected.clone()));
    let chosen = images_for(&registered, &device("pvc", true));
    assert_eq!(
        script.submit(TODAY, &submission(&chosen)),
        (Err(rejected.into()), vec![Bin, Build])
    );
}

#[test]
fn an_aot_slot_that_holds_spirv() {
    let app = RuntimeImage { arch: Some("pvc".into()), ..spirv("app", "k") };
    let mut script = Script::new();
    script.complete(Create::Plain(Format::Spirv, input(&app, "")));
    assert_eq!(script.submit(TODAY, &submission(&[&app])).1, [Il, Build]);
}

#[test]
fn forced_link_of_an_aot_image() {
    let (result, calls) = Script::new().submit(FORCED, &submission(&[&native("app", "k")]));
    assert_eq!(false_error(result), Some((FalseError::AotImage, Errc::Runtime)));
    assert_eq!(calls, [Bin, Link]);
}

#[rstest]
#[case(TODAY, &[Il, Build])]
#[case(FORCED, &[Il, Compile, Link])]
fn unresolved_symbol(#[case] options: Options, #[case] expected: &[Call]) {
    let app = compiled("app", "k -__missing");
    let unresolved = failure("zeModuleDynamicLink", ze_result_t::MODULE_LINK_FAILURE, "__missing");
    let mut script = Script::new();
    let module = script.create(0, plain(&app));
    script.has_imports(module, true);
    script.dynamic_link(&[module], true, Err(unresolved.clone()));
    let (result, calls) = script.submit(options, &submission(&[&app]));
    assert_eq!(result.as_ref().map_err(Error::errc), Err(Errc::Build));
    assert_eq!((result, &calls[..]), (Err(unresolved.into()), expected));
}

#[test]
fn linker_options_reach_a_build_and_fail_a_link() {
    let app = compiled("app", "k");
    let with_options =
        |images: &[&RuntimeImage]| Submission { link_options: "-x".into(), ..submission(images) };
    let mut script = Script::new();
    script.complete(Create::Plain(Format::Spirv, input(&app, " -ze-opt-level=2 -x")));
    assert!(script.submit(TODAY, &with_options(&[&app])).0.is_ok());

    let (forced, _) = Script::new().submit(FORCED, &with_options(&[&app]));
    assert_eq!(false_error(forced), Some((FalseError::LinkerOptions, Errc::Build)));
    // Two images are linked in any case, so there the error is a true one.
    let (needed, _) = Script::new().submit(FORCED, &with_options(&[&app, &app]));
    assert_eq!(needed, Err(Error::LinkOptions("-x".into())));
}

#[rstest]
#[case(TODAY, &[Il, Build, Bin, Build], None)]
#[case(FORCED, &[Il, Compile, Link, Bin, Compile], Some((FalseError::CachedBinary, Errc::Runtime)))]
fn persistent_cache_hit(
    #[case] options: Options,
    #[case] expected: &[Call],
    #[case] error: Option<(FalseError, Errc)>,
) {
    let (app, binary) = (spirv("app", "k"), native("app", "k"));
    let mut script = Script::new();
    let module = script.complete(plain(&app));
    script.native_binary(module, &binary);
    if error.is_none() {
        script.complete(plain(&binary));
    }
    let cached = Submission { persistent_cache: true, ..submission(&[&app]) };
    let (hit, calls) = script.run(options, |m| m.submit(&cached).and_then(|_| m.submit(&cached)));
    assert_eq!((false_error(hit), &calls[..]), (error, expected));
}

#[test]
fn the_dynamic_strategy_makes_a_module_per_input() {
    let (app, library) = (spirv("app", "k -f"), spirv("library", "+f"));
    let mut script = Script::new();
    let modules = [script.create(0, plain(&app)), script.create(0, plain(&exporting(&library)))];
    script.dynamic_link(&modules, true, Ok(()));
    let options = Options { strategy: Strategy::Dynamic, ..TODAY };
    let (result, _) = script.submit(options, &submission(&[&app, &library]));
    assert_eq!(result, Ok(modules.map(|module| (0, module)).into()));
}

#[test]
fn without_the_extension_only_one_input_links() {
    let old = || Script::on(vec![DeviceInfo::default()]);
    let (a, b) = (spirv("a", "ka"), spirv("b", "kb"));
    assert_eq!(old().submit(TODAY, &submission(&[&a, &b])).0, Err(Error::NoStaticLinking));
    let mut script = old();
    script.complete(plain(&a));
    let options = Options { bypass_one_input: false, ..FORCED };
    assert!(script.submit(options, &submission(&[&a])).0.is_ok());
}

#[test]
fn a_missing_aspect_is_found_before_the_driver_is_asked() {
    let app = RuntimeImage { needs_fp64: true, ..spirv("app", "k") };
    let (result, calls) =
        Script::on(vec![device("tgllp", false)]).submit(TODAY, &submission(&[&app]));
    assert_eq!(
        (result.map_err(|error| error.errc()), calls),
        (Err(Errc::KernelNotSupported), vec![])
    );
}
