//! What a module offers to the host and to other modules: kernels, functions and variables.

use std::borrow::Cow;

use spirv::StorageClass;
use zesim_contract::{Object, Space, Symbol, limits};

use super::constants::Constant;
use super::types::stored_size;
use super::{Decoded, EntryPoint, Function, Global, Id, Variable};
use crate::error::{BuildError, Result, bail, ensure};
use crate::ops::{Import, Intrinsic};

/// One scalar of a variable's first value.
#[derive(Clone, Copy, Debug)]
pub enum Initial {
    Bits(u64),
    /// The symbol may be an import.
    Address {
        symbol: Symbol,
        offset: u64,
    },
}

impl Decoded {
    pub fn kernels(&self) -> &[EntryPoint] {
        &self.kernels
    }

    pub fn kernel_index(&self, name: &str) -> Option<usize> {
        self.kernel_names.get(name).copied()
    }

    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// Whether a kernel may have local memory besides its arguments.
    pub fn has_local_variables(&self) -> bool {
        let reserves = |it: &Function| {
            matches!(it.built_in, Some(Import::Esimd(Intrinsic::ReserveLocalMemory)))
        };
        self.has_workgroup_variables()
            || self.kernels.iter().any(|kernel| kernel.reserved_local_bytes > 0)
            || self.functions.iter().any(reserves)
    }

    pub(crate) fn has_workgroup_variables(&self) -> bool {
        self.variables.iter().any(|variable| variable.class == StorageClass::Workgroup)
    }

    /// Whether each work-item has its own copy of a variable at module scope, as `ESIMD_PRIVATE` asks.
    pub(crate) fn is_per_item(&self, variable: &Variable) -> bool {
        matches!(variable.class, StorageClass::Function | StorageClass::Private)
            && self.decorations.of(variable.id).is_esimd
            && variable.built_in.is_none()
            && !self.is_import(variable.id)
    }

    /// What has this linkage name, be it an import.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbol_of(*self.symbols.get(name)?).ok()
    }

    pub fn symbol_name(&self, symbol: Symbol) -> Option<Cow<'_, str>> {
        self.name(self.id_of(symbol))
    }

    pub fn exports(&self, name: &str) -> bool {
        self.export(name).is_some()
    }

    /// The variable that the host may access under this name.
    pub fn host_variable(&self, name: &str) -> Option<Symbol> {
        let is_named =
            |it: &Variable| self.decorations.of(it.id).host_name.as_deref() == Some(name);
        self.variables.iter().position(is_named).map(Symbol::Variable)
    }

    /// The index, description and alignment of each variable that needs memory of its own.
    pub fn stored_variables(&self) -> impl Iterator<Item = (usize, Object, u64)> {
        let stored =
            self.variables.iter().enumerate().filter(|(_, variable)| self.stores(variable));
        stored.map(|(index, variable)| (index, self.object(variable), variable.alignment))
    }

    /// Calls `visit` with each variable's index, and the offset, size and value of its scalars.
    /// Those that it leaves out are zero.
    pub fn visit_initialisers(
        &self,
        visit: &mut dyn FnMut(usize, u64, u64, Initial),
    ) -> Result<(), BuildError> {
        let mut scalars = 0;
        for (index, variable) in self.variables.iter().enumerate() {
            let Some(initialiser) = variable.initialiser.filter(|_| self.stores(variable)) else {
                continue;
            };
            let value = self.constant(initialiser)?.1;
            self.visit_scalars(variable.content, &value, 0, &mut |scalar, value, place| {
                scalars += 1;
                ensure!(scalars <= limits::INITIALISED_SCALARS, "the initialisers are too large");
                let initial = match *value {
                    Constant::Address { symbol, offset } => self
                        .symbol_of(symbol)
                        .ok()
                        .map(|symbol| Initial::Address { symbol, offset }),
                    Constant::Bits(bits) => Some(Initial::Bits(bits)),
                    _ => None,
                };
                initial.into_iter().for_each(|it| visit(index, place, stored_size(scalar), it));
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Whether the module holds the variable, rather than a group, a work-item or another module.
    pub(crate) fn stores(&self, variable: &Variable) -> bool {
        variable.class != StorageClass::Workgroup
            && variable.built_in.is_none()
            && !self.is_import(variable.id)
    }

    pub(crate) fn object(&self, variable: &Variable) -> Object {
        let space = match variable.class {
            StorageClass::Workgroup => Space::Local,
            StorageClass::UniformConstant => Space::Constant,
            _ if self.decorations.of(variable.id).constant => Space::Constant,
            _ => Space::Global,
        };
        Object { space, size: variable.size, name: self.name(variable.id).map(Into::into) }
    }

    pub(crate) fn export(&self, name: &str) -> Option<Id> {
        self.symbols.get(name).copied().filter(|&id| !self.is_import(id))
    }

    pub(crate) fn symbol_of(&self, id: Id) -> Result<Symbol> {
        match self.globals.get(&id) {
            Some(&Global::Variable(index)) => Ok(Symbol::Variable(index)),
            Some(&Global::Function(index)) => Ok(Symbol::Function(index)),
            _ => bail!("%{id} is not a variable"),
        }
    }

    pub(crate) fn id_of(&self, symbol: Symbol) -> Id {
        match symbol {
            Symbol::Variable(index) => self.variables[index].id,
            Symbol::Function(index) => self.functions[index].id,
        }
    }
}
