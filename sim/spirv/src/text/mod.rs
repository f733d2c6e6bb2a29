//! The text form that `spirv-as` reads and `spirv-dis` writes.

mod assembler;
mod enums;
mod id_names;
mod lexer;
mod numbers;
mod printer;

pub use assembler::assemble;
pub use printer::disassemble;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct AssembleError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl AssembleError {
    /// An error at byte `position` of `text`.
    fn at(text: &str, position: usize, message: impl Into<String>) -> Self {
        let (count, last) = text[..position].split('\n').enumerate().last().unwrap_or_default();
        Self { line: count + 1, column: last.chars().count() + 1, message: message.into() }
    }
}
