//! Compile SPIR-V kernels to machine code and run them.
//!
//! | Phase | Module | Result |
//! |---|---|---|
//! | Decode | `image` | types, constants, variables and the outline of each function |
//! | Lower | `lower`, `ops` | the code of one work-item |
//! | Compile | `compile` | machine code for each region between barriers |
//! | Run | `run` | work-groups on every core, with checks and reports |

mod compile;
mod error;
mod image;
mod launch;
mod limits;
mod lower;
mod ops;
mod program;
mod run;
mod variables;

pub use error::{BuildError, Fault, FaultKind};
pub use image::{Parameter, supports};
pub use launch::{Allocation, Allocations, Argument, Code, Launch, Options, Range};
pub use program::{Kernel, Program};
pub use variables::{Variable, variable_at};

/// Whether an import of this name is a built-in that kernels can use.
pub fn supplies(name: &str) -> bool {
    ops::import(name).is_some()
}
