//! What a link asks for.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub enum Input {
    /// An object, archive or any other container.
    File(PathBuf),
    /// What follows `-l`: `abc` for `libabc.a`, or `:file`.
    Library(String),
    /// SPIR-V that is already in memory. It is linked as it is, whatever the target.
    Module { name: String, spirv: Vec<u8> },
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub inputs: Vec<Input>,
    /// `-L`.
    pub library_dirs: Vec<PathBuf>,
    /// Take every member of every archive.
    pub whole_archive: bool,
    /// `-u`: host or device symbols to treat as needed.
    pub undefined: Vec<String>,
    /// See [`Target::matches`](crate::Target::matches). It may be left out if the inputs have only one.
    pub target: Option<String>,
    /// The translator for bitcode, instead of the one on PATH or beside `icpx`.
    pub llvm_spirv: Option<PathBuf>,
}
