//! Walks an instruction's operands, whose kinds can depend on the values before them.

use super::slot::{Slot, Slots};
use super::{DRAFT_HOST_ACCESS, ExtendedSet, Shape};
use crate::Op;
use rspirv::dr::Operand;
use rspirv::grammar::{OperandKind as Kind, OperandQuantifier as Quantifier};
use rustc_hash::FxHashMap;
use spirv::{Decoration, ExecutionMode, ImageOperands, LoopControl, MemoryAccess};
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum OperandError {
    #[error("an operand of kind {0:?} is missing")]
    Missing(Kind),
    #[error("it has more operands than it can take")]
    TooMany,
    #[error("its string has no terminating NUL")]
    UnterminatedString,
    #[error("{what} {value} is not supported, so its operands cannot be told from ids")]
    Opaque { what: &'static str, value: u32 },
}

/// The operands that may still follow, the next one last.
pub(crate) struct Expected {
    op: Op,
    slots: Slots,
}

impl Expected {
    pub fn new(shape: &Shape) -> Self {
        Self { op: shape.op, slots: shape.slots.iter().rev().copied().collect() }
    }

    /// The kind of the next operand, given that there is one.
    pub fn take(&mut self) -> Result<Kind, OperandError> {
        let slot = *self.slots.last().ok_or(OperandError::TooMany)?;
        if slot.quantifier != Quantifier::ZeroOrMore {
            self.slots.pop();
        }
        let (first, second) = match slot.kind {
            Kind::PairLiteralIntegerIdRef => (Kind::LiteralContextDependentNumber, Kind::IdRef),
            Kind::PairIdRefLiteralInteger => (Kind::IdRef, Kind::LiteralInteger),
            Kind::PairIdRefIdRef => (Kind::IdRef, Kind::IdRef),
            kind => return Ok(kind),
        };
        self.slots.push(Slot::one(second));
        Ok(first)
    }

    /// Checks that the instruction may end here.
    pub fn finish(&self) -> Result<(), OperandError> {
        match self.slots.last() {
            Some(slot) if slot.quantifier == Quantifier::One => {
                Err(OperandError::Missing(slot.kind))
            }
            _ => Ok(()),
        }
    }

    /// Adds the operands that an operand of this kind and value brings with it.
    pub fn follow(&mut self, kind: Kind, value: u32) -> Result<(), OperandError> {
        let opaque = |what| OperandError::Opaque { what, value };
        match kind {
            Kind::Decoration => self.follow_enumerant(DECORATIONS.get(&value)),
            Kind::ExecutionMode => self.follow_enumerant(EXECUTION_MODES.get(&value)),
            Kind::MemoryAccess => {
                let mask = MemoryAccess::from_bits(value).ok_or(opaque("memory operand mask"))?;
                let with_id = MemoryAccess::MAKE_POINTER_AVAILABLE
                    | MemoryAccess::MAKE_POINTER_VISIBLE
                    | MemoryAccess::ALIAS_SCOPE_INTEL_MASK
                    | MemoryAccess::NO_ALIAS_INTEL_MASK;
                self.repeat(Kind::IdRef, (mask & with_id).bits().count_ones());
                self.repeat(Kind::LiteralInteger, mask.contains(MemoryAccess::ALIGNED).into());
            }
            Kind::ImageOperands => {
                let mask = ImageOperands::from_bits(value).ok_or(opaque("image operand mask"))?;
                let count = Operand::ImageOperands(mask).additional_operands().len();
                self.repeat(Kind::IdRef, count as u32);
            }
            Kind::LoopControl => {
                LoopControl::from_bits(value)
                    .filter(|mask| !mask.contains(LoopControl::DEPENDENCY_ARRAY_ALTERA))
                    .ok_or(opaque("loop control mask"))?;
                self.slots.push(Slot::many(Kind::LiteralInteger));
            }
            Kind::LiteralSpecConstantOpInteger => {
                let shape = u16::try_from(value).ok().and_then(super::shape);
                let shape =
                    shape.filter(|shape| shape.has_type && shape.class == super::Class::Body);
                self.prepend(&shape.ok_or(opaque("constant operation"))?.slots);
            }
            _ => {}
        }
        Ok(())
    }

    /// Expects the operands of instruction `number` in `set`. Of `operands`, only their count and
    /// which of them are 0 matter.
    pub fn follow_extended(
        &mut self,
        set: ExtendedSet,
        number: u32,
        operands: &[u32],
    ) -> Result<(), OperandError> {
        let unknown = OperandError::Opaque { what: "extended instruction", value: number };
        self.slots = set.slots(number, operands).ok_or(unknown)?;
        self.slots.reverse();
        Ok(())
    }

    fn follow_enumerant(&mut self, known: Option<&Vec<Slot>>) {
        // For an unknown one, the opcode says what kind all its operands are.
        let kind = match self.op {
            Op::DecorateId | Op::MemberDecorateIdEXT | Op::ExecutionModeId => Kind::IdRef,
            Op::DecorateString | Op::MemberDecorateString => Kind::LiteralString,
            _ => Kind::LiteralInteger,
        };
        self.prepend(known.map_or(&[Slot::many(kind)], Vec::as_slice));
    }

    fn prepend(&mut self, slots: &[Slot]) {
        self.slots.extend(slots.iter().rev().copied());
    }

    fn repeat(&mut self, kind: Kind, count: u32) {
        self.slots.extend((0..count).map(|_| Slot::one(kind)));
    }
}

type Parameters = FxHashMap<u32, Vec<Slot>>;

fn parameters(operand: impl Fn(u32) -> Option<Operand>) -> Parameters {
    const PAST_HIGHEST_ENUMERANT: u32 = 7000;
    let entry = |value| Some((value, Slot::list(&operand(value)?.additional_operands())));
    (0..PAST_HIGHEST_ENUMERANT).filter_map(entry).collect()
}

static DECORATIONS: LazyLock<Parameters> = LazyLock::new(|| {
    let mut table = parameters(|value| Decoration::from_u32(value).map(Operand::Decoration));
    let host_access = [Kind::LiteralInteger, Kind::LiteralString].map(Slot::one);
    table.insert(DRAFT_HOST_ACCESS, host_access.to_vec());
    table
});

static EXECUTION_MODES: LazyLock<Parameters> = LazyLock::new(|| {
    parameters(|value| ExecutionMode::from_u32(value).map(Operand::ExecutionMode))
});

/// What decoding needs to know beyond an instruction's own words.
pub(crate) struct Decoder {
    /// The length of a number whose type another id gives.
    pub number_words: usize,
    pub set: ExtendedSet,
}

impl Decoder {
    /// Calls `visit` with the kind of each operand and its place in `operands`.
    pub fn decode(
        &self,
        shape: &Shape,
        operands: &[u32],
        mut visit: impl FnMut(Kind, Range<usize>),
    ) -> Result<(), OperandError> {
        let mut expected = Expected::new(shape);
        let mut start = 0;
        while let rest @ [value, ..] = &operands[start..] {
            let kind = expected.take()?;
            let length = match kind {
                Kind::LiteralString => {
                    let last = rest.iter().position(|word| word.to_le_bytes().contains(&0));
                    last.ok_or(OperandError::UnterminatedString)? + 1
                }
                Kind::LiteralContextDependentNumber => self.number_words,
                _ => 1,
            };
            if length > rest.len() {
                return Err(OperandError::Missing(kind));
            }
            match kind {
                Kind::LiteralExtInstInteger => {
                    expected.follow_extended(self.set, *value, &rest[1..])?;
                }
                _ => expected.follow(kind, *value)?,
            }
            visit(kind, start..start + length);
            start += length;
        }
        expected.finish()
    }
}
