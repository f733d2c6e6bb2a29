//! Builds modules for tests.

use std::fs;
use std::path::{Path, PathBuf};
use zesim_spirv::{LinkError, LinkInput, LinkOptions, Linked, Module, Op, link};

const PRELUDE: &str = "
    OpCapability Addresses
    OpCapability Linkage
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %p_u32 = OpTypePointer CrossWorkgroup %u32
    %action = OpTypeFunction %void
";

/// The text of a module with `body` after some common declarations. The reader takes global
/// instructions in any order, so `body` may hold decorations and entry points.
pub fn text(body: &str) -> String {
    format!("; Version: 1.2{PRELUDE}{body}")
}

pub fn module(body: &str) -> Module {
    Module::from_text(&text(body)).unwrap_or_else(|error| panic!("{error}\n{}", text(body)))
}

pub fn inputs_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cases/inputs")
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn load(path: &Path) -> Module {
    Module::from_text(&fs::read_to_string(path).unwrap())
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Every module in `modules` and `link-reports`, with its path.
pub fn corpus() -> Vec<(String, Module)> {
    let mut folders = entries(&inputs_folder().join("link-reports"));
    folders.push(inputs_folder().join("modules"));
    let files = folders.iter().flat_map(|folder| entries(folder));
    let texts = files.filter(|path| path.extension().is_some_and(|found| found == "spvasm"));
    texts.map(|path| (path.display().to_string(), load(&path))).collect()
}

pub const LIBRARY: LinkOptions =
    LinkOptions { library: true, allow_unresolved: false, merge_kernels: false };
pub const PARTIAL: LinkOptions =
    LinkOptions { library: true, allow_unresolved: true, merge_kernels: false };

pub fn named(modules: &[(String, Module)]) -> Vec<LinkInput<'_>> {
    modules.iter().map(|(name, module)| LinkInput { name, module }).collect()
}

pub fn link_all(modules: &[(String, Module)], options: LinkOptions) -> Result<Linked, LinkError> {
    link(&named(modules), options)
}

pub fn count(module: &Module, op: Op) -> usize {
    module.instructions().filter(|instruction| instruction.op() == op).count()
}

/// Pairs of modules that use the less common parts of SPIR-V, one folder each.
pub fn hard_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs")
}
