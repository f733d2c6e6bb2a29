//! The simulated device: memory, modules, queues and events.

mod context;
mod coverage;
mod ctest;
mod error;
mod hardware;
mod home;
mod kernel;
mod lifetime;
pub mod memory;
pub mod module;
mod order;
mod platform;
pub mod program;
mod reporter;
mod schedule;
mod stack;
mod time;
mod usage;
mod work;

pub use context::{Context, FreePolicy};
pub use error::{Error, ErrorKind, Result};
pub use hardware::{EngineKind, Hardware};
pub use home::Home;
pub use kernel::{GroupCount, Kernel, Launch, MAX_ARGUMENTS_SIZE, Value};
pub use lifetime::Lifetime;
pub use memory::{AllocationInfo, MemoryKind, Request};
pub use module::Module;
pub use platform::{Device, Platform};
pub use reporter::CurrentCall;
pub use schedule::Frozen;
pub use stack::{Caller, Stack};
pub use time::{Span, now};
pub use work::{
    Command, Counter, Event, EventTraits, ExecutableGraph, Graph, Grid, List, ListTraits, Mutation,
    Mutations, Operation, Queue, QueueTraits, Semaphore, SharedEvents, is_in_host_function,
};
pub use zesim_contract::Parameter;
