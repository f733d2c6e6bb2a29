//! The simulated device: memory, modules, queues and events.

mod error;
mod fault;
mod kernel;
mod memory;
pub mod module;
mod platform;
mod reporter;
mod work;

pub use error::{Error, ErrorKind, Result};
pub use kernel::{GroupCount, Kernel, MAX_ARGUMENTS_SIZE};
pub use memory::{AllocationInfo, Context, FreePolicy, MemoryKind, Request};
pub use module::Module;
pub use platform::{Device, Platform};
pub use work::{Command, Event, Grid, List, MAX_FILL_PATTERN, Operation, Queue, Span, now};
pub use zesim_exec::Parameter;
