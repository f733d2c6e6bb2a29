//! Runs a case in a process of its own, so that a driver that crashes, exits or hangs costs one case.

mod message;
mod process;
mod simulator;
mod target;
pub mod worker;

pub use process::{Ending, Run};
pub use target::{Choice, DEFAULT_TIMEOUT, Driver, Target};
