//! What a build makes, and dynamic links join.

use super::flags::Flags;
use crate::Device;
use crate::program::Program;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Weak};
use zesim_control::Quirks;
use zesim_spirv::{Id, Module as Spirv};

/// A module's code, and what its imports are bound to.
pub(super) struct Unit {
    pub device: Arc<Device>,
    pub spirv: Spirv,
    pub program: Program,
    pub flags: Flags,
    /// The kernels, and for a library the exports.
    pub roots: Vec<Id>,
    /// The imports that the roots reach.
    needed: Vec<String>,
    /// The exporter and the export for each import that is bound.
    pub bindings: Mutex<FxHashMap<String, (Weak<Unit>, Id)>>,
}

impl Unit {
    pub fn new(
        device: Arc<Device>,
        spirv: Spirv,
        program: Program,
        flags: Flags,
        roots: Vec<Id>,
    ) -> Self {
        let imports = spirv.needed_imports(roots.iter().copied());
        let names = imports.iter().map(|import| import.symbol.name);
        let needed = names.filter(|name| must_be_linked(name)).map(str::to_owned).collect();
        Self { device, spirv, program, flags, roots, needed, bindings: Mutex::default() }
    }

    pub fn quirks(&self) -> Quirks {
        self.device.platform.settings.quirks
    }

    pub fn unresolved(&self) -> impl Iterator<Item = &str> {
        self.needed.iter().map(String::as_str).filter(|name| self.binding(name).is_none())
    }

    pub fn binding(&self, import: &str) -> Option<(Arc<Self>, Id)> {
        let bindings = self.bindings.lock();
        let (exporter, export) = bindings.get(import)?;
        Some((exporter.upgrade()?, *export))
    }
}

/// The simulator handles a failed `assert` if no device library does, and a sanitizer's exit.
pub(super) fn must_be_linked(import: &str) -> bool {
    !matches!(import, "__devicelib_assert_fail" | "__devicelib_exit")
}

pub(super) fn error_log(problems: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    problems.into_iter().map(|problem| format!("error: {problem}\n")).collect()
}
