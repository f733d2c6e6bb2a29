//! One opcode's grammar, and the families of opcodes.

use super::{Slot, is_id_kind};
use crate::Op;
use rspirv::grammar::{OperandKind, OperandQuantifier};
use std::ops::RangeInclusive;

/// The grammar of one opcode.
pub(crate) struct Shape {
    pub name: &'static str,
    pub opcode: u16,
    pub op: Op,
    pub has_type: bool,
    pub has_result: bool,
    pub class: Class,
    /// The operands after the result type and the result id.
    pub slots: Vec<Slot>,
    /// If every operand is an id, how many there may be. Most instructions are like that.
    pub only_ids: Option<RangeInclusive<usize>>,
}

/// Where an instruction may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Type,
    Constant,
    /// Anything else that belongs before the functions.
    Global,
    /// Allowed both inside and outside functions.
    Anywhere,
    Body,
    Terminator,
}

impl Shape {
    pub(super) fn new(name: &'static str, opcode: u16, op: Op, mut slots: Vec<Slot>) -> Self {
        let has = |kind| slots.iter().any(|slot| slot.kind == kind);
        let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
        slots.drain(..usize::from(has_type) + usize::from(has_result));
        let only_ids = slots.iter().all(|slot| is_id_kind(slot.kind)).then(|| {
            let count = |wanted| slots.iter().filter(|slot| slot.quantifier == wanted).count();
            let unbounded = count(OperandQuantifier::ZeroOrMore) > 0;
            count(OperandQuantifier::One)..=if unbounded { usize::MAX } else { slots.len() }
        });
        Self { name, opcode, op, has_type, has_result, class: classify(name, op), slots, only_ids }
    }

    /// The index of the first word after the opcode, the result type and the result id.
    pub fn first_operand(&self) -> usize {
        1 + usize::from(self.has_type) + usize::from(self.has_result)
    }
}

fn classify(name: &str, op: Op) -> Class {
    use Op::*;
    match op {
        Undef | Line | NoLine | Nop => Class::Anywhere,
        _ if is_variable(op) || is_extended(op) || is_aliasing(op) => Class::Anywhere,
        Capability | Extension | ExtInstImport | MemoryModel | EntryPoint | ExecutionMode
        | ExecutionModeId | TypeForwardPointer | AsmTargetINTEL | AsmINTEL => Class::Global,
        _ if op.is_debug() || op.is_annotation() || is_continuation(op) => Class::Global,
        _ if name.starts_with("Type") => Class::Type,
        _ if is_constant(op) => Class::Constant,
        _ if rspirv::grammar::reflect::is_block_terminator(op) => Class::Terminator,
        _ => Class::Body,
    }
}

pub(crate) fn is_constant(op: Op) -> bool {
    op.is_constant() || matches!(op, Op::ConstantFunctionPointerINTEL | Op::ConstantPipeStorage)
}

pub(crate) fn is_variable(op: Op) -> bool {
    matches!(op, Op::Variable | Op::UntypedVariableKHR)
}

pub(crate) fn is_aliasing(op: Op) -> bool {
    matches!(op, Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL)
}

pub(crate) fn is_extended(op: Op) -> bool {
    matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
}

/// Whether the instruction holds the operands that did not fit in the one before it.
pub(crate) fn is_continuation(op: Op) -> bool {
    matches!(
        op,
        Op::TypeStructContinuedINTEL
            | Op::ConstantCompositeContinuedINTEL
            | Op::SpecConstantCompositeContinuedINTEL
    )
}
