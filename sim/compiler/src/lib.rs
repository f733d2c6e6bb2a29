//! Compiles SPIR-V kernels to machine code that can be loaded anywhere.
//!
//! | Phase | Module | Result |
//! |---|---|---|
//! | Decode | `decode` | Types, constants, variables and the outline of each function |
//! | Lower | `lower`, `ops` | The code of one work-item, in which every access is described |
//! | Optimise | `optimise` | The same, folded, merged and hoisted |
//! | Check | `checks` | The same, with what each check needs to see |
//! | Widen | `lanes` | The code of a sub-group, whose lanes run in step under masks |
//! | Emit | `x86` | Machine code |

#![forbid(unsafe_code)]

mod checks;
mod decode;
mod error;
mod family;
mod ir;
mod lanes;
mod link;
mod lower;
mod ops;
mod optimise;
mod pipeline;
mod trace;
mod x86;

pub use decode::{Decoded, EntryPoint, Initial, Trials, supports};
pub use error::BuildError;
pub use link::{Binding, Links, resolve};
pub use pipeline::{MemorySizes, Root, compile, memory_sizes};
pub use trace::Trace;

/// Whether an import of this name is a built-in that kernels can use.
pub fn supplies(name: &str) -> bool {
    ops::import(name).is_some()
}
