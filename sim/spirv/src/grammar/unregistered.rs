//! Numbers that Intel's compilers emit but that are not in Khronos's registry.

use super::{Shape, Slot};
use crate::Op;
use rspirv::grammar::{OperandKind, OperandQuantifier};

/// What [`Instruction::op`](crate::Instruction::op) gives for an opcode that [`Op`] lacks. The
/// specification reserves this value, so it never stands for real work.
pub const UNREGISTERED_OP: Op = Op::ImageSparseSampleProjImplicitLod;

/// The draft number of the `HostAccessINTEL` decoration, which DPC++ still uses.
pub(crate) const DRAFT_HOST_ACCESS: u32 = 6147;

/// A linkage type that stands for none. Khronos's translator 15 gives it to helpers of its own.
pub(crate) const INTERNAL_LINKAGE: u32 = 0x7fff_fffe;

/// Operands are `t` result type, `r` result, `i` id, `o` optional id, `l` literal and `m`
/// optional memory operands.
const INSTRUCTIONS: [(u16, &str, &str); 12] = [
    (6113, "TypeTokenINTEL", "r"),
    (6193, "CooperativeMatrixLoadCheckedINTEL", "triiiiiiom"),
    (6194, "CooperativeMatrixStoreCheckedINTEL", "iiiiiiiom"),
    (6195, "CooperativeMatrixConstructCheckedINTEL", "triiiii"),
    (6239, "CooperativeMatrixLoadOffsetINTEL", "triiiiim"),
    (6240, "CooperativeMatrixStoreOffsetINTEL", "iiiiiim"),
    (6410, "JointMatrixWorkItemLengthINTEL", "tri"),
    (6415, "ComplexFMulINTEL", "trii"),
    (6416, "ComplexFDivINTEL", "trii"),
    (6440, "JointMatrixGetElementCoordINTEL", "trii"),
    (6448, "CooperativeMatrixApplyFunctionINTEL", "trii"),
    (6449, "CooperativeMatrixPrefetchINTEL", "iiiliom"),
];

pub(super) fn shapes() -> impl Iterator<Item = Shape> {
    INSTRUCTIONS.into_iter().map(|(opcode, name, operands)| {
        Shape::new(name, opcode, UNREGISTERED_OP, operands.chars().map(slot).collect())
    })
}

fn slot(letter: char) -> Slot {
    let optional = |kind| Slot { kind, quantifier: OperandQuantifier::ZeroOrOne };
    match letter {
        't' => Slot::one(OperandKind::IdResultType),
        'r' => Slot::one(OperandKind::IdResult),
        'i' => Slot::one(OperandKind::IdRef),
        'o' => optional(OperandKind::IdRef),
        'm' => optional(OperandKind::MemoryAccess),
        _ => Slot::one(OperandKind::LiteralInteger),
    }
}
