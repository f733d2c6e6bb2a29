//! Gives specialization constants their values.

use crate::instruction::push_instruction;
use crate::module::HEADER_WORDS;
use crate::{Id, Instruction, Module, Op, ParseError};
use spirv::Decoration;
use std::collections::BTreeMap;

#[derive(Debug, thiserror::Error)]
pub enum SpecializeError {
    #[error("there is no specialization constant with id {id}; {}", list_ids(.known))]
    UnknownId { id: u32, known: Vec<u32> },
    #[error("specialization constant {id} takes {expected} bytes, but {found} were given")]
    WrongSize { id: u32, expected: usize, found: usize },
    #[error("with these specialization constants, {0}")]
    Invalid(#[from] ParseError),
}

fn list_ids(known: &[u32]) -> String {
    if known.is_empty() {
        return "the module has none".to_owned();
    }
    let ids: Vec<String> = known.iter().map(u32::to_string).collect();
    format!("the module has {}", ids.join(", "))
}

impl Module {
    /// The size in bytes of each specialization constant, by `SpecId`. A `bool` is one byte.
    pub fn spec_constant_sizes(&self) -> BTreeMap<u32, usize> {
        let constants = self.globals().filter(is_scalar_spec_constant);
        let size = |constant: Instruction| match self.defined(constant.words()[1]).operands() {
            [bits, ..] => bits.div_ceil(8) as usize,
            [] => 1,
        };
        constants.filter_map(|c| Some((self.spec_id(c.words()[2])?, size(c)))).collect()
    }

    /// Fixes every specialization constant: at its little-endian value in `values`, where the
    /// last one for an id wins, or else at its default. No `SpecId` is left, so the results for
    /// several modules link without their ids meeting.
    pub fn specialize(&self, values: &[(u32, impl AsRef<[u8]>)]) -> Result<Self, SpecializeError> {
        let sizes = self.spec_constant_sizes();
        let mut chosen = BTreeMap::new();
        for (id, value) in values {
            let (id, found) = (*id, value.as_ref().len());
            let known = || sizes.keys().copied().collect();
            let &expected =
                sizes.get(&id).ok_or_else(|| SpecializeError::UnknownId { id, known: known() })?;
            if found != expected {
                return Err(SpecializeError::WrongSize { id, expected, found });
            }
            chosen.insert(id, value.as_ref());
        }
        let mut words = self.words[..HEADER_WORDS].to_vec();
        for instruction in self.globals() {
            if is_scalar_spec_constant(&instruction) {
                let id = self.spec_id(instruction.words()[2]);
                freeze(&mut words, instruction, id.and_then(|id| chosen.get(&id).copied()));
            } else if !is_spec_id(instruction) {
                words.extend_from_slice(instruction.words());
            }
        }
        words.extend_from_slice(&self.words[self.functions_start()..]);
        Ok(Self::from_words(words)?)
    }

    fn spec_id(&self, constant: Id) -> Option<u32> {
        self.decoration(constant, Decoration::SpecId).map(|operands| operands[0])
    }
}

fn is_scalar_spec_constant(instruction: &Instruction) -> bool {
    matches!(instruction.op(), Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse)
}

fn is_spec_id(instruction: Instruction) -> bool {
    instruction.op() == Op::Decorate && instruction.operands()[1] == Decoration::SpecId as u32
}

fn freeze(words: &mut Vec<u32>, constant: Instruction, value: Option<&[u8]>) {
    let mut operands = constant.words()[1..].to_vec();
    let op = match (constant.op(), value) {
        (Op::SpecConstant, None) => Op::Constant,
        (Op::SpecConstant, Some(value)) => {
            let literal: &mut [u8] = bytemuck::cast_slice_mut(&mut operands[2..]);
            literal.fill(0);
            literal.iter_mut().zip(value).for_each(|(byte, new)| *byte = *new);
            Op::Constant
        }
        (Op::SpecConstantTrue, None) => Op::ConstantTrue,
        (_, Some(value)) if value.iter().any(|&byte| byte != 0) => Op::ConstantTrue,
        _ => Op::ConstantFalse,
    };
    push_instruction(words, op, &operands);
}
