//! Checked access to the words of one instruction.

use std::fmt;

use spirv::Op;

use crate::error::{Result, error};

pub(crate) use zesim_spirv::Id;

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub(crate) op: Op,
    /// Everything after the opcode.
    pub(crate) words: &'a [u32],
    /// What it is, if `op` lacks it.
    pub(crate) draft: Option<Draft>,
}

/// The instructions for joint matrices that DPC++ writes and Khronos has not registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Draft {
    CooperativeMatrixLoadCheckedINTEL,
    CooperativeMatrixStoreCheckedINTEL,
    CooperativeMatrixConstructCheckedINTEL,
    CooperativeMatrixLoadOffsetINTEL,
    CooperativeMatrixStoreOffsetINTEL,
    JointMatrixWorkItemLengthINTEL,
    JointMatrixGetElementCoordINTEL,
    CooperativeMatrixPrefetchINTEL,
}

impl Draft {
    fn numbered(opcode: u32) -> Option<Self> {
        Some(match opcode {
            6193 => Self::CooperativeMatrixLoadCheckedINTEL,
            6194 => Self::CooperativeMatrixStoreCheckedINTEL,
            6195 => Self::CooperativeMatrixConstructCheckedINTEL,
            6239 => Self::CooperativeMatrixLoadOffsetINTEL,
            6240 => Self::CooperativeMatrixStoreOffsetINTEL,
            6410 => Self::JointMatrixWorkItemLengthINTEL,
            6440 => Self::JointMatrixGetElementCoordINTEL,
            6449 => Self::CooperativeMatrixPrefetchINTEL,
            _ => return None,
        })
    }
}

impl<'a> Instruction<'a> {
    pub(crate) fn new(op: Op, words: &'a [u32]) -> Self {
        Self { op, words, draft: None }
    }

    /// Decodes the instruction at `position`, and moves that past it.
    pub(crate) fn read(module: &'a [u32], position: &mut usize) -> Result<Self> {
        let start = *position;
        let truncated = || error!("the instruction at word {start} is truncated");
        let first = *module.get(start).ok_or_else(truncated)?;
        let end = start + (first >> 16) as usize;
        let words = module.get(start + 1..end).ok_or_else(truncated)?;
        let opcode = first & 0xffff;
        let draft = Draft::numbered(opcode);
        let op = Op::from_u32(opcode).or(draft.map(|_| zesim_spirv::UNREGISTERED_OP));
        let op = op.ok_or_else(|| error!("opcode {opcode} is not supported"))?;
        *position = end;
        Ok(Self { op, words, draft })
    }

    pub(crate) fn word(self, index: usize) -> Result<u32> {
        Ok(self.first_words_from::<1>(index)?[0])
    }

    pub(crate) fn first<const N: usize>(self) -> Result<[u32; N]> {
        self.first_words_from(0)
    }

    fn first_words_from<const N: usize>(self, index: usize) -> Result<[u32; N]> {
        self.from(index).first_chunk().copied().ok_or_else(|| error!("an operand is missing"))
    }

    pub(crate) fn from(self, index: usize) -> &'a [u32] {
        self.words.get(index..).unwrap_or_default()
    }

    /// The string that starts at `index`, and the words after it.
    pub(crate) fn string(self, index: usize) -> (String, &'a [u32]) {
        let (string, rest) = zesim_spirv::literal_string(self.from(index));
        (string.into_owned(), rest)
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.draft {
            Some(draft) => write!(f, "Op{draft:?}"),
            None => write!(f, "Op{:?}", self.op),
        }
    }
}

/// A literal of one or two words.
pub(crate) fn literal(words: &[u32]) -> u64 {
    words.iter().take(2).rev().fold(0, |value, &word| value << 32 | u64::from(word))
}
