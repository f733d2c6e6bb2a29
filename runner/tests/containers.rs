//! `zesim inspect`, `extract`, `bundle` and `wrap`, as a user runs them.

use rstest::rstest;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

const ZESIM: &str = env!("CARGO_BIN_EXE_zesim");

fn corpus(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases/inputs/containers").join(name)
}

/// A folder to work in, whose name has a space and an accent.
struct Scratch(TempDir);

impl Scratch {
    /// It holds these files of the corpus, under their own names.
    fn with(files: &[&str]) -> Self {
        let scratch = Self(TempDir::with_prefix("zesim é ").unwrap());
        for file in files.iter().map(|name| corpus(name)) {
            fs::copy(&file, scratch.0.path().join(file.file_name().unwrap())).unwrap();
        }
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Output {
        Command::new(ZESIM)
            .args(line.split(' '))
            .current_dir(&self.0)
            .env("PATH", "")
            .output()
            .unwrap()
    }

    fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn member_header(name: &str, size: u64) -> Vec<u8> {
    format!("{:<48}{:<10}`\n{name}", format!("#1/{}", name.len()), name.len() as u64 + size).into()
}

#[test]
fn inspect_prints_a_tree() {
    let expected = "\
reversed_spv.a: 3 device images
  host_only.o: no device code
  unused.o
    sycl-spir64-unknown-unknown: spirv, 1316 bytes, bundle-section
      export  unused(int)  [_Z6unusedi]
  a2.o
    sycl-spir64-unknown-unknown: spirv, 1304 bytes, bundle-section
      export  a2(int)  [_Z2a2i]
  a1.o
    sycl-spir64-unknown-unknown: spirv, 1540 bytes, bundle-section
      export  a1(int)  [_Z2a1i]
      import  a2(int)  [_Z2a2i]
";
    assert_eq!(Scratch::with(&["archive/reversed_spv.a"]).ok("inspect reversed_spv.a"), expected);
}

#[rstest]
fn json_and_extracted_files_agree_with_the_manifest(
    #[values("archive/mixed_schemes.a", "archive/empty.a", "linked/app_per_kernel_compressed")]
    name: &str,
) {
    use sha2::{Digest, Sha256};
    let manifest: Vec<Value> =
        serde_json::from_slice(&fs::read(corpus("manifest.json")).unwrap()).unwrap();
    let expected =
        manifest.iter().find(|file| file["file"] == name).unwrap()["images"].as_array().unwrap();
    let (scratch, (_, file)) = (Scratch::with(&[name]), name.split_once('/').unwrap());
    let listing: Value =
        serde_json::from_str(&scratch.ok(&format!("inspect {file} --json"))).unwrap();
    scratch.ok(&format!("extract {file} -o new/folder"));
    let extracted = scratch.names_in("new/folder");

    assert_eq!(listing["version"], 1);
    assert_eq!([listing["images"].as_array().unwrap().len(), extracted.len()], [expected.len(); 2]);
    for (index, expected) in expected.iter().enumerate() {
        for key in ["member", "target", "kind", "size", "sha256"] {
            assert_eq!(listing["images"][index][key], expected[key]);
        }
        let bytes = fs::read(scratch.path("new/folder").join(&extracted[index])).unwrap();
        assert_eq!(json!(hex::encode(Sha256::digest(bytes))), expected["sha256"]);
    }
}

#[test]
fn one_damaged_image_fails_inspect_without_hiding_the_others() {
    let scratch = Scratch::with(&[]);
    let (a1, a2) =
        (fs::read(corpus("bare/a1.spv")).unwrap(), fs::read(corpus("bare/a2.spv")).unwrap());
    // The first lacks its OpFunctionEnd.
    fs::write(scratch.path("two.spv"), [&a1[..a1.len() - 4], &a2].concat()).unwrap();
    let output = scratch.run("inspect two.spv");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("export  a2"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("two.spv: offset 0x0: bad SPIR-V"));
}

#[test]
fn member_names_neither_collide_nor_leave_the_folder() {
    let scratch = Scratch::with(&[]);
    let (image, long) = (fs::read(corpus("bare/a1.spv")).unwrap(), "x".repeat(400));
    let mut archive = b"!<arch>\n".to_vec();
    for name in ["../../up.o", "/tmp/top.o", "same.o", "same.o", "..", "c:\\a\\b.obj", &long] {
        archive.extend([member_header(name, image.len() as u64), image.clone()].concat());
    }
    fs::write(scratch.path("in.a"), archive).unwrap();
    scratch.ok("extract in.a -o out");
    let last = format!("00007-{}.spv", &long[..48]);
    let expected = [
        "00001-up.spv",
        "00002-top.spv",
        "00003-same.spv",
        "00004-same.spv",
        "00005.spv",
        "00006-b.spv",
        &last,
    ];
    assert_eq!(scratch.names_in("out"), expected);
    assert_eq!(scratch.names_in("."), ["in.a", "out"]);
}

#[test]
fn extracting_again_is_harmless_and_replaces_nothing() {
    let scratch = Scratch::with(&["archive/gnu_spv.a"]);
    scratch.ok("extract gnu_spv.a -o out");
    scratch.ok("extract gnu_spv.a -o out");
    let edited = scratch.path("out/00002-a2-sycl-spir64.spv");
    fs::write(&edited, "mine").unwrap();
    assert_eq!(scratch.run("extract gnu_spv.a -o out").status.code(), Some(1));
    assert_eq!(fs::read_to_string(edited).unwrap(), "mine");
    assert_eq!(scratch.names_in("out").len(), 4);
}

#[rstest]
#[case("bc_two_targets.o --target spir64", "-sycl-spir64.bc")]
#[case("bc_two_targets.o --target spir64_gen-unknown-unknown-pvc", "-sycl-spir64_gen-pvc.bc")]
#[case("new_two_targets.o --target pvc", "-sycl-spir64_gen-pvc.bc")]
#[case("app_aot_tgllp --embedded-spirv", "-sycl-spir64_gen.spv")]
fn extract_chooses(#[case] arguments: &str, #[case] ending: &str) {
    let scratch =
        Scratch::with(&["icpx/bc_two_targets.o", "icpx/new_two_targets.o", "linked/app_aot_tgllp"]);
    scratch.ok(&format!("extract {arguments} -o out"));
    let [name] = scratch.names_in("out").try_into().unwrap();
    assert!(name.ends_with(ending), "{name}");
}

#[rstest]
#[case("extract cut.a -o out", 1, "cut.a(inlib.o): offset 0x")]
#[case("extract cut.a --archive out", 1, "cut.a(inlib.o): offset 0x")]
#[case("inspect cut.a --json", 1, "cut.a(inlib.o): offset 0x")]
#[case("inspect gone.o", 1, "cannot read gone.o")]
#[case("extract bc_two_targets.o --archive out", 1, "sycl-spir64_gen-unknown-unknown-pvc")]
#[case("extract bc_two_targets.o --target nvptx64 -o out", 1, "sycl-spir64-unknown-unknown")]
#[case("extract gnu_bc.a --archive gnu_bc.a", 1, "is the input")]
#[case("extract gnu_bc.a -o a1.spv", 1, "is not a folder")]
#[case("extract gnu_bc.a", 2, "--output")]
#[case("link gnu_bc.a --whole-archive -o out", 1, "-fsycl-device-obj=spirv")]
#[case("bundle a1.spv sycl-spir64=a1.spv -o out", 1, "a1.spv is not a 64-bit ELF object")]
#[case("bundle bc_two_targets.o a1.spv -o out", 2, "write the target")]
#[case("wrap --kind sections spir64=a1.spv spir64=a1.spv -o out", 1, "repeated")]
#[case("wrap --kind sycl spir64=gone.spv -o out", 1, "cannot read gone.spv")]
fn a_failure_says_why_and_writes_nothing(
    #[case] line: &str,
    #[case] code: i32,
    #[case] cause: &str,
) {
    let scratch = Scratch::with(&["archive/gnu_bc.a", "icpx/bc_two_targets.o", "bare/a1.spv"]);
    let whole = fs::read(scratch.path("gnu_bc.a")).unwrap();
    fs::write(scratch.path("cut.a"), &whole[..whole.len() - 100]).unwrap();
    let before = scratch.names_in(".");
    let output = scratch.run(line);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{stderr}");
    assert!(stderr.contains(cause) && output.stdout.is_empty(), "{stderr}");
    assert_eq!(scratch.names_in("."), before);
}

#[test]
fn memory_follows_the_largest_image_and_not_the_file() {
    const HOLE: u64 = 3 << 30;
    let scratch = Scratch::with(&[]);
    let object = fs::read(corpus("icpx/bc_main.o")).unwrap();
    let mut archive = File::create(scratch.path("huge.a")).unwrap();
    // The object is followed by zeros that take no room on disk.
    let start = [b"!<arch>\n".to_vec(), member_header("main.o", HOLE), object].concat();
    archive.write_all(&start).unwrap();
    archive.set_len(8 + 60 + 6 + HOLE).unwrap();
    let script = "ulimit -v 262144 && exec \"$0\" extract huge.a -o out";
    let status = Command::new("sh").args(["-c", script, ZESIM]).current_dir(&scratch.0).status();
    assert!(status.unwrap().success());
    assert_eq!(scratch.names_in("out"), ["00001-main-sycl-spir64.bc"]);
}
