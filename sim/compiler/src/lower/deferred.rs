//! Reads of local memory that are checked where their value matters, not where they happen.
//!
//! Real kernels let spare work-items read past a local array and then mask the outcome, as in
//! `(tile[i + 1] == tile[i] + 1) & (i < n)`. No result depends on such a read, and no device faults
//! on it. So an integer that feeds a logical operation carries its read along, and the read is
//! checked at any other use, unless the operation's other operand has settled the answer.

use std::mem::offset_of;

use smallvec::{SmallVec, smallvec};
use spirv::{Op, StorageClass};

use super::access::Manner;
use super::lowerer::Lowerer;
use super::state::{Pointer, Read};
use crate::decode::types::stored_size;
use crate::decode::{Id, Instruction};
use crate::error::Result;
use crate::ir::IntCC;
use crate::ops::Scalar;
use zesim_contract::context::LOCAL;
use zesim_contract::{AccessKind, Context, Space};
use zesim_control::Check;

/// How many instructions may lie between a read and its logical operation.
const REACH: usize = 256;
/// A value carries no more reads than this.
const READS: usize = 4;

/// The result and the operands of an instruction that passes reads on.
fn carrier(instruction: Instruction<'_>) -> Option<(Id, [Id; 2])> {
    let is_comparison = (Op::IEqual..=Op::SLessThanEqual).contains(&instruction.op);
    let carries = matches!(instruction.op, Op::IAdd | Op::ISub | Op::LogicalAnd | Op::LogicalOr);
    match *instruction.words {
        [_, id, left, right] if carries || is_comparison => Some((id, [left, right])),
        _ => None,
    }
}

impl Lowerer<'_, '_> {
    /// Lowers the instruction if it makes or carries such a read, and returns whether it did.
    /// `next` is the position after it.
    pub(super) fn defer(&mut self, instruction: Instruction<'_>, next: usize) -> Result<bool> {
        match (instruction.op, instruction.words) {
            _ if !self.checks(Check::Bounds) => Ok(false),
            (Op::Load, &[ty, id, pointer, ..]) => self.defer_read(ty, id, pointer, next),
            _ => self.carry(instruction),
        }
    }

    fn feeds_logic(&self, id: Id, mut position: usize) -> bool {
        let mut derived: SmallVec<[Id; 8]> = smallvec![id];
        let following =
            (0..REACH).map_while(|_| Instruction::read(&self.module.words, &mut position).ok());
        following.filter_map(|it| Some((it.op, carrier(it)?))).any(|(op, (result, operands))| {
            let is_fed = operands.iter().any(|operand| derived.contains(operand));
            derived.extend(is_fed.then_some(result));
            is_fed && matches!(op, Op::LogicalAnd | Op::LogicalOr)
        })
    }

    fn defer_read(&mut self, ty: Id, id: Id, pointer: Id, next: usize) -> Result<bool> {
        let Some(scalar @ Scalar::Int(8 | 16 | 32 | 64)) = self.module.types.get(ty)?.scalar()
        else {
            return Ok(false);
        };
        // Only computed pointers can be out of bounds, and looking one up emits nothing.
        let pointer =
            self.activation.values.get(&pointer).cloned().and_then(|it| it.into_pointer().ok());
        let is_local = |it: &Pointer| self.points_into(it.ty, StorageClass::Workgroup);
        let Some(pointer) = pointer.filter(|it| is_local(it) && self.feeds_logic(id, next)) else {
            return Ok(false);
        };
        let (start, end) =
            (self.builder.context_address(LOCAL), self.builder.field(offset_of!(Context, frames)));
        let offset = self.builder.isub(pointer.address, start);
        let room = self.builder.isub(end, start);
        let is_mapped = self.builder.icmp(IntCC::UnsignedLessThan, offset, room);
        let address = self.builder.select(is_mapped, pointer.address, start);
        let value = self.read_unchecked(Space::Local, address, scalar.machine_type());
        self.define_components(ty, id, smallvec![value])?;
        let (size, position) = (stored_size(scalar), self.activation.position);
        self.activation.unchecked.insert(id, vec![Read { pointer, size, position, matters: None }]);
        Ok(true)
    }

    fn carry(&mut self, instruction: Instruction<'_>) -> Result<bool> {
        let Some((id, operands)) = carrier(instruction) else { return Ok(false) };
        let carried = operands.map(|it| self.activation.unchecked.get(&it).map_or(0, Vec::len));
        if !(1..=READS).contains(&carried.iter().sum()) {
            return Ok(false);
        }
        // Hidden meanwhile, so that this use does not check them.
        let mut unchecked = std::mem::take(&mut self.activation.unchecked);
        self.core_operation(instruction)?;
        let mut reads: Vec<Read> =
            operands.iter().filter_map(|it| unchecked.get(it)).flatten().cloned().collect();
        if let (Op::LogicalAnd | Op::LogicalOr, Some(clean)) =
            (instruction.op, carried.iter().position(|&count| count == 0))
        {
            let other = self.condition(operands[clean])?;
            let settles = u64::from(instruction.op == Op::LogicalOr);
            let is_open = self.builder.icmp_imm(IntCC::NotEqual, other, settles);
            for read in &mut reads {
                let both = read.matters.map(|matters| self.builder.band(matters, is_open));
                read.matters = both.or(Some(is_open));
            }
        }
        unchecked.insert(id, reads);
        self.activation.unchecked = unchecked;
        Ok(true)
    }

    /// Checks the reads that a value was computed from, now that it is used.
    pub(super) fn check_deferred(&mut self, id: Id) {
        for read in self.activation.unchecked.get(&id).cloned().unwrap_or_default() {
            let after = read.matters.map(|matters| {
                let (check, after) = (self.builder.create_block(), self.builder.create_block());
                self.builder.brif(matters, check, &[], after, &[]);
                self.builder.switch_to_block(check);
                after
            });
            let here = std::mem::replace(&mut self.activation.position, read.position);
            self.open(&read.pointer, read.size, AccessKind::Read, Manner::default());
            self.activation.position = here;
            if let Some(after) = after {
                self.builder.jump(after, &[]);
                self.builder.switch_to_block(after);
            }
        }
    }
}
