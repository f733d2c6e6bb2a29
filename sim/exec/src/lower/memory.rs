//! Variables, pointer arithmetic, and checked loads and stores.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Value};
use smallvec::smallvec;
use spirv::{MemoryAccess, Op, StorageClass};

use super::Lowerer;
use super::ir::Pseudo;
use super::private::{Piece, SMALL_BYTES, cover};
use super::value::{Operand, Origin, Pointer};
use crate::compile::{CONSTANT, UNALIGNED};
use crate::error::Result;
use crate::image::types::{Kind, Leaf, stored_size};
use crate::image::{Global, Id, Instruction};
use crate::ops::{Access, Lanes, Scalar};
use crate::run::{Action, Checked, Object, Provenance, Space};

/// The bytes from the start of a value to the end of its last scalar.
pub(super) fn extent(leaves: &[Leaf]) -> u64 {
    leaves.last().map_or(0, |leaf| leaf.offset + stored_size(leaf.scalar))
}

impl Lowerer<'_, '_> {
    pub(super) fn memory(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [first, second] = instruction.first()?;
        let word = |index| instruction.word(index);
        let result: Operand = match instruction.op {
            Op::Store => {
                let (pointer, value) = (self.pointer(first)?, self.operand(second)?);
                return self.store(&pointer, &value);
            }
            Op::LifetimeStart => return self.start_lifetime(first, second),
            Op::Variable | Op::UntypedVariableKHR => self.variable(instruction)?.into(),
            Op::Load => {
                let volatile = word(3).is_ok_and(|mask| mask & MemoryAccess::VOLATILE.bits() != 0);
                self.load_from(first, word(2)?, volatile)?
            }
            Op::PtrDiff => self.pointer_difference(first, word(2)?, word(3)?)?,
            Op::SizeOf => {
                let pointer = self.pointer(word(2)?)?;
                let size = self.image.types.get(self.image.types.pointee(pointer.ty)?)?.size;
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

    fn variable(&mut self, instruction: Instruction<'_>) -> Result<Pointer> {
        let image = self.image;
        let variable = image.variable(instruction)?;
        let object = Object { space: Space::Private, ..Object::of(image, &variable) };
        let pointer = self.new_variable(variable.ty, object, variable.alignment)?;
        let Some(initialiser) = variable.initialiser else { return Ok(pointer) };
        if variable.size <= SMALL_BYTES || !image.globals.contains_key(&initialiser) {
            let value = self.operand(initialiser)?;
            self.store(&pointer, &value)?;
            return Ok(pointer);
        }
        self.clear(&pointer, variable.size);
        let value = image.constant(initialiser)?.1;
        image.visit_scalars(variable.content, &value, 0, &mut |scalar, value, offset| {
            let value = self.scalar_constant(scalar, value)?;
            self.write_leaf(&pointer, Leaf { scalar, offset }, value);
            self.check_size()
        })?;
        Ok(pointer)
    }

    fn start_lifetime(&mut self, pointer: Id, size: u32) -> Result<()> {
        if let Some(Origin { variable: Some(index), offset: Some(0), object: Some(object), .. }) =
            self.pointer(pointer)?.origin
            && u64::from(size) == object.size
        {
            self.forget(index);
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
        let distance = match stride {
            1 => index,
            _ if stride.is_power_of_two() => {
                self.builder.ins().ishl_imm_u(index, i64::from(stride.ilog2()))
            }
            _ => self.builder.ins().imul_imm_u(index, stride as i64),
        };
        pointer.address = self.builder.ins().iadd(pointer.address, distance);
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
        let types = &self.image.types;
        let base = 2 + usize::from(untyped);
        let mut pointer = self.pointer(instruction.word(base)?)?;
        let mut ty = if untyped { instruction.word(2)? } else { types.pointee(pointer.ty)? };
        for (position, &id) in instruction.from(base + 1).iter().enumerate() {
            if position > 0 || !has_element {
                if let Kind::Struct(_) = types.get(ty)?.kind {
                    let offset;
                    (ty, offset) = types.member(ty, self.image.integer(id)?)?;
                    self.move_pointer(&mut pointer, offset);
                    continue;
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
        let stride = match self.image.types.pointer(left.ty)?.1 {
            Some(pointee) => self.image.types.get(pointee)?.size.max(1),
            None => 1,
        };
        let bytes = self.builder.ins().isub(left.address, right.address);
        let elements = self.builder.ins().sdiv_imm_s(bytes, stride as i64);
        self.fitted(ty, smallvec![elements])
    }

    /// Emits the check of an access of `size` bytes, unless it is sure to pass.
    pub(super) fn check(&mut self, pointer: &Pointer, size: Value, access: Access) {
        let bytes = self.known(size);
        if !self.shared.variant.checks || bytes == Some(0) {
            return;
        }
        let writes = access == Access::Write;
        let is_constant =
            |origin: &Origin| origin.is_constant || origin.space() == Some(Space::Constant);
        let is_forbidden = writes
            && (pointer.origin.as_ref().is_some_and(is_constant)
                || self.points_into(pointer.ty, StorageClass::UniformConstant));
        let provenance = match &pointer.origin {
            Some(origin @ Origin { object: Some(object), .. }) => {
                let inside = bytes.is_some_and(|bytes| origin.holds(0, bytes));
                if inside && !is_forbidden {
                    return;
                }
                Provenance::Object(object.clone())
            }
            Some(_) => Provenance::Argument,
            None => Provenance::Unknown,
        };
        let key = match provenance {
            Provenance::Object(_) => 0,
            _ => self.cache_key(pointer.address),
        };
        let base =
            pointer.origin.as_ref().map(|origin| origin.base).unwrap_or_else(|| self.word(0));
        let site =
            self.site(Action::Access(Checked { writes, is_forbidden, bytes, provenance, key }));
        self.pseudo(Pseudo::Check(site), &[pointer.address, size, base], &[]);
    }

    fn cache_key(&mut self, mut address: Value) -> u32 {
        let dfg = &self.builder.func.dfg;
        // A few steps find the base of any real access chain.
        for _ in 0..8 {
            match dfg.value_def(address).inst().map(|inst| dfg.insts[inst]) {
                Some(InstructionData::Binary { opcode: Opcode::Iadd, args }) => address = args[0],
                _ => break,
            }
        }
        *self.cache_keys.entry(address).or_insert_with(|| {
            self.shared.cache_keys += 1;
            self.shared.cache_keys
        })
    }

    /// Prepares an access of `size` bytes that is then done piece by piece.
    pub(super) fn access(&mut self, pointer: &Pointer, size: u64, access: Access) {
        self.note_use(pointer, Some(size), access == Access::Write);
        let size = self.word(size);
        self.check(pointer, size, access);
    }

    pub(super) fn read_piece(&mut self, pointer: &Pointer, (offset, ty): Piece) -> Value {
        if let Some(value) = self.read_registers(pointer, (offset, ty)) {
            return value;
        }
        let is_fixed = pointer.origin.as_ref().is_some_and(|origin| {
            matches!(origin.space(), Some(Space::Argument | Space::Constant))
                && origin.holds(offset, ty.bytes().into())
        });
        let (address, offset) = self.displaced(pointer, offset);
        self.builder.ins().load(ty, if is_fixed { CONSTANT } else { UNALIGNED }, address, offset)
    }

    pub(super) fn write_piece(&mut self, pointer: &Pointer, offset: u64, value: Value) {
        if self.write_registers(pointer, offset, value).is_none() {
            let (address, offset) = self.displaced(pointer, offset);
            self.builder.ins().store(UNALIGNED, value, address, offset);
        }
    }

    fn displaced(&mut self, pointer: &Pointer, offset: u64) -> (Value, i32) {
        match i32::try_from(offset) {
            Ok(offset) => (pointer.address, offset),
            Err(_) => (self.advance(pointer.address, offset), 0),
        }
    }

    fn read_leaf(&mut self, pointer: &Pointer, Leaf { scalar, offset }: Leaf) -> Value {
        let ty = scalar.machine_type();
        let size = stored_size(scalar);
        let bits = if size == u64::from(ty.bytes()) {
            self.note_piece(pointer, (offset, ty));
            self.read_piece(pointer, (offset, ty))
        } else {
            cover(offset, offset + size).fold(self.word(0), |bits, piece| {
                let part = self.read_piece(pointer, piece);
                let part = self.resize(part, I64);
                let part = self.builder.ins().ishl_imm_u(part, (piece.0 - offset) as i64 * 8);
                self.builder.ins().bor(bits, part)
            })
        };
        self.narrow(bits, scalar)
    }

    fn write_leaf(&mut self, pointer: &Pointer, Leaf { scalar, offset }: Leaf, value: Value) {
        let ty = scalar.machine_type();
        let size = stored_size(scalar);
        if size == u64::from(ty.bytes()) {
            self.note_piece(pointer, (offset, ty));
            return self.write_piece(pointer, offset, value);
        }
        for (start, ty) in cover(offset, offset + size) {
            let part = self.builder.ins().ushr_imm_u(value, (start - offset) as i64 * 8);
            let part = self.resize(part, ty);
            self.write_piece(pointer, start, part);
        }
    }

    pub(super) fn read(&mut self, pointer: &Pointer, leaves: &[Leaf]) -> Lanes {
        self.access(pointer, extent(leaves), Access::Read);
        leaves.iter().map(|&leaf| self.read_leaf(pointer, leaf)).collect()
    }

    pub(super) fn write(&mut self, pointer: &Pointer, leaves: &[Leaf], lanes: &[Value]) {
        self.access(pointer, extent(leaves), Access::Write);
        leaves.iter().zip(lanes).for_each(|(&leaf, &lane)| self.write_leaf(pointer, leaf, lane));
    }

    fn load_from(&mut self, ty: Id, id: Id, volatile: bool) -> Result<Operand> {
        if let Some(&Global::Variable(index)) = self.image.globals.get(&id)
            && let Some(built_in) = self.image.variables[index].built_in
        {
            return self.built_in_value(built_in, ty);
        }
        let pointer = self.pointer(id)?;
        let is_outside =
            |origin: &Origin| (volatile || origin.is_volatile) && origin.variable.is_none();
        if pointer.origin.as_ref().map_or(volatile, is_outside) {
            self.reload_memory();
        }
        self.load(ty, &pointer)
    }

    /// Keeps the optimiser from reusing earlier loads: it takes any atomic access for a fence.
    fn reload_memory(&mut self) {
        self.builder.ins().atomic_load(I64, UNALIGNED, self.context);
    }

    pub(super) fn load(&mut self, ty: Id, pointer: &Pointer) -> Result<Operand> {
        let lanes = self.read(pointer, &self.image.types.leaves(ty)?);
        let mut value = self.typed(ty, lanes)?;
        if let (&[address], Scalar::Pointer) = (&value.lanes[..], value.scalar)
            && let Some(origin) = &pointer.origin
            && origin.space() == Some(Space::Argument)
            && origin.holds(0, 8)
        {
            let is_constant = self.points_into(ty, StorageClass::UniformConstant);
            value.origin = Some(Origin { is_constant, ..Origin::at(address, None) });
        }
        Ok(value)
    }

    fn store(&mut self, pointer: &Pointer, value: &Operand) -> Result<()> {
        self.write(pointer, &self.image.types.leaves(value.ty)?, &value.lanes);
        Ok(())
    }
}
