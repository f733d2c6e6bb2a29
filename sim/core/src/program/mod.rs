//! Where the compiler and the runtime meet: programs, the links between them, and their kernels.

mod kernel;
mod loaded;
mod phases;

pub use self::kernel::{Kernel, Launch, Options, Program};
