//! The text form that `spirv-as` reads and `spirv-dis` writes.

use crate::Module;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct AssembleError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Turns text into a module's bytes. Only the syntax is checked: [`Module::parse`] does the rest.
pub fn assemble(_text: &str) -> Result<Vec<u8>, AssembleError> {
    todo!()
}

/// Prints a module as text that [`assemble`] turns back into it.
pub fn disassemble(_module: &Module) -> String {
    todo!()
}
