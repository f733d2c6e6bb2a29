//! Copies, and casts between storage classes. A generic pointer is a plain address.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, Value};
use smallvec::smallvec;
use spirv::{MemorySemantics, Op, StorageClass};

use super::Lowerer;
use super::inputs::Inputs;
use super::ir::Pseudo;
use super::private::{SMALL_BYTES, cover};
use super::value::{Origin, Pointer};
use crate::error::{Result, bail};
use crate::image::Id;
use crate::ops::{Access, Lanes};
use crate::run::{Action, Context, Space};

impl Lowerer<'_, '_> {
    pub(super) fn transfer(&mut self, inputs: &Inputs) -> Result<Lanes> {
        match inputs.op {
            Op::Unreachable => drop(self.service(Action::Unreachable, &[])),
            Op::CopyMemory | Op::CopyMemorySized => {
                let (to, from) = (self.pointer_input(inputs, 0)?, self.pointer_input(inputs, 1)?);
                let size = if inputs.op == Op::CopyMemory {
                    let size = self.pointee_size(&to).or_else(|_| self.pointee_size(&from))?;
                    self.word(size)
                } else {
                    self.integer_input(inputs, 2)?
                };
                self.copy(&to, &from, size);
            }
            Op::GenericPtrMemSemantics => {
                let pointer = self.pointer_input(inputs, 0)?;
                let is_local = self.points_to(&pointer, StorageClass::Workgroup);
                let local = self.word(MemorySemantics::WORKGROUP_MEMORY.bits().into());
                let global = self.word(MemorySemantics::CROSS_WORKGROUP_MEMORY.bits().into());
                return Ok(smallvec![self.builder.ins().select(is_local, local, global)]);
            }
            Op::GroupAsyncCopy | Op::UntypedGroupAsyncCopyKHR => return self.group_copy(inputs),
            op => bail!("Op{op:?} needs a result"),
        }
        Ok(Lanes::new())
    }

    fn pointee_size(&self, pointer: &Pointer) -> Result<u64> {
        Ok(self.image.types.get(self.image.types.pointee(pointer.ty)?)?.size)
    }

    /// The two ranges may overlap.
    pub(super) fn copy(&mut self, to: &Pointer, from: &Pointer, size: Value) {
        let Some(bytes) = self.known(size).filter(|&bytes| bytes <= SMALL_BYTES) else {
            self.note_use(from, None, false);
            self.note_use(to, None, true);
            self.check(from, size, Access::Read);
            self.check(to, size, Access::Write);
            return self.call_c(libc::memmove as *const (), [to.address, from.address, size]);
        };
        self.access(from, bytes, Access::Read);
        self.access(to, bytes, Access::Write);
        let pieces = self.register_pieces(to, bytes).or_else(|| self.register_pieces(from, bytes));
        let pieces = pieces.unwrap_or_else(|| cover(0, bytes).collect());
        let values: Lanes = pieces.iter().map(|&piece| self.read_piece(from, piece)).collect();
        for (&(offset, _), value) in pieces.iter().zip(values) {
            self.write_piece(to, offset, value);
        }
    }

    /// Zeroes a new variable.
    pub(super) fn clear(&mut self, variable: &Pointer, size: u64) {
        self.note_use(variable, None, true);
        let arguments = [variable.address, self.word(0), self.word(size)];
        self.call_c(libc::memset as *const (), arguments);
    }

    fn call_c(&mut self, function: *const (), arguments: [Value; 3]) {
        let mut signature = Signature::new(self.builder.func.signature.call_conv);
        signature.params = vec![AbiParam::new(I64); arguments.len()];
        let signature = self.builder.import_signature(signature);
        let callee = self.word(function as u64);
        self.builder.ins().call_indirect(signature, callee, &arguments);
    }

    /// The first work-item copies everything. Waiting for the event is a barrier.
    fn group_copy(&mut self, inputs: &Inputs) -> Result<Lanes> {
        let (to, from) = (self.pointer_input(inputs, 1)?, self.pointer_input(inputs, 2)?);
        let (size, rest) = if inputs.op == Op::GroupAsyncCopy {
            let size = self.pointee_size(&to)?;
            (self.word(size), 3)
        } else {
            (self.integer_input(inputs, 3)?, 4)
        };
        let count = self.integer_input(inputs, rest)?;
        let stride = self.integer_input(inputs, rest + 1)?;
        let to_local = self.points_into(to.ty, StorageClass::Workgroup);
        let is_sub_group = self.known_input(inputs, 0)? == Some(spirv::Scope::Subgroup as u64);
        let item = if is_sub_group { self.lane_id() } else { self.pseudo_value(Pseudo::Item) };
        let zero = self.word(0);
        let count = self.builder.ins().select(item, zero, count);

        let [test, step, done] = [(); 3].map(|()| self.builder.create_block());
        let index = self.builder.append_block_param(test, I64);
        self.builder.ins().jump(test, &[zero.into()]);
        self.builder.switch_to_block(test);
        let more = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, count);
        self.builder.ins().brif(more, step, &[], done, &[]);
        self.builder.switch_to_block(step);
        let dense = self.builder.ins().imul(index, size);
        let strided = self.builder.ins().imul(dense, stride);
        let to = self.element(to, if to_local { dense } else { strided }, 1);
        let from = self.element(from, if to_local { strided } else { dense }, 1);
        self.copy(&to, &from, size);
        let next = self.builder.ins().iadd_imm_u(index, 1);
        self.builder.ins().jump(test, &[next.into()]);
        self.builder.switch_to_block(done);
        Ok(smallvec![self.word(1)])
    }

    pub(super) fn cast(&mut self, inputs: &Inputs, ty: Id) -> Result<Pointer> {
        let pointer = self.pointer_input(inputs, 0)?;
        if inputs.op != Op::GenericCastToPtrExplicit {
            return Ok(pointer);
        }
        let matches = self.points_to(&pointer, self.image.types.pointer(ty)?.0);
        let null = self.word(0);
        let address = self.builder.ins().select(matches, pointer.address, null);
        Ok(Pointer { ty, address, origin: None })
    }

    fn points_to(&mut self, pointer: &Pointer, class: StorageClass) -> Value {
        self.escape(pointer.origin.as_ref());
        // An index may have taken the address far from its variable.
        let known = pointer.origin.as_ref().filter(|origin| origin.object.is_some());
        let address = known.map_or(pointer.address, |origin: &Origin| origin.base);
        let mut within = |start, end| {
            let (start, end) = (self.context_field(start), self.context_field(end));
            let offset = self.builder.ins().isub(address, start);
            let size = self.builder.ins().isub(end, start);
            self.builder.ins().icmp(IntCC::UnsignedLessThan, offset, size)
        };
        let [local, private] = [offset_of!(Context, local), offset_of!(Context, private)];
        let end = offset_of!(Context, stack_end);
        match class {
            StorageClass::Workgroup => within(local, private),
            StorageClass::Function => within(private, end),
            _ => {
                let elsewhere = within(local, end);
                self.builder.ins().bxor_imm_u(elsewhere, 1)
            }
        }
    }

    /// Whether only the thread that runs this work-group can reach the memory.
    pub(super) fn is_unshared(&self, pointer: &Pointer) -> bool {
        let space = pointer.origin.as_ref().and_then(Origin::space);
        matches!(space, Some(Space::Local | Space::Private))
            || self.points_into(pointer.ty, StorageClass::Workgroup)
    }
}
