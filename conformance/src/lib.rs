//! Conformance cases and everything that runs, records, compares and reduces them, on any Level
//! Zero driver. Nothing here parses arguments or prints.

#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod case;
mod client;
pub mod compare;
mod executor;
pub mod generate;
pub mod harness;
pub mod journal;
pub mod loader;
mod loader_alias;
pub mod manager;
pub mod notice;
mod outcome;
pub mod output;
pub mod reduce;
mod runtime_steps;
pub mod suite;

pub use case::{Case, Class, LoadError, Mode};
pub use client::Library;
pub use executor::{Handover, Role, run};
pub use outcome::{Event, Failure, Observation, Outcome, Verdict};
