//! What the zesim command and the driver tell each other.

#![forbid(unsafe_code)]

mod fault;
pub mod journal;
pub mod native;
mod quirk;

pub use fault::{Fault, FaultError, Injector};
pub use quirk::{Quirk, Quirks, UnknownQuirk};
