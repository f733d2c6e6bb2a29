//! SPIR-V text and links against SPIRV-Tools and real compilers' output.

use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use zesim_spirv::{LinkInput, LinkOptions, Module, disassemble, link};

const PARTIAL: LinkOptions =
    LinkOptions { library: true, allow_unresolved: true, merge_kernels: false };

pub fn trials() -> Vec<Trial> {
    vec![
        trial("spirv::assembler_and_printer_agree_with_spirv_as", text_agrees_with_spirv_as),
        trial("spirv::links_of_the_corpus_are_valid", corpus_links_are_valid),
        trial("spirv::links_of_hard_cases_are_valid", hard_links_are_valid),
        trial("spirv::device_libraries_link_into_one", device_libraries_link_into_one),
        trial("spirv::debug_builds_from_clang_link", debug_builds_from_clang_link),
        trial("spirv::dpnp_images_link_alone", dpnp_images_link_alone),
    ]
}

fn files(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let chosen = all.filter(|entry| wanted(&entry.file_name().to_string_lossy()));
    chosen.map(walkdir::DirEntry::into_path).collect()
}

fn texts(folder: &str) -> Vec<PathBuf> {
    files(&tools::repo(folder), |name| name.ends_with(".spvasm"))
}

fn load(path: &Path) -> (String, Module) {
    let bytes = fs::read(path).unwrap();
    let module = match str::from_utf8(&bytes) {
        Ok(text) if path.extension().unwrap() == "spvasm" => Module::from_text(text).unwrap(),
        _ => Module::parse(&bytes).unwrap_or_else(|error| panic!("{}: {error}", path.display())),
    };
    (path.display().to_string(), module)
}

/// What `spirv-val` objects to, if anything.
fn objection(bytes: &[u8]) -> Found<Option<String>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let ran = tools::run(tools::dpcpp("spirv-val")?.arg(file.path()));
    Ok((ran.code != Some(0)).then_some(ran.stderr))
}

/// Links, and checks that the output is valid unless an input is not. Returns whether it is valid.
fn link_and_validate(modules: &[&(String, Module)], options: LinkOptions) -> Found<bool> {
    let inputs: Vec<_> = modules.iter().map(|(name, module)| LinkInput { name, module }).collect();
    let names: Vec<_> = inputs.iter().map(|input| input.name).collect();
    let linked = link(&inputs, options).unwrap_or_else(|log| panic!("{names:?}\n{log}"));
    linked.to_module().unwrap_or_else(|error| panic!("{names:?}: {error}"));
    let Some(complaint) = objection(linked.as_bytes())? else { return Ok(true) };
    for input in &inputs {
        if objection(input.module.as_bytes())?.is_some() {
            return Ok(false);
        }
    }
    panic!("{names:?} are valid, but their link is not:\n{complaint}");
}

fn spirv_as(text: &str, module: &Module) -> Found<Vec<u32>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), text).unwrap();
    let environment = format!("--target-env=spv{}", module.version());
    let arguments = environment.split('=').chain(["in", "-o", "out"]);
    tools::ok(tools::dpcpp("spirv-as")?.args(arguments).current_dir(&folder));
    let mut words =
        Module::parse(&fs::read(folder.path().join("out")).unwrap()).unwrap().words().to_vec();
    // The generator word.
    words[2] = module.words()[2];
    Ok(words)
}

fn text_agrees_with_spirv_as() -> Found<()> {
    for path in [texts("cases/inputs/modules"), texts("cases/inputs/link-reports")].concat() {
        let (name, module) = load(&path);
        assert_eq!(
            spirv_as(&fs::read_to_string(&path).unwrap(), &module)?,
            module.words(),
            "{name}"
        );
        assert_eq!(spirv_as(&disassemble(&module), &module)?, module.words(), "{name}, printed");
    }
    // Real code has floats, switches and masks that the corpus lacks.
    for library in ["cmath", "complex-fp64", "cstring", "bfloat16"] {
        let path = tools::installed(&format!("dpcpp/lib/libsycl-fallback-{library}.spv"))?;
        let text = tools::ok(tools::dpcpp("spirv-dis")?.arg(&path));
        let ours = Module::from_text(&text).unwrap();
        assert_eq!(spirv_as(&text, &ours)?, ours.words(), "{library}");
        assert_eq!(spirv_as(&disassemble(&ours), &ours)?, ours.words(), "{library}, printed");
    }
    Ok(())
}

/// Each module alone, each pair that shares a symbol, and the field reports in both orders.
fn corpus_links_are_valid() -> Found<()> {
    let modules: Vec<_> = texts("cases/inputs/modules").iter().map(|path| load(path)).collect();
    let reports: Vec<_> =
        texts("cases/inputs/link-reports").iter().map(|path| load(path)).collect();
    let mut links: Vec<Vec<_>> = modules.iter().map(|module| vec![module]).collect();
    for user in &modules {
        let is_needed = |name| user.1.imports().any(|import| import.name == name);
        let definers =
            modules.iter().filter(|(_, m)| m.exports().any(|found| is_needed(found.name)));
        links.extend(definers.map(|definer| vec![user, definer]));
    }
    links.extend(
        reports.chunks(2).flat_map(|pair| [vec![&pair[0], &pair[1]], vec![&pair[1], &pair[0]]]),
    );

    let mut valid = 0;
    for (set, options) in links.iter().flat_map(|set| [(set, PARTIAL), (set, Default::default())]) {
        let inputs: Vec<_> = set.iter().map(|(name, module)| LinkInput { name, module }).collect();
        if link(&inputs, options).is_ok() {
            valid += usize::from(link_and_validate(set, options)?);
        }
    }
    assert!(valid > links.len(), "only {valid} valid links from {} sets", links.len());
    Ok(())
}

/// Each folder's inputs are valid, so the output must be.
fn hard_links_are_valid() -> Found<()> {
    for pair in texts("sim/spirv/tests/inputs").chunks(2) {
        let (a, b) = (load(&pair[0]), load(&pair[1]));
        for (name, module) in [&a, &b] {
            assert_eq!(objection(module.as_bytes())?, None, "{name}");
        }
        for options in [PARTIAL, LinkOptions::default()] {
            assert!(
                link_and_validate(&[&a, &b], options)? && link_and_validate(&[&b, &a], options)?
            );
        }
    }
    Ok(())
}

fn device_libraries_link_into_one() -> Found<()> {
    let is_fallback = |name: &str| name.starts_with("libsycl-fallback-") && name.ends_with(".spv");
    let libraries = files(&tools::installed("dpcpp/lib")?, is_fallback);
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("all.spv");
    tools::ok(tools::zesim().args(["link", "--library", "-o"]).arg(&output).args(&libraries));

    let modules: Vec<_> = libraries.iter().map(|path| load(path)).collect();
    let names = |module: &Module| Vec::from_iter(module.exports().map(|s| s.name.to_owned()));
    let mut expected: Vec<_> = modules.iter().flat_map(|(_, module)| names(module)).collect();
    let mut found = names(&load(&output).1);
    expected.sort();
    expected.dedup();
    found.sort();
    assert_eq!(found, expected);

    let mut valid = Vec::new();
    for module in &modules {
        valid.extend(objection(module.1.as_bytes())?.is_none().then_some(module));
    }
    assert!(link_and_validate(&valid, PARTIAL)?);
    Ok(())
}

const CALLER: &str = "
    struct node { global node* next; int value; };
    int total(global node* list);
    int spare(int x) { return x * 3; }
    template <class T, class... Rest> struct Box { T value; };
    template <template <class, class...> class B> struct Holder { B<int, char, long> box; };
    kernel void run(global node* list, global int* out) {
        Holder<Box> held{{total(list)}};
        out[get_global_id(0)] = held.box.value;
    }";

const CALLEE: &str = "
    struct node { global node* next; int value; };
    namespace tuning { global int bias = 7; global int idle = 1; }
    using tuning::bias;
    int total(global node* list) {
        int sum = bias;
        for (; list; list = list->next) sum += list->value;
        return sum;
    }";

/// The translator reads its own debug information strictly, so it is the judge here.
fn debug_builds_from_clang_link() -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &mut std::process::Command, arguments: &str| {
        tools::ok(command.args(arguments.split(' ')).current_dir(&folder))
    };
    for (name, source) in [("a", CALLER), ("b", CALLEE)] {
        fs::write(folder.path().join(format!("{name}.clcpp")), source).unwrap();
        let compile = format!("-c -g -O0 -target spir64 -emit-llvm {name}.clcpp");
        run(&mut tools::program("clang-15")?, &compile);
        run(&mut tools::program("llvm-spirv-15")?, &format!("{name}.bc -o {name}.spv"));
    }
    for order in ["a.spv b.spv", "b.spv a.spv"] {
        run(&mut tools::zesim(), &format!("link {order} -o out.spv"));
        run(&mut tools::dpcpp("compiler/llvm-spirv")?, "-r out.spv -o out.bc");
        let code = run(&mut tools::program("llvm-dis-22")?, "out.bc -o -");
        let defines = |name| code.lines().any(|l| l.starts_with("define") && l.contains(name));
        assert!(defines("@run(") && defines("@_Z5total") && !defines("@_Z5spare"), "{code}");
        assert!(code.contains("DISubprogram(name: \"total\""), "{code}");
    }
    Ok(())
}

/// Takes one image in 100. `ZESIM_DPNP_STEP=1` takes them all.
fn dpnp_images_link_alone() -> Found<()> {
    let step = std::env::var("ZESIM_DPNP_STEP").map_or(100, |step| step.parse().unwrap());
    let is_extension = |name: &str| name.contains("_impl") && name.ends_with(".so");
    let (mut linked, mut valid) = (0, 0);
    for library in files(&tools::installed("dpnp/lib")?, is_extension) {
        let images = zesim_offload::images(&library).unwrap();
        let check = |(index, image): (usize, &zesim_offload::DeviceImage)| {
            let name = format!("{}[{index}]", library.display());
            let module =
                Module::parse(&image.data).unwrap_or_else(|error| panic!("{name}: {error}"));
            link_and_validate(&[&(name, module)], LinkOptions::default())
        };
        let outcomes: Found<Vec<_>> =
            images.par_iter().enumerate().step_by(step).map(check).collect();
        for is_valid in outcomes? {
            linked += 1;
            valid += usize::from(is_valid);
        }
    }
    println!("{linked} images linked; {valid} outputs are valid, and the other inputs are not");
    assert!(linked >= 17_655 / step && valid > 0);
    Ok(())
}
