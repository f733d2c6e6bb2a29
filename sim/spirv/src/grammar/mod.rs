//! What each opcode looks like: `rspirv`'s tables, indexed for speed, plus Intel's additions.

mod extended;
mod opcode;
mod operands;
mod slot;
mod table;
mod unregistered;

pub(crate) use extended::ExtendedSet;
pub(crate) use operands::{Decoder, Expected, OperandError};
pub use unregistered::UNREGISTERED_OP;
pub(crate) use unregistered::{DRAFT_HOST_ACCESS, INTERNAL_LINKAGE};

pub(crate) use opcode::{
    Class, Shape, is_aliasing, is_constant, is_continuation, is_extended, is_variable,
};
pub(crate) use slot::{Slot, is_id_kind};
pub(crate) use table::{shape, shape_named, shapes};
