//! Modules that are linked dynamically, and what their imports stand for.

use spirv::LinkageType;
use zesim_contract::Import;

use crate::decode::{Decoded, Id};
use crate::error::{BuildError, Result, bail, error};

pub enum Binding {
    Unbound,
    /// It was bound to a module that has since been destroyed.
    Destroyed,
    Module(usize),
}

/// Modules by index. The one that is compiled comes first.
pub trait Links {
    fn module(&self, index: usize) -> &Decoded;

    /// Which module defines what `importer` imports under a name.
    fn binding(&self, importer: usize, name: &str) -> Binding;
}

/// The module that defines the variable or function `id` of another, and its id there.
pub(crate) fn definition(links: &dyn Links, importer: usize, id: Id) -> Result<(usize, Id)> {
    let (name, kind) = match &links.module(importer).decorations.of(id).linkage {
        None | Some((_, LinkageType::Export)) => return Ok((importer, id)),
        Some(linkage) => linkage,
    };
    let label = || zesim_spirv::demangle(name);
    let exporter = match links.binding(importer, name) {
        Binding::Module(exporter) => exporter,
        Binding::Destroyed if *kind == LinkageType::Import => {
            bail!("the module that defines `{}` has been destroyed", label())
        }
        _ => importer,
    };
    let id = links.module(exporter).export(name);
    Ok((exporter, id.ok_or_else(|| error!("`{}` is not defined", label()))?))
}

/// The definition of a symbol that may be an import.
pub fn resolve(links: &dyn Links, Import { module, symbol }: Import) -> Result<Import, BuildError> {
    let (module, id) = definition(links, module, links.module(module).id_of(symbol))?;
    Ok(Import { module, symbol: links.module(module).symbol_of(id)? })
}
