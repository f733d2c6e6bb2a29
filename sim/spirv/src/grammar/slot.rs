//! One operand in an instruction's grammar.

use rspirv::grammar::{LogicalOperand, OperandKind as Kind, OperandQuantifier as Quantifier};
use smallvec::SmallVec;

/// A place for an operand in an instruction's grammar.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub kind: Kind,
    pub quantifier: Quantifier,
}

pub(super) type Slots = SmallVec<[Slot; 16]>;

impl Slot {
    pub const fn one(kind: Kind) -> Self {
        Self { kind, quantifier: Quantifier::One }
    }

    pub const fn many(kind: Kind) -> Self {
        Self { kind, quantifier: Quantifier::ZeroOrMore }
    }

    pub fn list(operands: &[LogicalOperand]) -> Vec<Self> {
        operands.iter().map(Self::from).collect()
    }
}

impl From<&LogicalOperand> for Slot {
    fn from(operand: &LogicalOperand) -> Self {
        Self { kind: operand.kind, quantifier: operand.quantifier }
    }
}

pub(crate) fn is_id_kind(kind: Kind) -> bool {
    matches!(kind, Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics)
}
