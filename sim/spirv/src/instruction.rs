//! A view of one instruction's words.

use crate::grammar::{self, Shape};
use crate::{Id, Op};
use std::borrow::Cow;
use std::fmt;

/// One instruction of a checked module. It has every operand that its grammar requires.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    words: &'a [u32],
    offset: usize,
    pub(crate) shape: &'static Shape,
}

impl<'a> Instruction<'a> {
    /// The instruction that starts at `offset`, where the reader has found one.
    pub(crate) fn at(module: &'a [u32], offset: usize) -> Self {
        let first = module[offset];
        let shape = grammar::shape(first as u16).expect("the reader refuses unknown opcodes");
        Self { words: &module[offset..offset + (first >> 16) as usize], offset, shape }
    }

    /// The opcode, or [`UNREGISTERED_OP`](crate::UNREGISTERED_OP).
    pub fn op(&self) -> Op {
        self.shape.op
    }

    /// The opcode's name without its `Op` prefix.
    pub fn name(&self) -> &'static str {
        self.shape.name
    }

    pub fn result_type(&self) -> Option<Id> {
        self.shape.has_type.then(|| self.words[1])
    }

    pub fn result_id(&self) -> Option<Id> {
        self.shape.has_result.then(|| self.words[self.shape.first_operand() - 1])
    }

    /// The words after the opcode, the result type and the result id.
    pub fn operands(&self) -> &'a [u32] {
        &self.words[self.shape.first_operand()..]
    }

    /// The string that starts at word `index` of the operands.
    pub fn string(&self, index: usize) -> Cow<'a, str> {
        literal_string(self.operands().get(index..).unwrap_or_default()).0
    }

    /// Every word, the opcode included.
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// The index of the first word in [`Module::words`](crate::Module::words).
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn end(&self) -> usize {
        self.offset + self.words.len()
    }
}

impl fmt::Debug for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Op{} {:?}", self.name(), &self.words[1..])
    }
}

/// A run of consecutive instructions.
#[derive(Clone)]
pub struct Instructions<'a> {
    /// The module up to the end of the run.
    pub(crate) words: &'a [u32],
    pub(crate) offset: usize,
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.offset >= self.words.len() {
            return None;
        }
        let instruction = Instruction::at(self.words, self.offset);
        self.offset = instruction.end();
        Some(instruction)
    }
}

/// The string at the start of `words`, and the words after it.
pub fn literal_string(words: &[u32]) -> (Cow<'_, str>, &[u32]) {
    let bytes = string_bytes(words);
    (String::from_utf8_lossy(bytes), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}

/// The bytes before the first NUL.
pub(crate) fn string_bytes(words: &[u32]) -> &[u8] {
    let bytes = bytemuck::cast_slice(words);
    std::ffi::CStr::from_bytes_until_nul(bytes).map_or(bytes, |string| string.to_bytes())
}

pub(crate) fn push_string(words: &mut Vec<u32>, string: &[u8]) {
    let start = words.len();
    words.resize(start + string.len() / 4 + 1, 0);
    bytemuck::cast_slice_mut(&mut words[start..])[..string.len()].copy_from_slice(string);
}

/// The first word of an instruction that is `length` words long.
pub(crate) fn first_word(op: Op, length: usize) -> u32 {
    (length as u32) << 16 | op as u32
}

pub(crate) fn push_instruction(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push(first_word(op, operands.len() + 1));
    words.extend_from_slice(operands);
}
