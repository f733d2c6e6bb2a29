//! A folder in which a test runs shell commands, as a user would.

use crate::tools::{self, Found, Ran, repo};
use std::process::Command;
use tempfile::TempDir;

pub struct Scene(pub TempDir);

impl Scene {
    /// With `a.spv`, `indirect.spv`, and each program of `tests/c` that is named.
    pub fn with(programs: &[&str]) -> Found<Self> {
        let scene = Self(TempDir::new().unwrap());
        for name in programs {
            tools::compile_c(
                repo(&format!("runner/tests/c/{name}.c")),
                &scene.0.path().join(name),
            )?;
        }
        scene.ok("zesim link $REPO/cases/inputs/modules/spec-const-a.spvasm -o a.spv");
        scene.ok("zesim link $REPO/runner/tests/c/indirect.spvasm -o indirect.spv");
        Ok(scene)
    }

    /// With the files of `tests/source`, their kernels built at this level, and a `host` for those.
    pub fn with_source(level: &str) -> Found<Self> {
        let scene = Self(TempDir::new().unwrap());
        tools::compile_c(repo("runner/tests/kernel-bugs/host.c"), &scene.0.path().join("host"))?;
        tools::program("clang-15").and(tools::program("llvm-spirv-15"))?;
        scene.ok(&format!(
            "cp $REPO/runner/tests/source/* .
            for name in *.cl; do
                clang-15 -cl-std=CL2.0 -target spir64 {level} -g -emit-llvm -c $name -o bitcode
                llvm-spirv-15 bitcode -o ${{name%.cl}}.spv
            done"
        ));
        Ok(scene)
    }

    /// Standard error goes with standard output.
    pub fn shell(&self, line: &str) -> Command {
        let (bin, path) = (tools::zesim_path().with_file_name(""), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-ec", &format!("exec 2>&1; {line}")]).current_dir(&self.0);
        shell.env("PATH", format!("{}:{path}", bin.display())).env("REPO", repo(""));
        shell
    }

    pub fn ok(&self, line: &str) -> String {
        tools::ok(&mut self.shell(line))
    }

    /// The command must end with `code`, and print each of `texts`.
    pub fn says(&self, line: &str, code: i32, texts: &[&str]) -> String {
        let Ran { code: found, stdout, .. } = tools::run(&mut self.shell(line));
        let holds = texts.iter().all(|text| stdout.contains(text));
        assert!(found == Some(code) && holds, "`{line}` gave {found:?}:\n{stdout}");
        stdout
    }
}
