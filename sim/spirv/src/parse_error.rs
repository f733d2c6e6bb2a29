//! The reader's error.

use crate::Instruction;

/// Why bytes are not a module that can be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (at byte {offset:#x})")]
pub struct ParseError {
    /// The place in the input, in bytes.
    pub offset: usize,
    pub message: String,
}

impl ParseError {
    #[cold]
    pub(crate) fn at_word(word: usize, message: impl Into<String>) -> Self {
        Self { offset: word * 4, message: message.into() }
    }

    #[cold]
    pub(crate) fn at(instruction: Instruction, cause: impl std::fmt::Display) -> Self {
        Self::at_word(instruction.offset(), format!("Op{}: {cause}", instruction.name()))
    }
}
