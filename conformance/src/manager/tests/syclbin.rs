//! `sycl::link` of SYCLBIN objects, ordinary and fast.

use super::Call::*;
use super::LinkKind::{Fast, Ordinary};
use super::*;
use zesim_offload::{AbstractModule, State, Syclbin, SyclbinImage};

/// Each list of images is an abstract module, with the symbols of the first.
fn syclbin(state: State, modules: &[&[&RuntimeImage]]) -> Syclbin {
    let module = |images: &&[&RuntimeImage]| {
        let stored = |format| {
            let images = images.iter().filter(move |image| image.format() == format);
            let store = |image: &&RuntimeImage| SyclbinImage {
                target: String::new(),
                arch: image.arch.clone(),
                data: image.code.to_vec(),
            };
            images.map(store).collect()
        };
        let properties = images[0].properties();
        AbstractModule { properties, ir: stored(Format::Spirv), native: stored(Format::Native) }
    };
    Syclbin { state, modules: modules.iter().map(module).collect() }
}

fn object(images: &[&RuntimeImage]) -> Syclbin {
    syclbin(State::Object, &[images])
}

fn built_for(arch: &str, symbols: &str) -> RuntimeImage {
    RuntimeImage { arch: Some(arch.to_owned()), ..native(&format!("{arch} {symbols}"), symbols) }
}

fn two_devices() -> Script {
    Script::on(vec![device("pvc", true), device("tgllp", false)])
}

/// Loads the files for all the devices, and links them.
fn link(script: Script, files: &[Syclbin], kind: LinkKind) -> (Result<Modules, Error>, Vec<Call>) {
    let devices: Vec<_> = (0..script.driver.devices().len()).collect();
    script.run(TODAY, |manager| {
        let load = |file| manager.load_syclbin("file", file, State::Object, &devices).unwrap();
        let bundles: Vec<_> = files.iter().map(load).collect();
        let linked = manager.link(&bundles.iter().collect::<Vec<_>>(), &devices, kind)?;
        Ok(linked.modules().to_vec())
    })
}

#[test]
fn objects_are_linked_into_one_module() {
    let images = [spirv("user", "k -f"), spirv("library", "+f")];
    let mut files = images.each_ref().map(|image| object(&[image]));
    for module in files.iter_mut().flat_map(|file| &mut file.modules) {
        module.properties = opt_level(module.properties.clone(), 2);
    }
    let mut script = Script::new();
    let inputs = images.iter().map(|image| input(image, "-ze-opt-level=2"));
    let module = script.complete(Create::Program(inputs.collect()));
    let calls = vec![Il, Compile, Il, Compile, Link];
    assert_eq!(link(script, &files, Ordinary), (Ok(vec![(0, module)]), calls));
}

#[rstest]
#[case(&["k", "k"], "the kernel `k` is in both")]
#[case(&["k -f", "+f", "+f"], "the export `f` is in both")]
#[case(&["k -f", "+f -g"], "no image exports `g`")]
fn symbol_errors_come_before_any_module(
    #[case] symbols: &[&str],
    #[case] message: &str,
    #[values(Ordinary, Fast)] kind: LinkKind,
) {
    // The device cannot use any of them, and they still count.
    let image = |symbols: &&str| RuntimeImage { needs_fp64: true, ..spirv("image", symbols) };
    let mut files: Vec<_> = symbols.iter().map(|symbols| object(&[&image(symbols)])).collect();
    files.push(object(&[&built_for("tgllp", "other")]));
    let error = link(Script::on(vec![device("tgllp", false)]), &files, kind).0.unwrap_err();
    assert_eq!(error.errc(), Errc::Invalid);
    assert!(error.to_string().contains(message), "{error}");
}

#[test]
fn each_device_drops_what_it_cannot_use_and_equal_groups_merge() {
    let double = RuntimeImage { needs_fp64: true, ..spirv("double", "+d -s") };
    let (user, single) = (spirv("user", "ku -d"), spirv("single", "+s"));
    let (a, b) = (spirv("a", "ka"), spirv("b", "kb"));
    let mut script = two_devices();
    let mut expect = |device, create| {
        let module = script.create(device, create);
        script.has_imports(module, false);
        (device, module)
    };
    let modules = vec![
        expect(0, descriptor(&[&user, &double, &single])),
        expect(0, descriptor(&[&a, &b])),
        expect(1, descriptor(&[&a, &b])),
        expect(1, plain(&single)),
    ];
    let files = [&user, &a, &double, &single, &b].map(|image| object(&[image]));
    assert_eq!(link(script, &files, Ordinary).0, Ok(modules));
}

#[test]
fn fast_link_joins_each_devices_native_image_to_the_rest() {
    let user = spirv("user", "k -f");
    let images = [built_for("skl", "+f"), built_for("tgllp", "+f"), built_for("pvc", "+f")];
    let library = object(&[&spirv("library", "+f"), &images[0], &images[1], &images[2]]);
    let mut script = two_devices();
    let mut modules = Modules::new();
    for (device, image) in [(0, &images[2]), (1, &images[1])] {
        let pair = [script.create(device, plain(image)), script.create(device, plain(&user))];
        script.dynamic_link(&pair, false, Ok(()));
        modules.extend(pair.map(|module| (device, module)));
    }
    let (result, calls) = link(script, &[object(&[&user]), library], Fast);
    assert_eq!(result, Ok(modules));
    assert_eq!(calls[4..], [[Bin, Build, Link, DynamicLink]; 2].concat());
}

#[test]
fn native_images_alone_need_no_static_link() {
    let images = [built_for("pvc", "k -f"), built_for("pvc", "+f")];
    let mut script = Script::new();
    let modules = images.each_ref().map(|image| script.create(0, plain(image)));
    script.dynamic_link(&modules, false, Ok(()));
    let (_, calls) = link(script, &images.each_ref().map(|image| object(&[image])), Fast);
    assert_eq!(calls, [Bin, Build, Bin, Build, DynamicLink]);
}

#[test]
fn spirv_that_a_native_image_imports_keeps_its_exports() {
    let (user, library) = (built_for("pvc", "k -f"), spirv("library", "+f"));
    let mut script = Script::new();
    let modules = [script.create(0, plain(&user)), script.create(0, plain(&exporting(&library)))];
    script.dynamic_link(&modules, false, Ok(()));
    assert!(link(script, &[object(&[&user]), object(&[&library])], Fast).0.is_ok());
}

#[test]
fn a_native_image_replaces_spirv_only_in_its_own_bundle() {
    let (aot, jit) = (built_for("pvc", "k"), spirv("jit", "k"));
    let mut script = Script::new();
    let module = script.create(0, plain(&aot));
    script.dynamic_link(&[module], false, Ok(()));
    let together = syclbin(State::Object, &[&[&jit], &[&aot]]);
    assert_eq!(link(script, &[together], Fast).0, Ok(vec![(0, module)]));

    let (apart, _) = link(Script::new(), &[object(&[&jit]), object(&[&aot])], Fast);
    assert!(matches!(apart, Err(Error::Invalid(_))));
}

#[rstest]
fn a_file_loads_only_in_its_own_state(
    #[values(State::Input, State::Object, State::Executable)] file: State,
    #[values(State::Input, State::Object, State::Executable)] asked: State,
) {
    let file = syclbin(file, &[]);
    let (loaded, _) = Script::new().run(TODAY, |m| m.load_syclbin("file", &file, asked, &[0]));
    let expected = if file.state == asked { Ok(asked) } else { Err(Errc::Invalid) };
    assert_eq!(loaded.map(|bundle| bundle.state()).map_err(|error| error.errc()), expected);
}
