//! OpenCL C to SPIR-V, through an installed `clang` and `llvm-spirv`.

use parking_lot::Mutex;
use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, fs};
use zesim_control::DeviceProfile;

const INSTALL: &str = "there is no compiler on PATH. Install `clang` and `llvm-spirv` of one \
    version, as with `apt-get install clang-15 llvm-spirv-15`, or put DPC++'s `icx` on PATH";

/// Libraries build one source again for each plan that they make.
const REMEMBERED: usize = 64;

/// What the simulator can run, apart from types that a device may lack.
const EXTENSIONS: &[&str] = &[
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_subgroups",
    "cl_intel_required_subgroup_size",
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_long",
    "cl_intel_subgroups_short",
];

/// Those of the specification that change a program's meaning. Others only tune Intel's compiler.
const PASSED_ON: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-single-precision-constant",
    "-cl-uniform-work-group-size",
    "-Werror",
    "-w",
];

/// Each with its log.
pub enum Failure {
    NoCompiler(String),
    Options(String),
    Source(String),
}

impl Failure {
    pub fn in_brief(&self) -> &str {
        let (Self::NoCompiler(log) | Self::Options(log) | Self::Source(log)) = self;
        if log.contains("inline assembly") {
            return "it holds Intel's assembly, which the simulator cannot run; \
                    a library may have a fallback";
        }
        log.lines().find(|line| line.contains("error")).or(log.lines().next()).unwrap_or_default()
    }
}

pub fn extensions(device: &DeviceProfile) -> Vec<&'static str> {
    let types = [("cl_khr_fp16", device.fp16), ("cl_khr_fp64", device.fp64)];
    EXTENSIONS.iter().copied().chain(types.iter().filter(|it| it.1).map(|it| it.0)).collect()
}

pub fn compile(source: &[u8], options: &str, device: &DeviceProfile) -> Result<Arc<[u8]>, Failure> {
    type Job = (Vec<u8>, Vec<String>);
    static RECENT: Mutex<VecDeque<(Job, Arc<[u8]>)>> = Mutex::new(VecDeque::new());

    let job = (source.to_vec(), arguments(options, device).map_err(Failure::Options)?);
    if let Some((_, spirv)) = RECENT.lock().iter().find(|(known, _)| *known == job) {
        return Ok(spirv.clone());
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let tools = Tools::find(&path).ok_or_else(|| Failure::NoCompiler(INSTALL.into()))?;
    let spirv: Arc<[u8]> = tools.translate(source, &job.1).map_err(Failure::Source)?.into();
    // A file that it includes may change.
    if !source.windows(8).any(|word| word == b"#include") {
        let mut recent = RECENT.lock();
        recent.truncate(REMEMBERED - 1);
        recent.push_front((job, spirv.clone()));
    }
    Ok(spirv)
}

/// Clang's arguments for a build's options.
fn arguments(options: &str, device: &DeviceProfile) -> Result<Vec<String>, String> {
    let mut words =
        shlex::split(options).ok_or("a quote in the options is not closed")?.into_iter();
    let mut arguments = vec!["-cl-std=CL1.2".to_owned()];
    let lacking = [("cl_khr_fp16", device.fp16), ("cl_khr_fp64,-__opencl_c_fp64", device.fp64)];
    for (name, _) in lacking.iter().filter(|it| !it.1) {
        arguments.extend(["-Xclang".into(), format!("-cl-ext=-{name}")]);
    }
    while let Some(word) = words.next() {
        match word.as_str() {
            "-D" | "-I" => {
                let value = words.next().ok_or(format!("`{word}` needs a value"))?;
                arguments.push(word + &value);
            }
            "-g" => arguments.push("-gline-tables-only".into()),
            _ if ["-D", "-I", "-cl-std="].iter().any(|start| word.starts_with(start))
                || PASSED_ON.contains(&word.as_str()) =>
            {
                arguments.push(word)
            }
            _ if word.starts_with("-cl-") || word.starts_with("-ze-") => {}
            _ => return Err(format!("`{word}` is not a build option that zesim knows")),
        }
    }
    Ok(arguments)
}

#[derive(Debug, PartialEq)]
struct Tools {
    clang: PathBuf,
    translator: PathBuf,
}

impl Tools {
    /// The first folder with a pair wins, since the translator reads only its own version's bitcode.
    /// DPC++ keeps its pair in a folder beside `icx`.
    fn find(path: &OsStr) -> Option<Self> {
        let folders = env::split_paths(path).filter(|folder| folder.is_absolute());
        folders.flat_map(|folder| [folder.join("compiler"), folder]).find_map(|folder| {
            let versions = (14..40).rev().map(|version| format!("-{version}"));
            versions.chain([String::new()]).find_map(|version| {
                let [clang, translator] =
                    ["clang", "llvm-spirv"].map(|name| folder.join(format!("{name}{version}")));
                (clang.is_file() && translator.is_file()).then_some(Self { clang, translator })
            })
        })
    }

    fn translate(&self, source: &[u8], arguments: &[String]) -> Result<Vec<u8>, String> {
        let no_room = |error| format!("cannot use {}: {error}", env::temp_dir().display());
        let folder = tempfile::Builder::new().prefix("zesim-opencl-").tempdir().map_err(no_room)?;
        let [text, prelude, bitcode, spirv] =
            ["cl", "h", "bc", "spv"].map(|suffix| folder.path().join(format!("program.{suffix}")));
        fs::write(&text, [b"#line 1 \"program.cl\"\n", source].concat()).map_err(no_room)?;
        fs::write(&prelude, include_str!("prelude.h")).map_err(no_room)?;
        // Only the whole header has Intel's extensions. We optimise, and LLVM's passes would make
        // code that the translator refuses.
        let fixed = "--target=spir64 -c -emit-llvm -cl-no-stdinc -Xclang -finclude-default-header \
                     -fno-gnu-inline-asm -O2 -Xclang -disable-llvm-passes";
        let mut clang = Command::new(&self.clang);
        clang.args(fixed.split(' ')).arg("-include").arg(&prelude);
        run(clang.args(arguments).arg(&text), &bitcode)?;
        let mut translator = Command::new(&self.translator);
        run(translator.arg("--spirv-ext=+SPV_INTEL_subgroups").arg(&bitcode), &spirv)?;
        fs::read(&spirv).map_err(no_room)
    }
}

fn run(command: &mut Command, output: &Path) -> Result<(), String> {
    // What the program preloads, such as a sanitizer, is not meant for the compiler.
    let ran = command.arg("-o").arg(output).env_remove("LD_PRELOAD").stdin(Stdio::null()).output();
    let name = Path::new(command.get_program()).display();
    let ran = ran.map_err(|error| format!("cannot run {name}: {error}"))?;
    let log = String::from_utf8_lossy(&ran.stderr);
    if ran.status.success() {
        Ok(())
    } else {
        Err(format!("{log}{name} ended with {}", ran.status))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_keep_their_meaning_and_cannot_steer_the_compiler() {
        let device = DeviceProfile { fp16: true, fp64: true, ..Default::default() };
        let given = r#"-D N=4 -D"A=b c" -I inc -cl-std=CL2.0 -cl-intel-256-GRF-per-thread -w"#;
        let expected = ["-cl-std=CL1.2", "-DN=4", "-DA=b c", "-Iinc", "-cl-std=CL2.0", "-w"];
        assert_eq!(arguments(given, &device).unwrap(), expected);
        for bad in ["-o file", "-D", "-D'open", "-fplugin=x.so"] {
            assert!(arguments(bad, &device).is_err(), "{bad}");
        }
    }

    #[test]
    fn only_a_pair_of_one_version_is_a_compiler() {
        let folder = tempfile::tempdir().unwrap();
        let add = |name| fs::write(folder.path().join(name), "").unwrap();
        ["clang-22", "clang", "llvm-spirv-15"].into_iter().for_each(add);
        assert_eq!(Tools::find(folder.path().as_ref()), None);
        add("clang-15");
        assert!(Tools::find(folder.path().as_ref()).unwrap().clang.ends_with("clang-15"));
    }
}
