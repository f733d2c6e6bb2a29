//! SPIR-V values as flat lists of scalars, and what is known of where pointers point.

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I8, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use smallvec::{SmallVec, smallvec};
use spirv::StorageClass;

use super::Lowerer;
use crate::compile::{CONSTANT, constant_of};
use crate::error::{Result, bail, ensure, error};
use crate::image::constants::Constant;
use crate::image::types::{Kind, bit_width};
use crate::image::{Global, Id};
use crate::ops::{Lanes, Scalar};
use crate::run::{Context, Object, Space};

#[derive(Clone)]
pub(super) struct Operand {
    pub(super) ty: Id,
    /// The type of the first lane.
    pub(super) scalar: Scalar,
    pub(super) lanes: Lanes,
    pub(super) origin: Option<Origin>,
}

/// What a pointer was derived from.
#[derive(Clone)]
pub(super) struct Origin {
    pub(super) base: Value,
    /// The distance from the base, if that is constant.
    pub(super) offset: Option<u64>,
    /// `None` for a pointer that the host passed, whose allocation is known only at the launch.
    pub(super) object: Option<Arc<Object>>,
    /// Whether the host passed it as a pointer to constant memory.
    pub(super) is_constant: bool,
    /// Whether its variable or parameter is decorated `Volatile`.
    pub(super) is_volatile: bool,
    /// The index of a private variable.
    pub(super) variable: Option<usize>,
}

impl Origin {
    pub(super) fn at(base: Value, object: Option<Arc<Object>>) -> Self {
        Self {
            base,
            offset: Some(0),
            object,
            is_constant: false,
            is_volatile: false,
            variable: None,
        }
    }

    /// Whether `size` bytes at a further `offset` are sure to lie in the object.
    pub(super) fn holds(&self, offset: u64, size: u64) -> bool {
        let end = self.offset.and_then(|start| start.checked_add(offset)?.checked_add(size));
        end.zip(self.object.as_ref()).is_some_and(|(end, object)| end <= object.size)
    }

    pub(super) fn space(&self) -> Option<Space> {
        self.object.as_ref().map(|object| object.space)
    }
}

#[derive(Clone)]
pub(super) struct Pointer {
    pub(super) ty: Id,
    pub(super) address: Value,
    pub(super) origin: Option<Origin>,
}

impl Pointer {
    pub(super) fn to(ty: Id, origin: Origin) -> Self {
        Self { ty, address: origin.base, origin: Some(origin) }
    }
}

impl From<Pointer> for Operand {
    fn from(Pointer { ty, address, origin }: Pointer) -> Self {
        Self { ty, scalar: Scalar::Pointer, lanes: smallvec![address], origin }
    }
}

impl Operand {
    pub(super) fn into_pointer(self) -> Result<Pointer> {
        ensure!(self.scalar == Scalar::Pointer && self.lanes.len() == 1, "a pointer is needed");
        Ok(Pointer { ty: self.ty, address: self.lanes[0], origin: self.origin })
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn machine_types(&self, ty: Id) -> Result<SmallVec<[Type; 4]>> {
        Ok(self.image.types.leaves(ty)?.iter().map(|leaf| leaf.scalar.machine_type()).collect())
    }

    pub(super) fn points_into(&self, ty: Id, class: StorageClass) -> bool {
        self.image
            .types
            .get(ty)
            .is_ok_and(|ty| matches!(ty.kind, Kind::Pointer(own, _) if own == class))
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    /// Gives lanes a type, which they must suit.
    pub(super) fn typed(&self, ty: Id, lanes: Lanes) -> Result<Operand> {
        let leaves = self.image.types.leaves(ty)?;
        let wanted = leaves.iter().map(|leaf| leaf.scalar.machine_type());
        let found = lanes.iter().map(|&lane| self.type_of(lane));
        ensure!(wanted.eq(found), "a value does not have the type %{ty}");
        let scalar = leaves.first().map_or(Scalar::Bool, |leaf| leaf.scalar);
        Ok(Operand { ty, scalar, lanes, origin: None })
    }

    /// The same value as another type of the same machine types.
    pub(super) fn retyped(&self, ty: Id, operand: Operand) -> Result<Operand> {
        Ok(Operand { origin: operand.origin, ..self.typed(ty, operand.lanes)? })
    }

    pub(super) fn define(&mut self, id: Id, operand: impl Into<Operand>) {
        self.activation.values.insert(id, operand.into());
    }

    pub(super) fn define_lanes(&mut self, ty: Id, id: Id, lanes: Lanes) -> Result<()> {
        let operand = self.typed(ty, lanes)?;
        self.define(id, operand);
        Ok(())
    }

    /// A value for a use that keeps track of its origin.
    pub(super) fn tracked(&mut self, id: Id) -> Result<Operand> {
        self.check_deferred(id);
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
        self.tracked(id)?.into_pointer()
    }

    /// An integer or boolean of any width as an `I64`.
    pub(super) fn widen(&mut self, operand: &Operand, signed: bool) -> Result<Value> {
        let (&[value], Scalar::Int(_) | Scalar::Bool | Scalar::Pointer) =
            (&operand.lanes[..], operand.scalar)
        else {
            bail!("an integer is needed");
        };
        let width = bit_width(operand.scalar);
        let spare = i64::from(64 - width);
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
            self.builder.ins().sextend(I64, value)
        } else {
            let wide = self.resize(value, I64);
            let raised = self.builder.ins().ishl_imm_u(wide, spare);
            self.builder.ins().sshr_imm_u(raised, spare)
        })
    }

    pub(super) fn integer(&mut self, id: Id, signed: bool) -> Result<Value> {
        let operand = self.operand(id)?;
        self.widen(&operand, signed)
    }

    pub(super) fn known(&self, value: Value) -> Option<u64> {
        constant_of(&self.builder.func.dfg, value)
    }

    pub(super) fn word(&mut self, bits: u64) -> Value {
        self.builder.ins().iconst(I64, bits as i64)
    }

    pub(super) fn number(&mut self, ty: Type, bits: u64) -> Value {
        match ty {
            F32 => self.builder.ins().f32const(Ieee32::with_bits(bits as u32)),
            F64 => self.builder.ins().f64const(Ieee64::with_bits(bits)),
            _ => self.builder.ins().iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64),
        }
    }

    pub(super) fn zeros(&mut self, ty: Id) -> Result<Lanes> {
        Ok(self.machine_types(ty)?.into_iter().map(|ty| self.number(ty, 0)).collect())
    }

    /// The same bits as another type, cut short or padded with zeros.
    pub(super) fn resize(&mut self, mut value: Value, to: Type) -> Value {
        let from = self.type_of(value);
        if from == to {
            return value;
        }
        if from.is_float() {
            value = self.builder.ins().bitcast(from.as_int(), MemFlagsData::new(), value);
        }
        if from.bits() < to.bits() {
            value = self.builder.ins().uextend(to.as_int(), value);
        } else if from.bits() > to.bits() {
            value = self.builder.ins().ireduce(to.as_int(), value);
        }
        if to.is_float() {
            self.builder.ins().bitcast(to, MemFlagsData::new(), value)
        } else {
            value
        }
    }

    /// Bits as a `scalar`, with its spare bits zero.
    pub(super) fn narrow(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = scalar.machine_type();
        match scalar {
            Scalar::Bool => self.truth(value),
            Scalar::Int(bits) if u32::from(bits) != ty.bits() => {
                let value = self.resize(value, ty);
                self.builder.ins().band_imm_u(value, (u64::MAX >> (64 - bits)) as i64)
            }
            _ => self.resize(value, ty),
        }
    }

    pub(super) fn truth(&mut self, value: Value) -> Value {
        let bits = self.resize(value, self.type_of(value).as_int());
        self.builder.ins().icmp_imm_u(IntCC::NotEqual, bits, 0)
    }

    pub(super) fn condition(&mut self, id: Id) -> Result<Value> {
        match self.operand(id)?.lanes[..] {
            [value] if self.type_of(value) == I8 => Ok(value),
            _ => bail!("%{id} is not a boolean"),
        }
    }

    /// A field of the context that stays the same while a group runs.
    pub(super) fn context_field(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, CONSTANT, self.context, offset as i32)
    }

    pub(super) fn advance(&mut self, address: Value, offset: u64) -> Value {
        if offset == 0 { address } else { self.builder.ins().iadd_imm_s(address, offset as i64) }
    }

    fn global(&mut self, id: Id) -> Result<Operand> {
        let image = self.image;
        let (ty, constant) = image.constant(id)?;
        if let (Constant::Address { symbol, offset }, Some(Scalar::Pointer)) =
            (&constant, image.types.get(ty)?.scalar())
        {
            let mut pointer = Pointer { ty, ..self.symbol(*symbol)? };
            self.move_pointer(&mut pointer, *offset);
            return Ok(pointer.into());
        }
        let leaves = image.types.leaves(ty)?;
        let mut lanes: SmallVec<[Option<Value>; 4]> = smallvec![None; leaves.len()];
        image.visit_scalars(ty, &constant, 0, &mut |scalar, value, offset| {
            let lane = leaves.partition_point(|leaf| leaf.offset < offset);
            lanes[lane] = Some(self.scalar_constant(scalar, value)?);
            Ok(())
        })?;
        let lanes = lanes
            .iter()
            .zip(&leaves)
            .map(|(lane, leaf)| lane.unwrap_or_else(|| self.number(leaf.scalar.machine_type(), 0)));
        let lanes = lanes.collect();
        self.typed(ty, lanes)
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
        let image = self.image;
        if let Some(&Global::Variable(index)) = image.globals.get(&id)
            && let Some(built_in) = image.variables[index].built_in
        {
            return self.built_in_variable(built_in, &image.variables[index]);
        }
        ensure!(
            !image.lacking_built_ins.contains(&id),
            "the built-in `{}` is not supported",
            image.name(id).unwrap_or_else(|| format!("%{id}").into())
        );
        let (owner, id) = self.shared.nodes[self.activation.node].program.definition(id)?;
        let weak = Arc::downgrade(&owner);
        if !self.shared.owners.iter().any(|known| known.ptr_eq(&weak)) {
            self.shared.owners.push(weak);
        }
        if let Ok(index) = owner.image.function_index(id) {
            let address = self.word(owner.storage.function_address(index));
            return Ok(Pointer { ty: 0, address, origin: None });
        }
        let index = owner.image.variable_index(id)?;
        let variable = &owner.image.variables[index];
        let describe = || Arc::new(Object::of(&owner.image, variable));
        let (base, object) = if variable.class == StorageClass::Workgroup {
            let known = self.shared.local_variables.entry((Arc::as_ptr(&owner), index));
            let (offset, object) = known
                .or_insert_with(|| {
                    let object = describe();
                    (self.shared.local.place(object.clone(), variable.alignment), object)
                })
                .clone();
            let local = self.context_field(offset_of!(Context, local));
            (self.advance(local, offset), object)
        } else {
            let stored =
                owner.storage.variable(index).ok_or_else(|| error!("%{id} has no memory"))?;
            (self.word(stored.address), describe())
        };
        let is_volatile = owner.image.decorations.of(id).volatile;
        Ok(Pointer::to(0, Origin { is_volatile, ..Origin::at(base, Some(object)) }))
    }
}
