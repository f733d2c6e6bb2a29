//! Operations on one work-item's values: arithmetic, conversions, `OpenCL.std` and intrinsics.
//!
//! An instruction or an imported name is first decoded to an [`Operation`], which is cheap and tells
//! whether we support it. [`lower`] then emits its code. No operation traps, whatever its inputs.

mod call;
mod convert;
mod directed;
mod elementary;
mod emitter;
mod float;
mod float_mode;
mod geometry;
mod instructions;
mod integer;
mod math;
mod memory;
mod names;
mod opencl;
mod printf;
mod rounding;
mod vector;

use std::cell::RefCell;

use cranelift_codegen::ir::{Type, Value, types};
use cranelift_frontend::FunctionBuilder;
use smallvec::SmallVec;
use spirv::{BuiltIn, FPRoundingMode, Op, OpenclStd100Op};

use self::call::{Call, Rule};
use self::emitter::Emitter;
pub(crate) use self::float_mode::FloatMode;
pub(crate) use self::names::import;

/// The type of one lane of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    /// 0 or 1.
    Bool,
    /// 1 to 64 bits, in the next machine size up, whose spare bits are always zero.
    Int(u8),
    /// Held as its bits.
    Half,
    Float,
    Double,
    Pointer,
}

impl Scalar {
    pub(crate) fn machine_type(self) -> Type {
        match self {
            Self::Bool | Self::Int(..=8) => types::I8,
            Self::Half | Self::Int(9..=16) => types::I16,
            Self::Int(17..=32) => types::I32,
            Self::Pointer | Self::Int(_) => types::I64,
            Self::Float => types::F32,
            Self::Double => types::F64,
        }
    }

    fn bits(self) -> u8 {
        match self {
            Self::Bool => 1,
            Self::Int(bits) => bits,
            Self::Half => 16,
            Self::Float => 32,
            Self::Double | Self::Pointer => 64,
        }
    }

    fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }
}

/// A value as a flat list of scalars.
pub(crate) type Lanes = SmallVec<[Value; 4]>;

/// A scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) scalar: Scalar,
    pub(crate) lanes: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub(crate) scalar: Scalar,
    pub(crate) lanes: Lanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// What an operation needs from the function that it is compiled into.
pub(crate) trait Target<'f> {
    fn builder(&mut self) -> &mut FunctionBuilder<'f>;

    /// The address `offset` (an `I64`) bytes past the pointer that is operand number `operand`,
    /// after checking an access of `size` bytes there.
    fn address(&mut self, operand: usize, offset: Value, size: u32, access: Access) -> Value;

    /// How many bytes (an `I64`) can be read from the pointer that is operand number `operand`:
    /// none if it is wild, `u64::MAX` if checks are off. It never faults.
    fn readable_bytes(&mut self, operand: usize) -> Value;
}

/// A supported operation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    rule: Rule,
    rounding: Option<FPRoundingMode>,
    saturate: bool,
    /// The rule to within one unit of the last place, where `rule` may be further off.
    accurate: Option<Rule>,
}

impl Operation {
    fn new(rule: Rule) -> Self {
        Self { rule, rounding: None, saturate: false, accurate: None }
    }

    fn extended(op: OpenclStd100Op) -> Self {
        let on_host = opencl::rule(op);
        let rule = elementary::approximation(op).unwrap_or(on_host);
        Self { accurate: Some(on_host), ..Self::new(rule) }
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
        Some((Self::new(instructions::rule(op)?), ids.unwrap_or(words)))
    }

    /// The same for an `OpenCL.std` instruction, from the words after its number.
    pub(crate) fn opencl(number: u32, words: &[u32]) -> Option<(Self, &[u32])> {
        use OpenclStd100Op::*;
        let op = OpenclStd100Op::from_u32(number)?;
        let operation = Self::extended(op);
        Some(match (op, words) {
            (vloadn | vload_halfn | vloada_halfn, [ids @ .., _lanes]) => (operation, ids),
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
    /// A hint with no result and no effect.
    Nothing,
}

/// Where an operand of [`Import::Instruction`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Argument(usize),
    /// A literal, or a 32-bit integer constant where the instruction takes an id.
    Constant(u32),
}

/// Operands that do not suit their operation.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Mismatch(String);

/// Emits an operation. `result` is `None` for void, and the first member's shape for a structure,
/// whose members are returned one after the other.
pub(crate) fn lower(
    target: &mut dyn Target<'_>,
    operation: Operation,
    operands: &[Operand],
    result: Option<Shape>,
    float_mode: FloatMode,
) -> Result<Lanes, Mismatch> {
    let Operation { rule, rounding, saturate, .. } = operation;
    let target = RefCell::new(target as &mut dyn Target<'_>);
    rule(&Call { emitter: Emitter::new(&target, float_mode), operands, result, rounding, saturate })
}
