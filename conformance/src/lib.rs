//! Conformance cases, and a client that runs them on any Level Zero driver.

pub mod case;
mod client;
mod executor;
pub mod manager;
mod outcome;

pub use case::{Case, Class, LoadError, Mode};
pub use client::Library;
pub use executor::run;
pub use outcome::{Event, Failure, Observation, Outcome, Verdict};
