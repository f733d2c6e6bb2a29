//! From SPIR-V to the code of one work-item, with calls inlined and variables in registers.

mod access;
mod atomic;
mod built_in;
mod call;
mod collective;
mod composite;
mod control;
mod deferred;
pub(crate) mod graph;
mod image;
mod inputs;
mod lowerer;
mod marks;
mod memory;
mod operation;
mod private;
mod state;
mod sub_group;
mod transfer;
mod value;
mod walk;

pub(crate) use self::lowerer::Shared;
