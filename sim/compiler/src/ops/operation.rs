//! What an instruction or an imported name is decoded to, and how that is emitted.

use std::cell::RefCell;

use smallvec::SmallVec;
use spirv::{BuiltIn, FPRoundingMode, Op, OpenclStd100Op};
use zesim_contract::FloatMode;

use super::call::{Call, Rule};
use super::emitter::Emitter;
use super::intrinsic::{Direction, Intrinsic};
use super::scalar::{Components, Mismatch, Operand, Shape};
use super::target::Target;
use super::tiles::Tiles;
use super::{elementary, instructions, opencl};

/// A supported operation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    rule: Rule,
    rounding: Option<FPRoundingMode>,
    saturate: bool,
    /// The rule to within one unit of the last place, where `rule` may be further off.
    accurate: Option<Rule>,
    /// Whether it treats a vector otherwise than as so many scalars.
    pub(crate) needs_whole_vectors: bool,
}

impl Operation {
    pub(super) fn new(rule: Rule) -> Self {
        Self { rule, rounding: None, saturate: false, accurate: None, needs_whole_vectors: false }
    }

    pub(super) fn extended(op: OpenclStd100Op) -> Self {
        let on_host = opencl::rule(op);
        let rule = elementary::approximation(op).unwrap_or(on_host);
        use OpenclStd100Op::{fast_normalize, normalize, select, shuffle, shuffle2};
        let needs_whole_vectors =
            matches!(op, shuffle | shuffle2 | select | normalize | fast_normalize);
        Self { accurate: Some(on_host), needs_whole_vectors, ..Self::new(rule) }
    }

    /// Applies the result's `FPMaxErrorDecorationINTEL`, in units of the last place.
    pub(crate) fn within(self, max_error: Option<f32>) -> Self {
        let is_strict = max_error.is_some_and(|ulps| ulps < elementary::MAX_ERROR);
        Self { rule: self.accurate.filter(|_| is_strict).unwrap_or(self.rule), ..self }
    }

    /// Decodes a core instruction from the words after its result id, and returns those of them
    /// that are the ids of its operands.
    pub(crate) fn core(op: Op, words: &[u32]) -> Option<(Self, &[u32])> {
        // A literal may follow to say that the vectors are packed, which their types say too.
        let ids = match op {
            Op::SDot | Op::UDot | Op::SUDot => words.get(..2),
            Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => words.get(..3),
            _ => None,
        };
        let operation =
            Self { needs_whole_vectors: op == Op::Bitcast, ..Self::new(instructions::rule(op)?) };
        Some((operation, ids.unwrap_or(words)))
    }

    /// The same for an `OpenCL.std` instruction, from the words after its number.
    pub(crate) fn opencl(number: u32, words: &[u32]) -> Option<(Self, &[u32])> {
        use OpenclStd100Op::*;
        let op = OpenclStd100Op::from_u32(number)?;
        let operation = Self::extended(op);
        Some(match (op, words) {
            (vloadn | vload_halfn | vloada_halfn, [ids @ .., _components]) => (operation, ids),
            (vstore_half_r | vstore_halfn_r | vstorea_halfn_r, [ids @ .., mode]) => {
                (operation.decorated(Some(FPRoundingMode::from_u32(*mode)?), false), ids)
            }
            _ => (operation, words),
        })
    }

    /// Applies the result's `FPRoundingMode` and `SaturatedConversion` decorations.
    pub(crate) fn decorated(self, rounding: Option<FPRoundingMode>, saturate: bool) -> Self {
        Self { rounding: rounding.or(self.rounding), saturate: saturate || self.saturate, ..self }
    }
}

/// What a call to an imported function stands for.
#[derive(Clone, Debug)]
pub(crate) enum Import {
    /// The call's arguments are the operands.
    Operation(Operation),
    /// The variable, converted to the call's result type. With an argument, that component of it;
    /// past the third, 1 for a size or count and 0 for an id or offset.
    Variable(BuiltIn),
    /// An atomic, barrier, group or memory instruction. Where the call has an integer for the
    /// instruction's boolean, as operand or result, zero is false.
    Instruction(Op, SmallVec<[Source; 6]>),
    Esimd(Intrinsic),
    /// OpenCL C's form of `OpSubgroupMatrixMultiplyAccumulateINTEL`.
    MatrixProduct {
        depth: usize,
        operands: u32,
    },
    /// OpenCL C's form of `OpSubgroup2DBlockLoadINTEL` and its kin.
    MatrixBlock(Direction, Tiles),
    /// A hint with no result and no effect.
    Nothing,
    /// What a device sanitizer calls once it has found a fault.
    Exit,
}

/// Where an operand of [`Import::Instruction`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Argument(usize),
    /// A literal, or a 32-bit integer constant where the instruction takes an id.
    Constant(u32),
}

/// Emits an operation. `result` is `None` for void, and the first member's shape for a structure,
/// whose members are returned one after the other.
pub(crate) fn lower(
    target: &mut dyn Target,
    operation: Operation,
    operands: &[Operand],
    result: Option<Shape>,
    float_mode: FloatMode,
) -> Result<Components, Mismatch> {
    let Operation { rule, rounding, saturate, .. } = operation;
    let target = RefCell::new(target as &mut dyn Target);
    rule(&Call { emitter: Emitter::new(&target, float_mode), operands, result, rounding, saturate })
}
