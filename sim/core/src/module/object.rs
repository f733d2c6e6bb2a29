//! A module, and finding things in it.

use super::request::Request;
use super::unit::Unit;
use super::{build, quirks};
use crate::error::require;
use crate::lifetime::Lifetime;
use crate::{Device, Error, ErrorKind, Result};
use parking_lot::Mutex;
use std::sync::Arc;
use zesim_control::native;
use zesim_runtime::Variable;
use zesim_spirv::{Quoted, SymbolKind};

pub struct Module {
    pub lifetime: Arc<Lifetime>,
    /// The id of the context that it was made in.
    pub context: u64,
    pub(super) unit: Arc<Unit>,
    /// Everything that dynamic links made it depend on. Units hold each other weakly, so a cycle
    /// of imports does not leak, and an exporter's code outlives its handle.
    pub(super) dependencies: Mutex<Vec<Arc<Unit>>>,
}

impl Module {
    /// The module and its build log. An error's message is the log.
    pub fn create(device: &Arc<Device>, request: Request) -> Result<(Self, String)> {
        let build = |request: &Request| build::build(device, request);
        let (unit, log) = quirks::around_build(request, device.platform.settings.quirks, build)?;
        let lifetime = Lifetime::new("module", None);
        Ok((
            Self { lifetime, context: 0, unit: Arc::new(unit), dependencies: Mutex::default() },
            log,
        ))
    }

    pub fn kernel_names(&self) -> Vec<String> {
        let names = self.unit.spirv.kernels().map(|kernel| kernel.name.to_owned());
        quirks::listed_kernels(&self.unit, names.collect())
    }

    /// The imports that must be linked before a kernel can be created.
    pub fn unresolved(&self) -> Vec<String> {
        self.unit.unresolved().map(str::to_owned).collect()
    }

    pub(crate) fn device(&self) -> &Arc<Device> {
        &self.unit.device
    }

    pub(crate) fn kernel(&self, name: &str) -> Result<crate::program::Kernel> {
        let missing = self
            .unit
            .unresolved()
            .map(|name| Quoted(name).to_string())
            .collect::<Vec<_>>()
            .join(", ");
        require!(missing.is_empty(), Unlinked, "the module must first be linked with {missing}");
        let code = quirks::entry_point(&self.unit, name).and_then(|n| self.unit.program.kernel(n));
        code.ok_or_else(|| lacks(ErrorKind::InvalidKernelName, "kernel", name))
    }

    /// A variable by its host-access name, or else by its linkage name.
    pub fn global(&self, name: &str) -> Result<Variable> {
        self.unit.program.variable(name).ok_or_else(|| {
            let mut imports = self.unit.spirv.imports();
            if imports.any(|import| import.name == name && import.kind == SymbolKind::Variable) {
                Error::new(
                    ErrorKind::Unlinked,
                    format!("{} is imported and not linked", Quoted(name)),
                )
            } else {
                lacks(quirks::unknown_global(&self.unit), "global variable", name)
            }
        })
    }

    /// The address of an exported function or a kernel.
    pub fn function(&self, name: &str) -> Result<u64> {
        let address = self.unit.program.function_address(name);
        address.ok_or_else(|| lacks(ErrorKind::InvalidFunctionName, "exported function", name))
    }

    /// The same before and after a dynamic link, which a reloaded module needs again.
    pub fn native_binary(&self) -> Vec<u8> {
        let flags = self.unit.flags.to_string();
        native::Binary { flags: &flags, spirv: self.unit.spirv.as_bytes() }.to_bytes()
    }
}

fn lacks(kind: ErrorKind, what: &str, name: &str) -> Error {
    Error::new(kind, format!("the module has no {what} {}", Quoted(name)))
}
