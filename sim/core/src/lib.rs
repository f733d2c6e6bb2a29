//! The simulated device: memory, modules, queues and events.

mod context;
mod error;
mod hardware;
mod kernel;
pub mod memory;
pub mod module;
mod platform;
pub mod program;
mod reporter;
mod stack;
mod work;

pub use context::{Context, FreePolicy};
pub use error::{Error, ErrorKind, Result};
pub use hardware::{EngineKind, Hardware};
pub use kernel::{GroupCount, Kernel, MAX_ARGUMENTS_SIZE};
pub use memory::{AllocationInfo, MemoryKind, Request};
pub use module::Module;
pub use platform::{Device, Platform};
pub use stack::{Caller, Stack};
pub use work::{Command, Event, Grid, List, MAX_FILL_PATTERN, Operation, Queue, Span, now};
pub use zesim_contract::Parameter;
