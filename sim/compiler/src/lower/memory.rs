//! Variables, pointer arithmetic, and loads and stores.

use smallvec::smallvec;
use spirv::{MemoryAccess, Op, StorageClass};
use zesim_contract::{AccessKind, Object, Space};

use super::access::Manner;
use super::lowerer::Lowerer;
use super::state::{Operand, Origin, Pointer, SMALL_BYTES};
use crate::decode::types::{Kind, Leaf};
use crate::decode::{Global, Id, Instruction, Variable};
use crate::error::Result;
use crate::ir::Value;
use crate::ops::Scalar;

impl Lowerer<'_, '_> {
    pub(super) fn memory(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [first, second] = instruction.first()?;
        let word = |index| instruction.word(index);
        let result: Operand = match instruction.op {
            Op::Store => {
                let pointer = self.pointer(first)?;
                if let Some((ty, vector)) = self.long_value(second)? {
                    let to = self.contents(ty, pointer)?;
                    return self.store_vector(vector, &to, self.manner(instruction.from(2), ty)?);
                }
                let value = self.operand(second)?;
                return self.store(&pointer, &value, self.manner(instruction.from(2), value.ty)?);
            }
            Op::LifetimeStart => return self.start_lifetime(first, second),
            Op::Variable | Op::UntypedVariableKHR => {
                self.private_variable(&self.module.variable(instruction)?)?.into()
            }
            Op::Load if let Some(shape) = self.long_shape(first) => {
                let (from, manner) =
                    (self.pointer(word(2)?)?, self.manner(instruction.from(3), first)?);
                let from = self.contents(first, from)?;
                let vector = self.load_vector(shape, &from, manner)?;
                return self.define_vector(first, second, vector);
            }
            Op::Load => {
                self.load_from(first, word(2)?, self.manner(instruction.from(3), first)?)?
            }
            Op::PtrDiff => self.pointer_difference(first, word(2)?, word(3)?)?,
            Op::SizeOf => {
                let pointer = self.pointer(word(2)?)?;
                let size = self.module.types.get(self.module.types.pointee(pointer.ty)?)?.size;
                let size = self.word(size);
                self.fitted(first, smallvec![size])?
            }
            _ => {
                let pointer = self.access_chain(instruction)?;
                self.retyped(first, pointer.into())?
            }
        };
        self.define(second, result);
        Ok(())
    }

    pub(super) fn private_variable(&mut self, variable: &Variable) -> Result<Pointer> {
        let module = self.module;
        let object = Object { space: Space::Private, ..module.object(variable) };
        let (name, index) = (object.name.clone(), self.variables.len());
        let pointer = self.new_variable(variable.ty, object, variable.alignment)?;
        let has_cells = module.types.get(variable.content)?.has_matrices;
        self.variables[index].has_cells = has_cells;
        self.fill_cells(variable.content, &pointer, name.as_ref())?;
        let Some(initialiser) = variable.initialiser else { return Ok(pointer) };
        if variable.size <= SMALL_BYTES || has_cells || !module.globals.contains_key(&initialiser) {
            let value = self.operand(initialiser)?;
            self.store(&pointer, &value, Manner::default())?;
            return Ok(pointer);
        }
        self.clear(&pointer, variable.size);
        let value = module.constant(initialiser)?.1;
        let opened = self.open(&pointer, variable.size, AccessKind::Write, Manner::default());
        module.visit_scalars(variable.content, &value, 0, &mut |scalar, value, offset| {
            let value = self.scalar_constant(scalar, value)?;
            self.write_leaf(&opened, Leaf { scalar, offset }, value);
            self.check_size()
        })?;
        Ok(pointer)
    }

    fn start_lifetime(&mut self, pointer: Id, size: u32) -> Result<()> {
        if let Some(origin @ Origin { offset: Some(0), object: Some(object), .. }) =
            &self.pointer(pointer)?.origin
            && u64::from(size) == object.size
        {
            self.forget(origin);
        }
        Ok(())
    }

    pub(super) fn move_pointer(&mut self, pointer: &mut Pointer, distance: u64) {
        pointer.address = self.advance(pointer.address, distance);
        if let Some(origin) = &mut pointer.origin {
            origin.offset = origin.offset.map(|offset| offset.wrapping_add(distance));
        }
    }

    /// The pointer `index` steps of `stride` bytes further on.
    pub(super) fn element(&mut self, mut pointer: Pointer, index: Value, stride: u64) -> Pointer {
        if let Some(index) = self.known(index) {
            self.move_pointer(&mut pointer, index.wrapping_mul(stride));
            return pointer;
        }
        let distance = self.builder.imul_imm(index, stride);
        pointer.address = self.builder.iadd(pointer.address, distance);
        if let Some(origin) = &mut pointer.origin {
            origin.offset = None;
        }
        pointer
    }

    fn access_chain(&mut self, instruction: Instruction<'_>) -> Result<Pointer> {
        let (untyped, has_element) = match instruction.op {
            Op::AccessChain | Op::InBoundsAccessChain => (false, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (false, true),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => (true, false),
            _ => (true, true),
        };
        let types = &self.module.types;
        let base = 2 + usize::from(untyped);
        let mut pointer = self.pointer(instruction.word(base)?)?;
        let mut ty = if untyped { instruction.word(2)? } else { types.pointee(pointer.ty)? };
        for (position, &id) in instruction.from(base + 1).iter().enumerate() {
            if position > 0 || !has_element {
                if let Kind::Struct(_) = types.get(ty)?.kind {
                    let offset;
                    (ty, offset) = types.member(ty, self.module.integer(id)?)?;
                    self.move_pointer(&mut pointer, offset);
                    continue;
                }
                if types.is_matrix(ty) {
                    pointer = self.contents(ty, pointer)?;
                }
                ty = types.member(ty, 0)?.0;
            }
            let index = self.integer(id, true)?;
            pointer = self.element(pointer, index, types.get(ty)?.size);
        }
        Ok(pointer)
    }

    fn pointer_difference(&mut self, ty: Id, left: Id, right: Id) -> Result<Operand> {
        let left = self.operand(left)?.into_pointer()?;
        let right = self.operand(right)?.into_pointer()?;
        let stride = match self.module.types.pointer(left.ty)?.1 {
            Some(pointee) => self.module.types.get(pointee)?.size.max(1),
            None => 1,
        };
        let bytes = self.builder.isub(left.address, right.address);
        let stride = self.word(stride);
        let elements = self.builder.sdiv(bytes, stride);
        self.fitted(ty, smallvec![elements])
    }

    /// What an instruction's memory operands say. Without them, a value is aligned as its type is.
    fn manner(&self, operands: &[u32], ty: Id) -> Result<Manner> {
        let has = |flag: MemoryAccess| operands.first().is_some_and(|mask| mask & flag.bits() != 0);
        let alignment = match operands.get(1) {
            Some(&claimed) if has(MemoryAccess::ALIGNED) => claimed.into(),
            _ => self.module.types.get(ty)?.alignment,
        };
        Ok(Manner { is_volatile: has(MemoryAccess::VOLATILE), ..Manner::aligned(alignment) })
    }

    fn load_from(&mut self, ty: Id, id: Id, manner: Manner) -> Result<Operand> {
        if let Some(&Global::Variable(index)) = self.module.globals.get(&id)
            && let Some(built_in) = self.module.variables[index].built_in
        {
            return self.built_in_value(built_in, ty);
        }
        let pointer = self.pointer(id)?;
        self.load(ty, &pointer, manner)
    }

    pub(super) fn load(&mut self, ty: Id, pointer: &Pointer, manner: Manner) -> Result<Operand> {
        let pointer = &self.contents(ty, pointer.clone())?;
        let components = self.read(pointer, &self.module.types.leaves(ty)?, manner);
        let mut value = self.typed(ty, components)?;
        if let (&[address], Scalar::Pointer) = (&value.components[..], value.scalar)
            && let Some(origin) = &pointer.origin
            && origin.space == Some(Space::Argument)
            && origin.holds(0, 8)
        {
            let is_constant = self.points_into(ty, StorageClass::UniformConstant);
            let space = if self.points_into(ty, StorageClass::Workgroup) {
                Space::Local
            } else {
                Space::Global
            };
            value.origin =
                Some(Origin { is_constant, space: Some(space), ..Origin::at(address, None) });
        }
        Ok(value)
    }

    fn store(&mut self, pointer: &Pointer, value: &Operand, manner: Manner) -> Result<()> {
        let pointer = &self.contents(value.ty, pointer.clone())?;
        self.write(pointer, &self.module.types.leaves(value.ty)?, &value.components, manner);
        Ok(())
    }
}
