//! Read, assemble, print, specialise and link SPIR-V.
//!
//! A [`Module`] keeps its instructions as words. Reading one checks its structure and notes which
//! words are ids, so nothing after that needs the grammar.

#![forbid(unsafe_code)]

mod builtins;
pub mod debug;
mod environment;
mod grammar;
mod id_words;
mod instruction;
mod layout;
pub mod limits;
mod link;
mod module;
mod name_search;
mod near_miss;
mod parse_error;
mod read;
mod specialize;
mod symbols;
mod text;
mod type_layout;

pub use builtins::{is_builtin, is_invoke_simd};
pub use environment::EnvironmentError;
pub use grammar::UNREGISTERED_OP;
pub use instruction::{Instruction, Instructions, literal_string};
pub use link::{
    ChainLink, LinkError, LinkInput, LinkOptions, LinkProblem, Linked, Mismatch, Quoted,
    Unresolved, check_binding, link, why_kept,
};
pub use module::{Annotation, Function, Module, Version};
pub use name_search::{is_called, meant_by};
pub use parse_error::ParseError;
pub use specialize::SpecializeError;
pub use spirv;
pub use spirv::Op;
pub use symbols::{Kernel, Linkage, NeededImport, Symbol, SymbolKind, demangle};
pub use text::{AssembleError, assemble, disassemble};

/// The number by which instructions refer to another's result.
pub type Id = u32;
