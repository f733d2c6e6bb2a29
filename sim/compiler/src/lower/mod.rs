//! From SPIR-V to the code of one work-item, with calls inlined and variables in registers.

mod access;
mod atomic;
mod built_in;
mod call;
mod collective;
mod composite;
mod control;
mod deferred;
mod esimd;
pub(crate) mod graph;
mod image;
mod inputs;
mod long;
mod lowerer;
mod marks;
mod matrix;
mod memory;
mod operation;
mod plane;
mod private;
mod product;
mod source;
mod state;
mod sub_group;
mod transfer;
mod value;
mod vector;
mod walk;

pub(crate) use self::lowerer::Shared;
