//! The linker on the corpus of modules and of field reports.

use crate::support::{LIBRARY, PARTIAL, count, entries, inputs_folder, link_all, load, named};
use rstest::rstest;
use zesim_spirv::{LinkOptions, Module, Op, Version, why_kept};

/// The modules of the corpus that `names` lists, such as `import-fn + export-fn`.
fn modules(names: &str) -> Vec<(String, Module)> {
    let path = |name| inputs_folder().join(format!("modules/{name}.spvasm"));
    names.split(" + ").map(|name| (name.to_owned(), load(&path(name)))).collect()
}

fn report(name: &str) -> Vec<(String, Module)> {
    let path = |file| inputs_folder().join(format!("link-reports/{name}/{file}.spvasm"));
    ["a", "b"].map(|file| (file.to_owned(), load(&path(file)))).into()
}

fn executable(inputs: &[(String, Module)]) -> Module {
    link_all(inputs, LinkOptions::default()).unwrap().to_module().unwrap()
}

/// The marker constants, `0x5a5a00NN`, that tell which definitions were kept.
fn markers(module: &Module) -> Vec<u32> {
    let constants = module.globals().filter(|found| found.op() == Op::Constant);
    let marked = constants.map(|found| found.operands()[0]).filter(|value| value >> 8 == 0x5a5a00);
    let mut markers: Vec<u32> = marked.map(|value| value & 0xff).collect();
    markers.sort();
    markers
}

#[test]
fn every_field_report_gives_its_expectation_in_both_orders() {
    let folders = entries(&inputs_folder().join("link-reports"));
    for folder in folders.iter().filter(|path| path.is_dir()) {
        let expect = std::fs::read_to_string(folder.join("expect")).unwrap();
        let mut inputs = report(folder.file_name().unwrap().to_str().unwrap());
        for _ in 0..2 {
            let outcome = link_all(&inputs, LinkOptions::default());
            match expect.lines().next().unwrap().strip_prefix("error ") {
                Some(symbol) => assert!(outcome.unwrap_err().to_string().contains(symbol)),
                None => assert_eq!(outcome.unwrap().to_module().unwrap().imports().count(), 0),
            }
            inputs.reverse();
        }
    }
}

#[test]
fn a_link_once_variable_becomes_one() {
    assert_eq!(count(&executable(&report("link-once-shared-variable")), Op::Variable), 1);
}

#[rstest]
#[case("mixed-versions", 1)]
#[case("builtin-in-both-modules", 2)]
fn from_1_4_the_interface_lists_every_variable(#[case] name: &str, #[case] variables: usize) {
    let linked = executable(&report(name));
    let entry = linked.globals().find(|found| found.op() == Op::EntryPoint).unwrap();
    assert_eq!(linked.version(), Version { major: 1, minor: 4 });
    assert_eq!(linked.operand_ids(entry).count(), 1 + variables);
}

#[rstest]
#[case("import-fn + export-fn", &[0x10])]
#[case("export-fn + import-fn + export-bar", &[0x10])]
#[case("import-var + export-var", &[0x50])]
#[case("import-fn + export-fn-debug-name", &[0x16])]
#[case("import-fn + odr-fn + odr-fn-other", &[0x20])]
#[case("import-fn + odr-fn + export-fn", &[0x10])]
#[case("import-fn + export-fn + odr-fn", &[0x10])]
#[case("import-fn-ptr-u32 + export-fn-ptr-f32", &[0x31])]
#[case("internal-a + internal-b", &[0x40, 0x41])]
#[case("internal-a + import-fn + export-fn", &[0x10, 0x40])]
#[case("import-kernel + kernel-exported", &[0x06])]
#[case("import-fn-dead-caller + export-fn-needs-bar + builtin-fn-opencl", &[0x05])]
fn the_right_definitions_are_kept(#[case] names: &str, #[case] expected: &[u32]) {
    let kept = markers(&executable(&modules(names)));
    assert_eq!(kept, expected);
}

#[rstest]
#[case(
    "import-fn + export-fn + export-fn-other",
    "error: duplicate symbol `foo`\n  defined in export-fn\n  defined again in export-fn-other"
)]
#[case(
    "kernel-exported + kernel-exported",
    "error: duplicate kernel `ka`\n  defined in kernel-exported\n  defined again in kernel-exported"
)]
#[case(
    "import-fn + export-fn-two-args",
    "error: type mismatch for `foo`: the parameter counts are 1 and 2\n  \
     declared in import-fn as function i32 (i32)\n  \
     defined in export-fn-two-args as function i32 (i32, i32)"
)]
#[case(
    "import-fn + export-var-named-foo",
    "error: type mismatch for `foo`: one is a function and the other a variable\n  \
     declared in import-fn as function i32 (i32)\n  \
     defined in export-var-named-foo as variable global i32"
)]
#[case(
    "import-fn + export-fn-needs-bar",
    "error: unresolved function `bar`\n  imported by export-fn-needs-bar\n  \
     needed by kernel k_imp -> foo -> bar"
)]
#[case(
    "builtin-fn-mangled-user",
    "error: unresolved function `my_func(unsigned int)` (_Z7my_funcj)\n  \
     imported by builtin-fn-mangled-user\n  needed by kernel k_fn -> my_func(unsigned int)"
)]
#[case(
    "import-fn + export-fn-physical32",
    "error: the addressing models differ: import-fn uses Physical64, but export-fn-physical32 \
     uses Physical32"
)]
fn a_failure_names_the_symbol_and_the_inputs(#[case] names: &str, #[case] log: &str) {
    assert_eq!(link_all(&modules(names), LinkOptions::default()).unwrap_err().to_string(), log);
}

#[rstest]
#[case("import-two-fns + import-var", &["`foo`", "`bar`", "variable `gv`"])]
#[case("import-fn + import-fn-second", &["also imported by import-fn-second"])]
#[case("import-fn + internal-a", &["internal-a defines this name, but does not export it"])]
#[case("import-kernel + kernel-a", &["kernel-a has a kernel of this name"])]
#[case("import-var + export-fn + export-fn-other", &["duplicate symbol", "unresolved variable"])]
#[case("builtin-fn-spirv-unknown", &["unresolved function `__spirv_NoSuchCall"])]
#[case("kernel-a + shader-glcompute", &["shader-glcompute: entry point", "GLCompute"])]
#[case("import-fn + export-fn-float", &["function f32 (f32)"])]
fn one_log_holds_every_problem(#[case] names: &str, #[case] parts: &[&str]) {
    let log = link_all(&modules(names), LinkOptions::default()).unwrap_err().to_string();
    assert!(parts.iter().all(|part| log.contains(part)), "{log}");
}

#[test]
fn a_library_keeps_its_exports_and_needs_what_they_need() {
    let inputs = modules("export-fn-needs-bar + kernel-a");
    assert_eq!(executable(&inputs).symbols().count(), 0);
    assert!(link_all(&inputs, LIBRARY).unwrap_err().to_string().contains("export foo -> bar"));

    let partial = link_all(&inputs, PARTIAL).unwrap();
    assert!(!partial.unresolved[0].needed_by_kernel);
    let mut rest = modules("import-fn + export-bar");
    rest.push(("partial".to_owned(), partial.to_module().unwrap()));
    let whole = executable(&rest);
    assert_eq!(whole.kernels().map(|kernel| kernel.name).collect::<Vec<_>>(), ["k_imp", "ka"]);
}

#[test]
fn a_variable_with_a_host_name_is_kept() {
    let linked = executable(&modules("host-access-var"));
    assert_eq!(linked.host_names().map(|(name, _)| name).collect::<Vec<_>>(), ["host_gv"]);
}

#[test]
fn why_follows_the_calls_across_inputs() {
    let inputs = modules("import-fn + export-fn-needs-bar + export-bar + export-var");
    let why = |symbol| why_kept(&named(&inputs), LinkOptions::default(), symbol).unwrap();
    let steps: Vec<_> = why("bar").unwrap().into_iter().map(|s| [s.name, s.input]).collect();
    assert_eq!(
        steps,
        [["k_imp", "import-fn"], ["foo", "export-fn-needs-bar"], ["bar", "export-bar"]]
    );
    assert_eq!(why("gv"), None);
}
