//! Builds the programs in `tests/sycl`, each once.

use crate::tools::{self, Found};
use sha2::{Digest, Sha256};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A built program, in a folder with the libraries and SYCLBIN files that it loads.
pub struct Program {
    pub path: PathBuf,
    pub folder: PathBuf,
    libraries: PathBuf,
}

impl Program {
    /// `zesim ARGS -- PROGRAM`, set up to find the SYCL runtime and its loader.
    pub fn under_zesim<A: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = A>) -> Command {
        let mut command = tools::zesim();
        command.args(args).arg("--").arg(&self.path);
        command.current_dir(&self.folder).env("LD_LIBRARY_PATH", &self.libraries);
        command
    }
}

/// The names and build commands in `tests/sycl/FOLDER/build.tsv`.
pub fn recipes(folder: &str) -> Vec<(String, String)> {
    let table = fs::read_to_string(sources(folder).join("build.tsv")).unwrap();
    let rows = table.lines().map(|row| row.split_once('\t').unwrap());
    rows.map(|(name, command)| (name.to_owned(), command.to_owned())).collect()
}

/// Builds the program `name` of `tests/sycl/FOLDER`. `ZESIM_SYCL_OPT=-O0` replaces `-O2`.
pub fn build(folder: &str, name: &str) -> Found<Program> {
    let bin = tools::installed("dpcpp/bin/icpx")?.with_file_name("");
    let (_, recipe) = recipes(folder).into_iter().find(|row| row.0 == name).unwrap();
    let recipe = recipe.replace("-O2", &std::env::var("ZESIM_SYCL_OPT").unwrap_or("-O2".into()));

    let mut inputs: Vec<_> =
        fs::read_dir(sources(folder)).unwrap().map(|e| e.unwrap().path()).collect();
    inputs.retain(|path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        name.ends_with(".hpp") || recipe.split(' ').any(|word| word == name)
    });
    inputs.sort();
    let mut key = Sha256::new_with_prefix(&recipe);
    inputs.iter().for_each(|path| key.update(fs::read(path).unwrap()));

    let builds =
        std::env::var_os("ZESIM_SYCL_BUILDS").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
    let folder = Path::new(&builds).join(format!("{name}-{}", hex::encode(&key.finalize()[..8])));
    fs::create_dir_all(&folder).unwrap();
    // nextest runs each test in its own process, so the lock is a file.
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("built").exists() {
        for input in &inputs {
            fs::copy(input, folder.join(input.file_name().unwrap())).unwrap();
        }
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        tools::ok(Command::new("sh").args(["-c", &recipe]).current_dir(&folder).env("PATH", path));
        File::create(folder.join("built")).unwrap();
    }
    Ok(Program { path: folder.join(name), folder, libraries: tools::installed("dpcpp/lib")? })
}

fn sources(folder: &str) -> PathBuf {
    tools::repo("runner/tests/sycl").join(folder)
}
