//! `zesim link`, as a user runs it.

use rstest::rstest;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;
use zesim_offload::{ArchiveWriter, WrapKind};
use zesim_spirv::Module;

/// A folder with a few modules, objects and a library, and where `link` runs.
struct Project(TempDir);

struct Ran {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::with_prefix("zesim é ").unwrap());
        fs::create_dir(project.0.path().join("lib")).unwrap();
        for (name, source) in [
            ("user.spvasm", "modules/import-fn.spvasm"),
            ("my foo.spvasm", "modules/export-fn.spvasm"),
            ("main.o", "containers/icpx/spv_main.o"),
            ("lib/libabc.a", "containers/archive/gnu_spv.a"),
        ] {
            let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases/inputs");
            project.write(name, fs::read(inputs.join(source)).unwrap());
        }
        project
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    fn run(&self, line: &str) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_zesim"));
        command.arg("link").args(shlex::split(line).unwrap()).current_dir(&self.0);
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { code: output.status.code(), stdout, stderr }
    }

    fn link(&self, line: &str) -> (Module, Ran) {
        let ran = self.run(&format!("{line} -o out.spv"));
        assert_eq!(ran.code, Some(0), "{}", ran.stderr);
        (Module::parse(&self.read("out.spv").unwrap()).unwrap(), ran)
    }
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[rstest]
#[case::plain("user.spvasm 'my foo.spvasm'\n--library".into())]
#[case::windows("\u{feff}user.spvasm\r\n\"my foo.spvasm\"\r\n--library\r\n".into())]
#[case::utf16(utf16("--library user.spvasm my\\ foo.spvasm"))]
#[case::nested("# the user first\nuser.spvasm @rest".into())]
fn a_response_file_stands_for_its_arguments(#[case] response: Vec<u8>) {
    let project = Project::new();
    project.write("arguments", response);
    project.write("rest", "'my foo.spvasm' --library");
    let (direct, _) = project.link("user.spvasm 'my foo.spvasm' --library");
    assert_eq!(direct.exports().map(|it| it.name).collect::<Vec<_>>(), ["foo"]);
    assert_eq!(project.link("@arguments").0, direct);
}

#[rstest]
#[case("main.o lib/libabc.a", 2)]
#[case("-L lib -labc main.o", 2)]
#[case("main.o -Llib -l:libabc.a", 2)]
#[case("main.o -Llib -labc --whole-archive", 3)]
fn a_static_library_resolves_the_kernel(#[case] line: &str, #[case] kernels: usize) {
    let (module, ran) = Project::new().link(line);
    assert_eq!(module.imports().count(), 0);
    assert_eq!(module.kernels().count(), kernels);
    assert_eq!(ran.stderr.contains("is left out with its kernel"), kernels == 2, "{}", ran.stderr);
}

#[test]
fn why_explains_members_and_symbols() {
    let project = Project::new();
    let (_, ran) = project.link("user.spvasm 'my foo.spvasm' --why foo --why absent");
    let chain = "     k_imp in user.spvasm\n  -> foo in my foo.spvasm\n";
    assert!(ran.stdout.contains(chain), "{}", ran.stdout);
    assert!(ran.stdout.ends_with("nothing in the link reaches `absent`\n"), "{}", ran.stdout);

    let (_, ran) = project.link("main.o -Llib -labc --why a2.o");
    assert!(ran.stdout.contains("a2.o) is taken because"), "{}", ran.stdout);
}

#[rstest]
#[case("hai", "`Chain` is in the output because of:")]
#[case("a2(", "-> a2(")]
#[case("nus", "is left out, because no host or device symbol needs it")]
#[case("absent", "no symbol matches")]
fn why_takes_a_part_of_a_name(#[case] asked: &str, #[case] expected: &str) {
    let (_, ran) = Project::new().link(&format!("main.o -Llib -labc --why '{asked}'"));
    assert!(ran.stdout.contains(expected), "{}", ran.stdout);
}

#[test]
fn a_kernel_that_two_objects_hold_is_kept_once() {
    let project = Project::new();
    project.write("again.o", project.read("main.o").unwrap());
    assert_eq!(project.link("main.o again.o -Llib -labc").0.kernels().count(), 2);
}

#[rstest]
fn a_wrapped_member_that_is_left_out_gets_a_warning(
    #[values(WrapKind::Sections, WrapKind::OpenMp, WrapKind::Sycl)] kind: WrapKind,
) {
    let project = Project::new();
    let (exports, _) = project.link("'my foo.spvasm' --library");
    let wrapped = zesim_offload::wrap(kind, &[("spir64", exports.as_bytes())]).unwrap();
    let mut archive = ArchiveWriter::new(tempfile::tempfile().unwrap());
    archive.add("w.o", &wrapped).unwrap();
    archive.finish(&mut fs::File::create(project.0.path().join("w.a")).unwrap()).unwrap();

    let (_, ran) = project.link("user.spvasm 'my foo.spvasm' w.a");
    assert!(ran.stderr.contains("w.a(w.o) is left out with its wrapped"), "{}", ran.stderr);
    assert_eq!(project.link("user.spvasm w.a").1.stderr, "");
}

#[test]
fn a_partial_link_written_as_text_links_again() {
    let project = Project::new();
    let ran = project.run("user.spvasm --library --allow-unresolved -o part.spvasm");
    assert_eq!(ran.stderr, "note: `foo` is left for a later link\n");
    assert_eq!(project.link("part.spvasm 'my foo.spvasm'").0.imports().count(), 0);
}

#[rstest]
#[case("user.spvasm", 1, "unresolved function `foo`\n  imported by user.spvasm")]
#[case("absent.spv", 1, "absent.spv")]
#[case("typo.spvasm", 1, "typo.spvasm: line 2, column 1: unknown instruction `OpRetrun`")]
#[case("cut.spv", 1, "cut.spv")]
#[case("main.o -lnone", 1, "cannot find -lnone")]
#[case("@loop", 1, "loop: response files nest more than 16 deep")]
#[case("@quote", 1, "quote: a quotation is not closed")]
#[case("@option", 2, "--frobnicate")]
fn a_failure_names_its_cause_and_keeps_the_old_output(
    #[case] line: &str,
    #[case] code: i32,
    #[case] cause: &str,
) {
    let project = Project::new();
    let (good, _) = project.link("user.spvasm 'my foo.spvasm'");
    project.write("cut.spv", &good.as_bytes()[..good.as_bytes().len() - 4]);
    project.write("typo.spvasm", "OpCapability Kernel\nOpRetrun");
    project.write("loop", "@loop @loop");
    project.write("quote", "'user.spvasm");
    project.write("option", "user.spvasm --frobnicate");

    let ran = project.run(&format!("{line} -o out.spv"));
    assert_eq!(ran.code, Some(code));
    assert!(ran.stderr.contains(cause) && ran.stdout.is_empty(), "{}", ran.stderr);
    assert_eq!(project.read("out.spv"), Some(good.to_bytes()));
}

#[test]
fn an_output_is_required() {
    assert_eq!(Project::new().run("user.spvasm").code, Some(2));
}
