//! A module, decoded as far as creating a program needs. Function bodies stay as words.

mod audit;
pub(crate) mod constants;
mod debug;
mod decorations;
mod doubts;
mod evaluate;
mod functions;
mod indifference;
mod instruction;
mod kernels;
mod lanes;
mod module;
mod parse;
mod symbols;
pub(crate) mod types;
mod walks;

pub use self::doubts::Trials;
pub(crate) use self::instruction::{Draft, Id, Instruction, literal};
pub use self::module::{Decoded, EntryPoint};
pub(crate) use self::module::{Function, Global, InstructionSet, Variable};
pub use self::parse::supports;
pub use self::symbols::Initial;
pub(crate) use self::walks::Walks;
