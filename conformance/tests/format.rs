//! Reading and writing cases, without a driver.

use rstest::rstest;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;
use zesim_conformance::case::{Action, Input};
use zesim_conformance::{Case, Class};

/// Four lines, so that the first step is on line 5.
const HEAD: &str = "version: 1\ntitle: Café\nclass: spec\nsteps:\n";
const CREATE: &str = "- create: {name: a, inputs: [{bytes: '00'}]}\n";

fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

fn built_in() -> Vec<Case> {
    let entries = WalkDir::new(repo("cases")).into_iter();
    entries
        .filter_entry(|entry| entry.file_name() != "inputs" && entry.file_name() != "baselines")
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|suffix| suffix == "yaml"))
        .map(|path| Case::load(path).unwrap_or_else(|error| panic!("{error}")))
        .collect()
}

fn refusal(text: &str) -> String {
    Case::parse(text, "case.yaml").unwrap_err().to_string()
}

#[rstest]
#[case("- craete: {}", 5, "unknown key `craete`; did you mean `create`?")]
#[case("- create:\n    name: a\n    imputs: []", 7, "unknown key `imputs`; did you mean `inputs`?")]
#[case("- create:\n    inputs:\n    - fiel: a", 7, "unknown key `fiel`; did you mean `file`?")]
#[case("@  expcet: {}", 6, "unknown key `expcet`; did you mean `expect`?")]
#[case("@  expect:\n    kernel: [a]", 7, "unknown key `kernel`; did you mean `kernels`?")]
#[case(
    "@  expect:\n    result: SUCESS",
    7,
    "unknown result code `SUCESS`; did you mean `SUCCESS`?"
)]
#[case("@  expect:\n    result:\n    - error\n    - nope", 9, "unknown result code `nope`")]
#[case("- launch:\n    args:\n    - {u32: {cuont: 1}}", 7, "did you mean `count`?")]
#[case("- destroy: {omit: [hmodule]}", 5, "unknown value `hmodule`; did you mean `hModule`?")]
#[case("- create:\n\tname: a", 6, "indent with spaces, not tabs")]
#[case("- create:\u{a0}{name: a}", 5, "the line holds a no-break space")]
#[case("- create: {inputs: a.spv}", 5, "found string \"a.spv\", expected a list")]
#[case("- create: {inputs: []}", 5, "missing key `name`")]
#[case("@  expect: {result: error}\n  expect: {}", 5, "repeated key `expect`")]
#[case("@  free: {buffer: a}", 5, "a step has one action, but this has `create` and `free`")]
#[case("- expect: {result: error}", 5, "a step needs an action")]
#[case("@", 4, "the case expects nothing")]
#[case("@  expect: {}", 4, "the case expects nothing")]
#[case("@  expect: {log: []}", 6, "`log` needs some text")]
#[case("@  expect: {result: []}", 6, "no result is allowed")]
#[case("@  expect: {size: 4}", 6, "a `create` step cannot expect `size`")]
#[case("@  expect: {result: error, kernels: []}", 6, "`kernels` is never checked")]
#[case("- create:\n    name: a\n    inputs:\n    - no.spv", 8, "no.spv is not beside the case")]
#[case("- create: {name: a, inputs: [{flags: -g}]}", 5, "an input needs exactly one of")]
#[case("- create: {name: a, inputs: [{text: OpNope}]}", 5, "inline text: line 1")]
#[case("- create: {name: a, inputs: [{bytes: abc}]}", 5, "not hexadecimal bytes")]
#[case("- create: {name: a, inputs: [{bytes: ab, truncate: -2}]}", 5, "it has 1 bytes, too few")]
#[case("- create: {name: a, inputs: [], descriptor: false}", 5, "exactly one input")]
#[case("- create: {name: a, inputs: [], omit: [pSize]}", 5, "can omit only pInputModule,")]
#[case("- launch: {kernel: k, items: 6, group: 4}", 5, "`items` must be a multiple of `group`")]
#[case("- launch: {kernel: k, args: [{u8: [256]}]}", 5, "256 does not fit in u8")]
#[case("- launch: {kernel: k, args: [{i32: [1.5]}]}", 5, "1.5 does not fit in i32")]
#[case("- launch: {kernel: k, args: [{u8: 1, i8: 1}]}", 5, "values of two types")]
#[case("- launch: {kernel: k, args: [{u8: 1, expect: 1}]}", 5, "only a buffer has `expect`")]
#[case("- launch: {kernel: k, args: [{u8: [1], expect: [1, 2]}]}", 5, "has 1 values, not 2")]
#[case("- allocate: {name: b, u8: {count: 99999999999}}", 5, "a series has at most")]
#[case("@  expect: {imports: true}\nenvironment: {LD_PRELOAD: x}", 7, "but not LD_PRELOAD")]
fn a_mistake_is_named_with_its_line(
    #[case] steps: &str,
    #[case] line: usize,
    #[case] problem: &str,
) {
    let message = refusal(&format!("{HEAD}{}", steps.replace('@', CREATE)));
    assert!(message.starts_with(&format!("case.yaml:{line}: ")), "{message}");
    assert!(message.contains(problem), "{message}");
}

#[test]
fn a_newer_format_is_not_blamed_for_its_keys() {
    let message = refusal("novelty: true\nversion: 2\n");
    assert_eq!(message, "case.yaml:2: the case has format version 2, and this zesim reads 1");
}

#[rstest]
#[case("[")]
#[case("- ")]
fn deep_nesting_is_refused(#[case] opener: &str) {
    assert!(refusal(&opener.repeat(100_000)).contains("nested at most 32 deep"));
}

#[test]
fn a_case_reads_the_same_however_it_was_saved() {
    type Saver<'a> = dyn Fn(&str) -> Vec<u8> + 'a;
    let source = fs::read_to_string(repo("cases/inputs/modules/kernel-a.spvasm")).unwrap();
    let case = format!(
        "# Ça marche\n{HEAD}- create: {{name: a, inputs: [mon noyau é.spvasm]}} # why\n  \
         expect: {{kernels: [ka]}}\n"
    );
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let savers: [&Saver; 5] = [
        &|text| text.into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| format!("\u{feff}{text}").into(),
        &|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
    ];
    let folder = tempfile::Builder::new().prefix("mes cas à moi").tempdir().unwrap();
    let read = savers.map(|save| {
        fs::write(folder.path().join("mon noyau é.spvasm"), save(&source)).unwrap();
        fs::write(folder.path().join("un cas.yaml"), save(&case)).unwrap();
        let case = Case::load(folder.path().join("un cas.yaml")).unwrap();
        let Action::Create(create) = &case.steps[0].action else { panic!("{case:?}") };
        (create.inputs[0].read(&case, None).unwrap(), case.line(0, "expect.kernels"), case)
    });
    assert_eq!((read[0].1, read[0].2.title.as_str()), (7, "Café"));
    assert!(read.iter().all(|it| *it == read[0]));
}

#[rstest]
#[case("{bytes: 01020304 05060708, version: 1.4}", "0102030400040100")]
#[case("{bytes: '0102030405', truncate: 2, append: ff}", "0102ff")]
#[case("{bytes: '0102030405', truncate: -1, swap_bytes: true}", "04030201")]
fn an_input_is_edited(#[case] input: &str, #[case] bytes: &str) {
    let input: Input = serde_yaml::from_str(input).unwrap();
    let read = input.read(&Case::new("", Class::Spec, Vec::new()), None).unwrap();
    assert_eq!(hex::encode(read), bytes);
}

#[test]
fn every_case_survives_being_written() {
    for case in built_in() {
        let read_back = Case::parse(&case.to_yaml(), &case.path).unwrap();
        // As text, because NaN is not equal to itself.
        assert_eq!(format!("{:?}", read_back.steps), format!("{:?}", case.steps));
    }
}

#[test]
fn a_damaged_case_never_panics() {
    let mut random = fastrand::Rng::with_seed(132);
    for case in built_in().iter().step_by(4) {
        let mut bytes = fs::read(&case.path).unwrap();
        for _ in 0..4 {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"[]{}:,-&*!|>'\"#\n\t 09z").unwrap();
            if let Err(error) = Case::parse(&String::from_utf8_lossy(&bytes), &case.path) {
                assert!(error.to_string().starts_with(case.path.to_str().unwrap()));
            }
        }
    }
}

#[test]
fn every_rule_has_a_case_of_its_class() {
    let list = fs::read_to_string(repo("cases/RULES.md")).unwrap();
    let rows = list.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | "));
    let class = |rest: &str| if rest.starts_with("spec") { Class::Spec } else { Class::Advisory };
    let rules: BTreeMap<_, _> = rows.map(|(rule, rest)| (rule, class(rest))).collect();
    assert_eq!(rules.len(), 173);

    let (cases, mut covered) = (built_in(), BTreeSet::new());
    for case in &cases {
        for rule in &case.rules {
            let path = case.path.display();
            let class =
                rules.get(rule.as_str()).unwrap_or_else(|| panic!("{path}: no rule {rule}"));
            assert!(
                case.class == Class::Advisory || *class == Class::Spec,
                "{path} overstates {rule}"
            );
            if case.class == *class && !case.requires.simulator {
                covered.insert(rule.as_str());
            }
        }
    }
    assert_eq!(covered, rules.into_keys().collect());
}

#[test]
fn the_schema_is_current() {
    let path = repo("docs/case.schema.json");
    if std::env::var_os("ZESIM_UPDATE").is_some() {
        fs::write(&path, Case::schema()).unwrap();
    }
    let current = fs::read_to_string(path).is_ok_and(|text| text == Case::schema());
    assert!(current, "run `ZESIM_UPDATE=1 cargo test -p zesim-conformance schema`");
}
