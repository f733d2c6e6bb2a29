//! SPIR-V values as flat lists of scalars.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use spirv::StorageClass;
use zesim_contract::context::LOCAL;
use zesim_contract::{Import, Symbol};

use super::lowerer::Lowerer;
use super::state::{Operand, Origin, Pointer};
use crate::decode::constants::Constant;
use crate::decode::types::{Kind, Leaf, bit_width};
use crate::decode::{Global, Id};
use crate::error::{Result, bail, ensure, error};
use crate::ir::Type::{self, I8, I64};
use crate::ir::{IntCC, Op, Value};
use crate::link::definition;
use crate::ops::{Components, Scalar};

impl Lowerer<'_, '_> {
    pub(super) fn machine_types(&self, ty: Id) -> Result<SmallVec<[Type; 4]>> {
        Ok(self.module.types.leaves(ty)?.iter().map(|leaf| leaf.scalar.machine_type()).collect())
    }

    pub(super) fn points_into(&self, ty: Id, class: StorageClass) -> bool {
        self.module
            .types
            .get(ty)
            .is_ok_and(|ty| matches!(ty.kind, Kind::Pointer(own, _) if own == class))
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.type_of(value)
    }

    /// Gives components a type, which they must suit.
    pub(super) fn typed(&self, ty: Id, components: Components) -> Result<Operand> {
        let leaves = self.module.types.leaves(ty)?;
        let wanted = leaves.iter().map(|leaf| leaf.scalar.machine_type());
        let found = components.iter().map(|&component| self.type_of(component));
        ensure!(wanted.eq(found), "a value does not have the type %{ty}");
        let scalar = leaves.first().map_or(Scalar::Bool, |leaf| leaf.scalar);
        Ok(Operand { ty, scalar, components, origin: None })
    }

    /// The same value as another type of the same machine types.
    pub(super) fn retyped(&self, ty: Id, operand: Operand) -> Result<Operand> {
        Ok(Operand { origin: operand.origin, ..self.typed(ty, operand.components)? })
    }

    pub(super) fn define(&mut self, id: Id, operand: impl Into<Operand>) {
        self.activation.values.insert(id, operand.into());
    }

    pub(super) fn define_components(
        &mut self,
        ty: Id,
        id: Id,
        components: Components,
    ) -> Result<()> {
        let operand = self.typed(ty, components)?;
        self.define(id, operand);
        Ok(())
    }

    /// A value for a use that keeps track of its origin.
    pub(super) fn tracked(&mut self, id: Id) -> Result<Operand> {
        self.check_deferred(id);
        if let Some((ty, vector)) = self.activation.stored.get(&id).cloned() {
            let components = self.components(&vector);
            return self.typed(ty, components);
        }
        match self.activation.values.get(&id) {
            Some(operand) => Ok(operand.clone()),
            None => self.global(id),
        }
    }

    /// A value for any use. If it points to a private variable, that must then be in memory.
    pub(super) fn operand(&mut self, id: Id) -> Result<Operand> {
        let operand = self.tracked(id)?;
        self.escape(operand.origin.as_ref());
        Ok(operand)
    }

    pub(super) fn pointer(&mut self, id: Id) -> Result<Pointer> {
        let pointer = self.tracked(id)?.into_pointer()?;
        self.located(pointer)
    }

    /// An integer or boolean of any width as an `I64`.
    pub(super) fn widen(&mut self, operand: &Operand, signed: bool) -> Result<Value> {
        let (&[value], Scalar::Int(_) | Scalar::Bool | Scalar::Pointer) =
            (&operand.components[..], operand.scalar)
        else {
            bail!("an integer is needed");
        };
        let width = bit_width(operand.scalar);
        let spare = u64::from(64 - width);
        if let Some(bits) = self.known(value) {
            return Ok(self.word(if signed {
                ((bits << spare) as i64 >> spare) as u64
            } else {
                bits
            }));
        }
        Ok(if !signed || width == 64 {
            self.resize(value, I64)
        } else if width == self.type_of(value).bits() {
            self.builder.sextend(I64, value)
        } else {
            let wide = self.resize(value, I64);
            let raised = self.builder.ishl_imm(wide, spare);
            self.builder.sshr_imm(raised, spare)
        })
    }

    pub(super) fn integer(&mut self, id: Id, signed: bool) -> Result<Value> {
        let operand = self.operand(id)?;
        self.widen(&operand, signed)
    }

    pub(super) fn known(&self, value: Value) -> Option<u64> {
        self.builder.known(value)
    }

    pub(super) fn word(&mut self, bits: u64) -> Value {
        self.builder.word(bits)
    }

    pub(super) fn number(&mut self, ty: Type, bits: u64) -> Value {
        self.builder.number(ty, bits)
    }

    pub(super) fn zeros(&mut self, ty: Id) -> Result<Components> {
        Ok(self.machine_types(ty)?.into_iter().map(|ty| self.number(ty, 0)).collect())
    }

    pub(super) fn undefined(&mut self, ty: Id) -> Result<Components> {
        let (unset, leaves) = (self.unset(None), self.module.types.leaves(ty)?);
        let component = |leaf: &Leaf| {
            let bits = self.builder.leaf(unset, leaf.scalar.machine_type());
            self.narrow(bits, leaf.scalar)
        };
        Ok(leaves.iter().map(component).collect())
    }

    pub(super) fn resize(&mut self, value: Value, to: Type) -> Value {
        self.builder.resize(value, to)
    }

    /// Bits as a `scalar`, with its spare bits zero.
    pub(super) fn narrow(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = scalar.machine_type();
        match scalar {
            Scalar::Bool => self.truth(value),
            Scalar::Int(bits) if u32::from(bits) != ty.bits() => {
                let value = self.resize(value, ty);
                self.builder.band_imm(value, u64::MAX >> (64 - bits))
            }
            _ => self.resize(value, ty),
        }
    }

    pub(super) fn truth(&mut self, value: Value) -> Value {
        let bits = self.resize(value, self.type_of(value).as_int());
        self.builder.icmp_imm(IntCC::NotEqual, bits, 0)
    }

    pub(super) fn condition(&mut self, id: Id) -> Result<Value> {
        match self.operand(id)?.components[..] {
            [value] if self.type_of(value) == I8 => Ok(value),
            _ => bail!("%{id} is not a boolean"),
        }
    }

    pub(super) fn advance(&mut self, address: Value, offset: u64) -> Value {
        self.builder.iadd_imm(address, offset)
    }

    fn global(&mut self, id: Id) -> Result<Operand> {
        let module = self.module;
        // DPC++ names a function without `OpConstantFunctionPointerINTEL` when it passes one to ESIMD code.
        if module.function_index(id).is_ok() {
            return Ok(self.symbol(id)?.into());
        }
        let (ty, constant) = module.constant(id)?;
        if module.undefined.contains(&id) {
            return self.undefined(ty).and_then(|components| self.typed(ty, components));
        }
        if let (Constant::Address { symbol, offset }, Some(Scalar::Pointer)) =
            (&constant, module.types.get(ty)?.scalar())
        {
            let mut pointer = Pointer { ty, ..self.symbol(*symbol)? };
            self.move_pointer(&mut pointer, *offset);
            return Ok(pointer.into());
        }
        let leaves = module.types.leaves(ty)?;
        let mut components: SmallVec<[Option<Value>; 4]> = smallvec![None; leaves.len()];
        module.visit_scalars(ty, &constant, 0, &mut |scalar, value, offset| {
            let component = leaves.partition_point(|leaf| leaf.offset < offset);
            components[component] = Some(self.scalar_constant(scalar, value)?);
            Ok(())
        })?;
        let components = components.iter().zip(&leaves).map(|(component, leaf)| {
            component.unwrap_or_else(|| self.number(leaf.scalar.machine_type(), 0))
        });
        let components = components.collect();
        self.typed(ty, components)
    }

    pub(super) fn scalar_constant(&mut self, scalar: Scalar, value: &Constant) -> Result<Value> {
        Ok(match *value {
            Constant::Address { symbol, offset } => {
                let pointer = self.symbol(symbol)?;
                self.escape(pointer.origin.as_ref());
                let address = self.advance(pointer.address, offset);
                self.narrow(address, scalar)
            }
            Constant::Bits(bits) => self.number(scalar.machine_type(), bits),
            _ => self.number(scalar.machine_type(), 0),
        })
    }

    /// A pointer to a program-scope variable or a function.
    fn symbol(&mut self, id: Id) -> Result<Pointer> {
        let module = self.module;
        if let Some(&Global::Variable(index)) = module.globals.get(&id)
            && let Some(built_in) = module.variables[index].built_in
        {
            return self.built_in_variable(built_in, &module.variables[index]);
        }
        ensure!(
            !module.lacking_built_ins.contains(&id),
            "the built-in `{}` is not supported",
            module.name(id).unwrap_or_else(|| format!("%{id}").into())
        );
        let (link, id) =
            definition(self.shared.links, self.shared.nodes[self.activation.node].link, id)?;
        let owner = self.shared.links.module(link);
        let import = Import { module: link, symbol: owner.symbol_of(id)? };
        let Symbol::Variable(index) = import.symbol else {
            return Ok(Pointer { ty: 0, address: self.import(import), origin: None });
        };
        let variable = &owner.variables[index];
        if owner.is_per_item(variable) {
            let own = self.own_globals.get(&import).cloned();
            return own.ok_or_else(|| error!("ESIMD's private globals are not supported in another module, or in a function that is recursive or called through a pointer"));
        }
        let (base, object) = if variable.class == StorageClass::Workgroup {
            let known = self.shared.local_variables.entry(import).or_insert_with(|| {
                let object = Arc::new(owner.object(variable));
                (self.shared.local.place(object.clone(), variable.alignment), object)
            });
            let ((offset, object), local) = (known.clone(), self.builder.context_address(LOCAL));
            (self.advance(local, offset), object)
        } else {
            ensure!(owner.stores(variable), "%{id} has no memory");
            (self.import(import), Arc::new(owner.object(variable)))
        };
        let is_volatile = owner.decorations.of(id).volatile;
        Ok(Pointer::to(0, Origin { is_volatile, ..Origin::at(base, Some(object)) }))
    }

    fn import(&mut self, import: Import) -> Value {
        let imports = &mut self.shared.imports;
        let index = imports.iter().position(|&known| known == import).unwrap_or_else(|| {
            imports.push(import);
            imports.len() - 1
        });
        self.builder.leaf(Op::Import(index as u32), I64)
    }
}
