//! Compile SPIR-V kernels to machine code and run them.
#![allow(dead_code)]

mod error;
mod launch;
mod ops;
mod program;

pub use error::{BuildError, Fault, FaultKind};
pub use launch::{Allocation, Allocations, Argument, Launch, Options, Range};
pub use program::{Kernel, Parameter, Program, Variable, variable_at};
