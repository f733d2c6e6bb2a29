//! Surroundings that go wrong: a damaged cache, and readers that have gone.

use rstest::rstest;
use std::path::Path;
use std::process::{Command, Stdio};
use tempfile::TempDir;
use walkdir::WalkDir;

fn zesim(line: &str, folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_zesim"));
    command.args(shlex::split(line).unwrap()).current_dir(folder);
    command
}

const DAMAGED_FILES: &str = "
    rm cases-*/static-link/*.yaml
    truncate -s 0 cases-*/inputs/modules/*
    for it in driver-*/*.so cases-*/lookup/*.yaml; do printf x 1<>$it; done
    for it in cases-*; do cp -r $it/native $it/more; done";

#[rstest]
#[case::files(DAMAGED_FILES)]
#[case::folders("for it in cases-* driver-*; do rm -r $it; touch $it; done")]
fn a_damaged_cache_is_mended(#[case] damage: &str) {
    let cache = TempDir::new().unwrap();
    let after_use = || {
        let used = zesim("test --list", cache.path()).env("XDG_CACHE_HOME", cache.path()).output();
        assert!(used.unwrap().status.success());
        let entries = WalkDir::new(&cache).sort_by_file_name().into_iter().map(Result::unwrap);
        Vec::from_iter(entries.map(|it| (std::fs::read(it.path()).ok(), it.into_path())))
    };
    let before = after_use();
    let mut shell = Command::new("sh");
    let damaged = shell.args(["-ec", damage]).current_dir(cache.path().join("zesim")).status();
    assert!(damaged.unwrap().success());
    assert!(after_use() == before);
}

/// A result that nobody reads is a failure, but a remark that nobody reads is not.
#[rstest]
#[case("exec --record OUT/r -- sh -c 'exit 7'", 7)]
#[case("exec --fail zeInit:1:UNKNOWN -- true", 0)]
#[case("exec --expect-modules 1 -- true", 1)]
#[case("exec -- /no/such/program", 1)]
#[case("compare -- true", 1)]
#[case("env", 1)]
#[case("quirks", 1)]
#[case("completions bash", 1)]
#[case("test --list ../../native", 1)]
#[case("test ../../native -v", 1)]
#[case("inspect bare/main.spv", 1)]
#[case("extract bare/main.spv -o OUT/x", 0)]
#[case("link bare/main.spv --allow-unresolved -o OUT/x", 0)]
#[case("link bare/main.spv --why a1 -o OUT/x", 1)]
#[case("wrap --kind sycl spir64-unknown-unknown=bare/main.spv -o OUT/x", 0)]
#[case("reduce absent.yaml -o OUT/x", 1)]
#[case("frobnicate", 2)]
fn a_closed_pipe_causes_no_panic(#[case] line: &str, #[case] code: i32) {
    let out = TempDir::new().unwrap();
    let line = line.replace("OUT", &shlex::try_quote(out.path().to_str().unwrap()).unwrap());
    let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases/inputs/containers");
    // A socket, since a pipe's other end could linger in a child that another test is starting.
    let (closed, _other) = std::os::unix::net::UnixStream::pair().unwrap();
    closed.shutdown(std::net::Shutdown::Write).unwrap();
    let stream = || std::os::fd::OwnedFd::from(closed.try_clone().unwrap());
    let mut command = zesim(&line, &inputs);
    let status = command.stdin(Stdio::null()).stdout(stream()).stderr(stream()).status();
    assert_eq!(status.unwrap().code(), Some(code));
}
