//! Kernel objects, and their launches.

mod argument;
mod launch;
mod object;

pub use argument::Value;
pub use launch::{GroupCount, Launch};
pub use object::{Kernel, MAX_ARGUMENTS_SIZE};
