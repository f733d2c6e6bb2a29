//! Copies, and casts between storage classes. A generic pointer is a plain address.

use std::mem::offset_of;

use crate::ir::Type::{I32, I64};
use smallvec::smallvec;
use spirv::{MemoryAccess, MemorySemantics, Op, StorageClass};

use super::access::Manner;
use super::inputs::Inputs;
use super::lowerer::Lowerer;
use super::state::{Origin, Pointer};
use super::state::{SMALL_BYTES, cover};
use crate::decode::Id;
use crate::error::{Result, bail, ensure};
use crate::ir::{self, IntCC, Value};
use crate::ops::Components;
use zesim_contract::AccessKind;
use zesim_contract::context::LOCAL;
use zesim_contract::{Action, Context, Probe, Space};
use zesim_control::Check;

impl Lowerer<'_, '_> {
    pub(super) fn transfer(&mut self, inputs: &Inputs) -> Result<Components> {
        match inputs.op {
            Op::Unreachable => _ = self.service(Action::Unreachable, &[]),
            Op::CopyMemory | Op::CopyMemorySized => {
                let (to, from) = (self.pointer_input(inputs, 0)?, self.pointer_input(inputs, 1)?);
                let size = if inputs.op == Op::CopyMemory {
                    let size = self.pointee_size(&to).or_else(|_| self.pointee_size(&from))?;
                    self.word(size)
                } else {
                    self.integer_input(inputs, 2)?
                };
                let operands = if inputs.op == Op::CopyMemory { 2 } else { 3 };
                let (for_target, rest) = self.claimed_alignment(inputs, operands)?;
                let for_source = match rest < inputs.len() {
                    true => self.claimed_alignment(inputs, rest)?.0,
                    false => for_target,
                };
                let manners = [self.copying(&to, for_target), self.copying(&from, for_source)];
                self.copy(&to, &from, size, manners);
            }
            Op::GenericPtrMemSemantics => {
                let pointer = self.pointer_input(inputs, 0)?;
                let is_local = self.points_to(&pointer, StorageClass::Workgroup);
                let local = self.word(MemorySemantics::WORKGROUP_MEMORY.bits().into());
                let global = self.word(MemorySemantics::CROSS_WORKGROUP_MEMORY.bits().into());
                return Ok(smallvec![self.builder.select(is_local, local, global)]);
            }
            Op::GroupAsyncCopy | Op::UntypedGroupAsyncCopyKHR => return self.group_copy(inputs),
            op => bail!("Op{op:?} needs a result"),
        }
        Ok(Components::new())
    }

    fn pointee_size(&self, pointer: &Pointer) -> Result<u64> {
        let pointee = self.module.types.get(self.module.types.pointee(pointer.ty)?)?;
        ensure!(!pointee.has_matrices, "a joint matrix can be copied only by a load and a store");
        Ok(pointee.size)
    }

    /// What the memory operands at `index` claim, and where they end.
    fn claimed_alignment(&mut self, inputs: &Inputs, index: usize) -> Result<(u32, usize)> {
        if index >= inputs.len() {
            return Ok((0, index));
        }
        let mask = MemoryAccess::from_bits_retain(self.literal_input(inputs, index)?);
        let alignment = match mask.contains(MemoryAccess::ALIGNED) {
            true => self.literal_input(inputs, index + 1)?,
            false => 0,
        };
        let bare =
            MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
        Ok((alignment, index + 1 + mask.difference(bare).bits().count_ones() as usize))
    }

    /// Only a place that the program chose is held to its claim, and only as far as a GPU cares.
    /// `memset` arrives as a copy from a constant, for which it claims its target's alignment.
    fn copying(&self, pointer: &Pointer, alignment: u32) -> Manner {
        match self.space(pointer) {
            Some(Space::Constant | Space::Argument | Space::Private) => Manner::default(),
            _ => Manner::aligned(alignment.min(16).into()),
        }
    }

    /// The two ranges may overlap.
    pub(super) fn copy(
        &mut self,
        to: &Pointer,
        from: &Pointer,
        size: Value,
        [writing, reading]: [Manner; 2],
    ) {
        let Some(bytes) = self.known(size).filter(|&bytes| bytes <= SMALL_BYTES) else {
            self.note_use(from, None, false);
            self.note_use(to, None, true);
            let read = self.describe(from, size, AccessKind::Read, reading);
            let write = self.describe(to, size, AccessKind::Write, writing);
            if self.fills_variable(to, from, size) {
                return self.copy_words([write, to.address], [read, from.address], size);
            }
            self.service(Action::Copy, &[read, write, to.address, from.address, size]);
            return;
        };
        let source = self.open(from, bytes, AccessKind::Read, reading);
        let target = self.open(to, bytes, AccessKind::Write, writing);
        let pieces = self.register_pieces(to, bytes).or_else(|| self.register_pieces(from, bytes));
        let pieces = pieces.unwrap_or_else(|| cover(0, bytes).collect());
        let values: Components =
            pieces.iter().map(|&piece| self.read_piece(&source, piece)).collect();
        for (&(offset, _), value) in pieces.iter().zip(values) {
            self.write_piece(&target, offset, value);
        }
    }

    /// Whether whole words of constant memory are copied to a private variable, as its initial value is.
    fn fills_variable(&self, to: &Pointer, from: &Pointer, size: Value) -> bool {
        to.origin.as_ref().is_some_and(|origin| origin.variable.is_some())
            && self.space(from) == Some(Space::Constant)
            && self.known(size).is_some_and(|size| size.is_multiple_of(4))
    }

    /// Takes each side's access and address. Unlike the host's copy, it lets a variable be interleaved.
    fn copy_words(&mut self, to: [Value; 2], from: [Value; 2], size: Value) {
        let ([step, done], zero) = ([(); 2].map(|()| self.builder.create_block()), self.word(0));
        let index = self.builder.append_block_param(step, I64);
        self.builder.jump(step, &[zero]);
        self.builder.switch_to_block(step);
        let (offset, next) = (self.builder.ishl_imm(index, 2), self.builder.iadd_imm(index, 1));
        let [target, source] = [to[1], from[1]].map(|start| self.builder.iadd(start, offset));
        let word = self.builder.emit(ir::Op::Load { offset: 0 }, I32, &[from[0], source]);
        self.builder.effect(ir::Op::Store { offset: 0 }, &[to[0], target, word]);
        let words = self.builder.ushr_imm(size, 2);
        let more = self.builder.icmp(IntCC::UnsignedLessThan, next, words);
        self.builder.brif(more, step, &[next], done, &[]);
        self.builder.switch_to_block(done);
    }

    /// Zeroes a new variable.
    pub(super) fn clear(&mut self, variable: &Pointer, size: u64) {
        self.note_use(variable, None, true);
        let size = self.word(size);
        let write = self.describe(variable, size, AccessKind::Write, Manner::default());
        self.service(Action::Clear, &[write, variable.address, size]);
    }

    /// The first work-item copies everything. Waiting for the event is a barrier.
    fn group_copy(&mut self, inputs: &Inputs) -> Result<Components> {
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
        let item = if is_sub_group { self.lane_id() } else { self.item() };
        let zero = self.word(0);
        let count = self.builder.select(item, zero, count);
        if self.checks(Check::Usage) {
            self.probe_if(count, Probe::StartCopy, &[]);
        }

        let [test, step, done] = [(); 3].map(|()| self.builder.create_block());
        let index = self.builder.append_block_param(test, I64);
        self.builder.jump(test, &[zero]);
        self.builder.switch_to_block(test);
        let more = self.builder.icmp(IntCC::UnsignedLessThan, index, count);
        self.builder.brif(more, step, &[], done, &[]);
        self.builder.switch_to_block(step);
        let dense = self.builder.imul(index, size);
        let strided = self.builder.imul(dense, stride);
        let to = self.element(to, if to_local { dense } else { strided }, 1);
        let from = self.element(from, if to_local { strided } else { dense }, 1);
        self.copy(&to, &from, size, [Manner { is_asynchronous: true, ..Manner::default() }; 2]);
        let next = self.builder.iadd_imm(index, 1);
        self.builder.jump(test, &[next]);
        self.builder.switch_to_block(done);
        Ok(smallvec![self.word(1)])
    }

    pub(super) fn cast(&mut self, inputs: &Inputs, ty: Id) -> Result<Pointer> {
        let pointer = self.pointer_input(inputs, 0)?;
        if inputs.op != Op::GenericCastToPtrExplicit {
            return Ok(pointer);
        }
        let matches = self.points_to(&pointer, self.module.types.pointer(ty)?.0);
        let null = self.word(0);
        let address = self.builder.select(matches, pointer.address, null);
        Ok(Pointer { ty, address, origin: None })
    }

    fn points_to(&mut self, pointer: &Pointer, class: StorageClass) -> Value {
        self.escape(pointer.origin.as_ref());
        // An index may have taken the address far from its variable.
        let known = pointer.origin.as_ref().filter(|origin| origin.object.is_some());
        let address = known.map_or(pointer.address, |origin: &Origin| origin.base);
        let local = self.builder.context_address(LOCAL);
        let [frames, end] = [offset_of!(Context, frames), offset_of!(Context, stack_end)]
            .map(|it| self.builder.field(it));
        let mut within = |start, end| {
            let offset = self.builder.isub(address, start);
            let size = self.builder.isub(end, start);
            self.builder.icmp(IntCC::UnsignedLessThan, offset, size)
        };
        match class {
            StorageClass::Workgroup => within(local, frames),
            StorageClass::Function => within(frames, end),
            _ => {
                let elsewhere = within(local, end);
                self.builder.bxor_imm(elsewhere, 1)
            }
        }
    }
}
