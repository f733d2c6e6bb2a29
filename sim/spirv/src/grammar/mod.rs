//! What each opcode looks like: `rspirv`'s tables, indexed for speed, plus Intel's additions.

mod extended;
mod operands;
mod unregistered;

pub(crate) use extended::ExtendedSet;
pub(crate) use operands::{Decoder, Expected, OperandError, Slot, is_id_kind};
pub use unregistered::UNREGISTERED_OP;
pub(crate) use unregistered::{DRAFT_HOST_ACCESS, INTERNAL_LINKAGE};

use crate::Op;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind, OperandQuantifier};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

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
    fn new(name: &'static str, opcode: u16, op: Op, mut slots: Vec<Slot>) -> Self {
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

struct Table {
    shapes: Vec<Shape>,
    /// Indexes into `shapes`; past its end for an unknown opcode.
    by_opcode: Vec<u16>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let registered = INSTRUCTION_TABLE.iter().map(|entry| {
        let slots = match entry.opcode {
            // The registry calls its operands plain literals.
            Op::LoopControlINTEL => vec![Slot::one(OperandKind::LoopControl)],
            _ => Slot::list(entry.operands),
        };
        Shape::new(entry.opname, entry.opcode as u16, entry.opcode, slots)
    });
    let shapes: Vec<Shape> = unregistered::shapes().chain(registered).collect();
    let highest = shapes.iter().map(|shape| shape.opcode).max().unwrap_or_default();
    let mut by_opcode = vec![u16::MAX; usize::from(highest) + 1];
    for (index, shape) in shapes.iter().enumerate() {
        by_opcode[usize::from(shape.opcode)] = index as u16;
    }
    Table { shapes, by_opcode }
});

#[inline]
pub(crate) fn shape(opcode: u16) -> Option<&'static Shape> {
    let table = &*TABLE;
    table.shapes.get(usize::from(*table.by_opcode.get(usize::from(opcode))?))
}

pub(crate) fn shapes() -> impl Iterator<Item = &'static Shape> {
    TABLE.shapes.iter()
}

/// Looks up a name without its `Op` prefix.
pub(crate) fn shape_named(name: &str) -> Option<&'static Shape> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Shape>> =
        LazyLock::new(|| shapes().map(|shape| (shape.name, shape)).collect());
    BY_NAME.get(name).copied()
}
