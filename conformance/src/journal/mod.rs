//! Watches a program through the driver's journal: summaries, recordings and count assertions.

mod coverage;
mod ctest;
mod history;
mod invocation;
mod recording;
mod request;
mod session;
pub mod summary;
mod suppressed;

pub use request::{Relay, Request};
pub use session::{Session, record_in};
