//! `zesim reduce` on the simulator's quirks.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use zesim_conformance::Case;
use zesim_conformance::case::Action;
use zesim_spirv::{Module, Op};

fn cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases")
}

fn zesim(folder: &Path, line: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_zesim"))
        .args(line.split(' '))
        .current_dir(folder)
        .output()
        .unwrap()
}

/// Reduces a case with these steps, moves the result, and checks that only the quirk breaks it.
fn reduce(steps: &str, quirk: &str) -> (Case, Vec<Module>) {
    let folder = tempfile::tempdir().unwrap();
    let search = ["modules", "containers"].map(|it| cases().join("inputs").join(it));
    let case =
        format!("version: 1\ntitle: A */ story\nclass: spec\nsearch: {search:?}\nsteps:\n{steps}");
    fs::write(folder.path().join("case.yaml"), case).unwrap();
    let reduced = zesim(folder.path(), &format!("reduce case.yaml --quirk {quirk} -o out"));
    assert!(reduced.status.success(), "{}", String::from_utf8_lossy(&reduced.stderr));

    let moved = folder.path().join("moved");
    fs::rename(folder.path().join("out"), &moved).unwrap();
    assert_eq!(zesim(&moved, &format!("test . --quirk {quirk}")).status.code(), Some(1));
    assert_eq!(zesim(&moved, "test . --strict").status.code(), Some(0));
    assert!(fs::read_to_string(moved.join("reproducer.c")).unwrap().contains("A * / story"));

    let case = Case::load(moved.join("reduced.yaml")).unwrap();
    assert!(case.search.is_empty());
    let inputs = case.steps.iter().flat_map(|step| match &step.action {
        Action::Create(create) => create.inputs.as_slice(),
        _ => &[],
    });
    let modules = inputs.map(|it| Module::parse(&it.read(&case, None).unwrap()).unwrap()).collect();
    (case, modules)
}

#[test]
fn fifty_modules_come_down_to_the_two_that_matter() {
    let bystander = |n| {
        format!(
            "- {{create: {{name: m{n}, inputs: [kernels-three.spvasm]}}, expect: {{imports: false}}}}\n"
        )
    };
    let steps = format!(
        "- create: {{name: lib, inputs: [kernel-a.spvasm, {{file: export-fn.spvasm, flags: -g -x}}]}}\n\
         {}- create: {{name: app, inputs: [import-fn-one-of-two.spvasm]}}\n\
         - dynamic_link: {{modules: [m3, app, m40, lib]}}\n\
         - kernel: {{module: m7, name: never}}\n",
        (0..48).map(bystander).collect::<String>()
    );
    let (case, modules) = reduce(&steps, "exports-need-flag");
    let keys: Vec<_> = case.steps.iter().map(|step| step.action.key()).collect();
    assert_eq!(keys, ["create", "create", "dynamic_link"]);
    assert!(!case.to_yaml().contains("flags"));

    // The exporter must stay, or the link would fail on a good driver too.
    let [exporter, importer] = modules.as_slice() else { panic!("{modules:?}") };
    assert_eq!((exporter.exports().count(), exporter.kernels().count()), (1, 0));
    assert_eq!((importer.imports().count(), importer.kernels().count()), (1, 1));
    assert!(importer.instructions().all(|it| it.op() != Op::Store));
}

#[test]
fn a_program_from_a_static_library_becomes_plain_calls() {
    let steps = "- program: {name: app, inputs: [icpx/spv_main.o, archive/gnu_spv.a]}\n  \
                   expect: {unresolved: []}\n";
    let (case, modules) = reduce(steps, "mixed-versions-refused");
    assert_eq!(case.steps.iter().map(|step| step.action.key()).collect::<Vec<_>>(), ["create"]);
    assert!(modules.iter().all(|module| module.functions().len() == 0));
}

#[test]
fn a_second_bug_of_the_driver_does_not_take_the_place_of_the_first() {
    let steps = "- create: {name: lib, inputs: [{file: export-fn-with-kernel.spvasm, flags: -library-compilation}]}\n\
                 - program: {name: app, inputs: [kernel-a.spvasm]}\n\
                 - {global_pointer: {module: lib, name: nothing}, expect: {result: INVALID_GLOBAL_NAME}}\n";
    let (case, _) = reduce(steps, "wrong-global-error --quirk pseudo-kernel-listed");
    let keys: Vec<_> = case.steps.iter().map(|step| step.action.key()).collect();
    assert_eq!(keys, ["create", "global_pointer"]);
}

#[test]
fn a_case_that_passes_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("a.spvasm"),
        fs::read(cases().join("inputs/modules/kernel-a.spvasm")).unwrap(),
    )
    .unwrap();
    let case = "{version: 1, title: t, class: spec, steps: [{create: {name: a, inputs: [a.spvasm]}, \
                expect: {kernels: [ka]}}]}";
    fs::write(folder.path().join("case.yaml"), case).unwrap();
    let refused = zesim(folder.path(), "reduce . -o out");
    assert_eq!(refused.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("passes on sim, so there is nothing")
    );
    assert!(!folder.path().join("out").exists());
}
