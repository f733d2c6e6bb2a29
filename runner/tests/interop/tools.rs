//! Finds the real tools. A test whose tool is missing is skipped with the reason; in CI it fails.

use libtest_mimic::{Completion, Trial};
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What a test needs and this machine lacks.
pub enum Missing {
    Tool(String),
    /// No installation mends that, so it skips the test in CI too.
    Permission(&'static str),
}

pub type Found<T> = Result<T, Missing>;

/// A test that asserts by panicking, and is skipped if it returns `Missing`.
pub fn trial(name: impl Into<String>, test: impl FnOnce() -> Found<()> + Send + 'static) -> Trial {
    Trial::ignorable_test(name, move || match test() {
        Ok(()) => Ok(Completion::Completed),
        Err(Missing::Permission(what)) => {
            Ok(Completion::ignored_with(format!("this machine forbids {what}")))
        }
        Err(Missing::Tool(what)) => {
            let reason = format!("{what} is missing; .ci/install-tools installs it");
            // Not `CI`: that is also set where someone runs plain `cargo test` without the tools.
            if env::var_os("ZESIM_REQUIRE_TOOLS").is_some() {
                Err(reason.into())
            } else {
                Ok(Completion::ignored_with(reason))
            }
        }
    })
}

/// A path in the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The binary under test. `ZESIM` names another, such as one from a tarball.
pub fn zesim_path() -> PathBuf {
    env::var_os("ZESIM").unwrap_or(env!("CARGO_BIN_EXE_zesim").into()).into()
}

pub fn zesim() -> Command {
    Command::new(zesim_path())
}

/// A file that a system package installs.
pub fn file(path: impl Into<PathBuf>) -> Found<PathBuf> {
    let path = path.into();
    if path.exists() { Ok(path) } else { Err(Missing::Tool(path.display().to_string())) }
}

/// A program on PATH.
pub fn program(name: &str) -> Found<Command> {
    which::which(name).map(Command::new).map_err(|_| Missing::Tool(name.to_owned()))
}

/// A file in the tools folder: `dpcpp/` has DPC++, SPIRV-Tools and a current loader, `dpnp/` is a
/// Python environment.
pub fn installed(path: &str) -> Found<PathBuf> {
    let default = || dirs::cache_dir().unwrap_or_default().join("zesim-tools");
    file(env::var_os("ZESIM_TOOLS").map_or_else(default, PathBuf::from).join(path))
}

/// A program from `dpcpp/bin`, such as `icpx`, `spirv-val` or `compiler/llvm-spirv`.
pub fn dpcpp(name: &str) -> Found<Command> {
    installed(&format!("dpcpp/bin/{name}")).map(Command::new)
}

/// Debian's loader, 1.8.12.
pub fn old_loader() -> Found<PathBuf> {
    file("/usr/lib/x86_64-linux-gnu/libze_loader.so.1")
}

/// conda-forge's loader, 1.33.1.
pub fn new_loader() -> Found<PathBuf> {
    installed("dpcpp/lib/libze_loader.so.1")
}

/// Debian's build of Intel's GPU driver.
pub fn intel_driver() -> Found<PathBuf> {
    file("/usr/lib/x86_64-linux-gnu/libze_intel_gpu.so.1")
}

/// What a finished command left.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    Ran {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Runs a command that must succeed, and returns its standard output.
pub fn ok(command: &mut Command) -> String {
    let Ran { code, stdout, stderr } = run(command);
    assert_eq!(code, Some(0), "{command:?}\n{stdout}\n{stderr}");
    stdout
}

/// Compiles a C program against Debian's Level Zero headers and loader.
pub fn compile_c(source: impl AsRef<OsStr>, output: &Path) -> Found<()> {
    file("/usr/include/level_zero/ze_api.h")?;
    ok(program("gcc")?.arg("-Wall").arg(source).args(["-lze_loader", "-o"]).arg(output));
    Ok(())
}
